package main

import (
	"context"
	"fmt"

	"hearsay/cmd/hearsay/internal/client"
)

// repoAdvice says what keeps a repository's claims from this project, or "" if
// nothing does. It names no repository to the server.
func repoAdvice(ctx context.Context, link *client.Link, repos client.Repos) (string, error) {
	key, err := link.Repo(ctx)
	if err != nil || key == "" {
		return "", err
	}
	known, found := repos.Find(key)
	if !found {
		advice := fmt.Sprintf("%s is unknown to the server, or belongs to no team of yours, so no claims about it reach you.", key)
		if likely := repos.Likely(key); likely != "" {
			return fmt.Sprintf("%s If it is %s, run `hearsay connect --repo %s`.", advice, likely, likely), nil
		}
		return advice + " If the server has it under another remote, run `hearsay connect --repo REMOTE`; otherwise ask an admin to assign it or to add you.", nil
	}
	keys, err := link.Project.Keys(ctx)
	for _, other := range keys {
		if also, found := repos.Find(other); found && also.Key != known.Key && !link.RepoNamed() {
			return fmt.Sprintf("This clone counts as %s, but its remotes also name %s, whose claims the server keeps apart. "+
				"Run `hearsay connect --repo %s` to use those, or have an owner merge the two under Settings.", known.Key, also.Key, also.Key), nil
		}
	}
	if link.RepoNamed() {
		return "", nil
	}
	return "", err
}

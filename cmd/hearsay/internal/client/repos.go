package client

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/web/wire"
)

// refreshTimeout bounds the wait for a newer list where an older one will do.
const refreshTimeout = 500 * time.Millisecond

// Repos are the repositories whose claims a person may read. The list is kept on
// their machine, so that a clone can be looked up without telling the server of it.
type Repos []wire.Repo

// Find returns the first of the keys that is in the list, and its repository.
func (r Repos) Find(keys ...string) (wire.Repo, bool) {
	for _, key := range keys {
		if i := slices.IndexFunc(r, func(repo wire.Repo) bool { return repo.Key == key || slices.Contains(repo.Aliases, key) }); i >= 0 {
			return r[i], true
		}
	}
	return wire.Repo{}, false
}

// Own returns those that the person belongs to.
func (r Repos) Own() Repos {
	return slices.DeleteFunc(slices.Clone(r), func(repo wire.Repo) bool { return !repo.Member })
}

// Likely returns the key that an unknown one most likely means, or "".
func (r Repos) Likely(unknown string) string {
	keys := make([]string, len(r))
	for i, repo := range r {
		keys[i] = repo.Key
	}
	return review.LikelyRepo(unknown, keys)
}

func reposPath(server, token string) (string, error) {
	config, err := ConfigPath()
	return filepath.Join(filepath.Dir(config), "repos-"+digest([]byte(server + "\n" + token))[:16]+".json"), err
}

// savedRepos returns nil if no list was saved.
func savedRepos(server, token string) (repos Repos) {
	if path, err := reposPath(server, token); err == nil {
		content, _ := os.ReadFile(path)
		_ = json.Unmarshal(content, &repos) // A missing or damaged list is fetched again.
	}
	return repos
}

// Repos fetches the list, without saving it.
func (c *Client) Repos(ctx context.Context) (Repos, error) {
	var out wire.ReposResponse
	err := c.Do(ctx, http.MethodGet, "/repos", nil, &out)
	return out.Repos, err
}

// SaveRepos keeps the list beside the token that it is for.
func (c *Client) SaveRepos(repos Repos) error {
	path, err := reposPath(c.URL, c.Token)
	if err != nil {
		return err
	}
	content, err := json.Marshal(repos)
	if old, _ := os.ReadFile(path); err != nil || bytes.Equal(old, content) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return WriteFile(path, content, 0o600)
}

// latestRepos returns the server's list if it answers, and otherwise the saved one.
func (c *Client) latestRepos(ctx context.Context) Repos {
	saved := savedRepos(c.URL, c.Token)
	if saved != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, refreshTimeout)
		defer cancel()
	}
	repos, err := c.Repos(ctx)
	if err != nil {
		return saved
	}
	_ = c.SaveRepos(repos) // Unsaved, it still serves this call.
	return repos
}

// Repo returns the repository's key, which holds no credentials, or "" if the
// project has no remote. Of a clone's keys it is the first that the server knows.
func (l *Link) Repo(ctx context.Context) (string, error) {
	if l.repo != "" {
		key, err := review.RepoKey(l.repo)
		if err != nil {
			return "", errNoRemote
		}
		return key, nil
	}
	keys, err := l.Project.Keys(ctx)
	if len(keys) == 0 {
		return "", err
	}
	// A connected machine learns of a person's new repositories here.
	if len(keys) == 1 && !l.machineConnected {
		return keys[0], nil
	}
	repos := l.latestRepos(ctx)
	if l.Global {
		repos = repos.Own()
	}
	known, found := repos.Find(keys...)
	switch {
	case found:
		return known.Key, nil
	case l.Global:
		return "", errNotOwn
	}
	return keys[0], nil
}

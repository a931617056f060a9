package client

import (
	"context"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"time"

	"hearsay/review"
)

// PatchIDs returns the hash of each commit's change, which a rebase or a new
// message leaves the same. A merge and an empty commit have none. With an error
// come the ids that were found before it.
func (p Project) PatchIDs(ctx context.Context, commits []string) (map[string]string, error) {
	if len(commits) == 0 {
		return nil, nil
	}
	// diff-tree, unlike show, prints the same whatever its user has configured.
	diff := exec.CommandContext(ctx, "git", "-C", p.Root, "-c", "core.quotePath=true", "diff-tree", "--stdin", "--root", "-p", "-M", "--full-index", "--indent-heuristic")
	hash := exec.CommandContext(ctx, "git", "-C", p.Root, "patch-id", "--stable")
	diff.Stdin, diff.WaitDelay, hash.WaitDelay = strings.NewReader(strings.Join(commits, "\n")+"\n"), 50*time.Millisecond, 50*time.Millisecond
	patches, err := diff.StdoutPipe()
	if err == nil {
		err = diff.Start()
	}
	if err != nil {
		return nil, err
	}
	hash.Stdin = patches
	out, err := hash.Output()
	ids := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if id, sha, _ := strings.Cut(strings.TrimSpace(line), " "); slices.Contains(commits, sha) {
			ids[sha] = id
		}
	}
	return ids, errors.Join(err, patches.Close(), diff.Wait())
}

// WithPatchIDs gives each commit its patch id and, as far as this clone's
// reflog tells, those that it had before an amend changed its content.
func (p Project) WithPatchIDs(ctx context.Context, shas []string) ([]review.Commit, error) {
	ids, err := p.PatchIDs(ctx, shas)
	if err != nil {
		return nil, err
	}
	earlier := p.amendedPatches(ctx)
	commits := make([]review.Commit, len(shas))
	for i, sha := range shas {
		var patches []string
		for next := []string{ids[sha]}; len(next) > 0 && len(patches) < review.MaxListItems; next = next[1:] {
			if id := next[0]; id != "" && !slices.Contains(patches, id) {
				patches, next = append(patches, id), append(next, earlier[id]...)
			}
		}
		commits[i] = review.Commit{SHA: sha, PatchIDs: patches}
	}
	return commits, nil
}

// amendedPatches maps the patch id of an amended commit to those that it replaced.
func (p Project) amendedPatches(ctx context.Context) map[string][]string {
	entries := p.reflog(ctx)
	var pairs []string
	for i := 1; i < len(entries); i++ {
		if entries[i-1].amends() {
			pairs = append(pairs, entries[i-1].sha, entries[i].sha)
		}
	}
	ids, _ := p.PatchIDs(ctx, pairs) // A commit that has been pruned is not followed.
	earlier := map[string][]string{}
	for pair := range slices.Chunk(pairs, 2) {
		earlier[ids[pair[0]]] = append(earlier[ids[pair[0]]], ids[pair[1]])
	}
	return earlier
}

package client

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"hearsay/review"
)

// keysTTL is how long a clone's keys are trusted while the usual settings files
// do not change, since those can include others.
const keysTTL = 5 * time.Minute

var errNoRemote = errors.New("the repository is not named by a git remote; pass --repo with one such as git@example.com:acme/billing.git")

// Keys lists what the server may call this repository, the likeliest first:
// origin and then upstream, each as git and ssh resolve it and as it is written.
// With neither, the first remote counts.
func (p Project) Keys(ctx context.Context) (keys []string, err error) {
	remotes, err := p.remotes(ctx)
	for _, remote := range remotes {
		for _, form := range []string{withoutSSHAlias(ctx, remote), remote} {
			if key, err := review.RepoKey(form); err == nil && !slices.Contains(keys, key) {
				keys = append(keys, key)
			}
		}
	}
	if len(remotes) > 0 && len(keys) == 0 {
		return nil, errNoRemote
	}
	return keys, errors.Join(err, ctx.Err())
}

func (p Project) remotes(ctx context.Context) (remotes []string, err error) {
	if !p.IsRepo() {
		return nil, nil
	}
	// Reading the file also works where git distrusts the folder's owner, as in many containers.
	listed, err := p.Git(ctx, "config", "--file", filepath.Join(p.commonDir, "config"), "--includes", "--get-regexp", `^remote\..*\.url$`)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("git is not on PATH, so the repository is unknown; install it, or pass --repo")
	}
	written, names := map[string]string{}, []string{}
	for line := range strings.Lines(listed) {
		setting, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name := strings.TrimSuffix(strings.TrimPrefix(setting, "remote."), ".url"); written[name] == "" {
			written[name], names = url, append(names, name)
		}
	}
	chosen := slices.DeleteFunc([]string{"origin", "upstream"}, func(name string) bool { return written[name] == "" })
	if len(chosen) == 0 {
		chosen = names[:min(1, len(names))]
	}
	for _, name := range chosen {
		// This applies insteadOf.
		if url, err := p.Git(ctx, "remote", "get-url", "--", name); err == nil {
			remotes = append(remotes, url)
		}
		remotes = append(remotes, written[name])
	}
	return slices.Compact(remotes), nil
}

func homeFile(name string) string {
	home, _ := os.UserHomeDir() // Without a home there is no such file.
	return filepath.Join(home+string(filepath.Separator), name)
}

// withoutSSHAlias gives an ssh remote the host that the user's ssh settings name
// for it. `ssh -G` only prints settings, and connects to nothing.
func withoutSSHAlias(ctx context.Context, remote string) string {
	scheme, rest, isURL := strings.Cut(remote, "://")
	if !isURL {
		rest = remote
	}
	end, config := strings.IndexAny(rest, ":/"), homeFile(".ssh/config")
	if _, err := os.Stat(config); err != nil || end < 2 || isURL && !strings.Contains(scheme, "ssh") || !isURL && rest[end] != ':' {
		return remote
	}
	alias := rest[strings.LastIndex(rest[:end], "@")+1 : end]
	cmd := exec.CommandContext(ctx, "ssh", "-G", "-F", config, "-o", "CanonicalizeHostname=no", "--", alias)
	cmd.WaitDelay = 50 * time.Millisecond
	out, _ := cmd.Output() // Without ssh there is no alias.
	for line := range strings.Lines(string(out)) {
		// An address is a tunnel or a short cut, and says less than the name.
		if host, ok := strings.CutPrefix(strings.TrimSpace(line), "hostname "); ok && !Loopback(host) && net.ParseIP(host) == nil {
			return strings.TrimSuffix(remote, rest) + host + rest[end:]
		}
	}
	return remote
}

// recentKeys is Keys for every event of a hook, which has no time to start git.
func (p Project) recentKeys() []string {
	type record struct {
		Stamp string    `json:"stamp"`
		At    time.Time `json:"at"`
		Keys  []string  `json:"keys"`
	}
	if !p.IsRepo() {
		return nil
	}
	name := "keys-" + digest([]byte(p.Key()))[:32]
	stamp := fileStamp(filepath.Join(p.commonDir, "config")) + fileStamp(homeFile(".gitconfig")) + fileStamp(homeFile(".ssh/config"))
	if last, err := update[record](name, nil); err == nil && last.Stamp == stamp && time.Since(last.At) < keysTTL {
		return last.Keys
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	keys, err := p.Keys(ctx)
	if err == nil {
		_, _ = update(name, func(r *record) { *r = record{stamp, time.Now(), keys} }) // Unsaved, git is asked again.
	}
	return keys
}

// superproject returns the working tree that has this one as a submodule, with
// the same current folder. A clone that merely lies inside another has none.
func (p Project) superproject() (Project, bool) {
	if !p.IsRepo() || p.Root == filepath.Dir(p.Root) {
		return Project{}, false
	}
	above := FindProject(filepath.Dir(p.Root))
	above.Dir = p.Dir
	rel, _ := above.Rel(p.Root)
	modules, _ := os.ReadFile(filepath.Join(above.Root, ".gitmodules")) // Without the file there are none.
	for line := range strings.Lines(string(modules)) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == "path" && strings.Trim(strings.TrimSpace(value), `"`) == rel {
			return above, above.IsRepo()
		}
	}
	return Project{}, false
}

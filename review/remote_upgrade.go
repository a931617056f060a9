package review

import (
	"slices"
	"strings"
)

// CurrentKey returns the key that clones now have if an earlier version knew
// them by old. It may be old itself.
func (d *Directory) CurrentKey(old string) string {
	if key, err := RepoKey("https://" + old); err == nil && key != old {
		return key
	}
	// Only a laptop knows its ssh aliases, but their usual forms are no host's name.
	alias, path, _ := strings.Cut(old, "/")
	var found []string
	for _, repo := range d.AllRepos() {
		host, other, _ := strings.Cut(repo.Key, "/")
		suffixed := strings.HasPrefix(alias, host+"-") && !strings.Contains(alias[len(host):], ".")
		bare := !strings.ContainsAny(alias, ".:") && alias != "local" && alias != "localhost"
		if other == path && strings.Contains(host, ".") && (suffixed || bare) {
			found = append(found, repo.Key)
		}
	}
	if len(found) != 1 {
		return old
	}
	return found[0]
}

// MayMergeUnasked reports whether two records of one repository can become one
// without a person's decision, because no team's claims reach anyone new.
func MayMergeUnasked(a, b *Repo) bool {
	return a.Team == 0 && len(a.Parts) == 0 || b.Team == 0 && len(b.Parts) == 0 ||
		a.Team == b.Team && a.Open == b.Open && slices.Equal(a.Parts, b.Parts)
}

// LikelyRepo returns the known key that an unknown one most likely means: of
// those with the same name, the one that shares most of the rest. It is "" if
// none has the name.
func LikelyRepo(unknown string, known []string) (likely string) {
	parts, most := strings.Split(unknown, "/"), -1
	for _, key := range known {
		others := strings.Split(key, "/")
		if others[len(others)-1] != parts[len(parts)-1] {
			continue
		}
		if shared := len(Without(others, func(part string) bool { return !slices.Contains(parts, part) })); shared > most {
			likely, most = key, shared
		}
	}
	return likely
}

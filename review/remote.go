package review

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// RepoKey normalises a git remote to host/owner/name in lower case, so that
// every way of cloning one repository gives one key. A key is its own key.
func RepoKey(remote string) (string, error) {
	s := strings.ToLower(strings.TrimSpace(remote))
	scheme, rest, isURL := strings.Cut(s, "://")
	if isURL {
		s = rest
	}
	// A password may itself hold an @ or a slash.
	s = s[strings.LastIndex(s, "@")+1:]
	s, _, _ = strings.Cut(s, "?")
	s, _, _ = strings.Cut(s, "#")
	if plain, err := url.PathUnescape(s); err == nil && !strings.ContainsAny(plain, "%@?#") {
		s = strings.ToLower(plain)
	}

	host, path := splitRemote(strings.ReplaceAll(s, `\`, "/"), isURL)
	parts := strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == ':' })
	if isURL && strings.Contains(scheme, "http") {
		parts = withoutWebPrefix(host, withoutGitSuffix(parts))
	}
	// Dropping a part can uncover another suffix.
	for before := []string(nil); !slices.Equal(before, parts); {
		before = slices.Clone(parts)
		host, parts = canonicalHost(host, withoutGitSuffix(parts))
	}

	key := strings.Join(append([]string{host}, parts...), "/")
	if len(parts) == 0 || len(key) > MaxLabelChars || key != Storable(key) || key != strings.TrimSpace(key) ||
		strings.ContainsFunc(key, unicode.IsControl) || strings.ContainsFunc(host, unicode.IsSpace) || strings.Contains(host, "/") {
		// The remote is not repeated, because it may hold a password.
		return "", BadField("repo", "repo is not a git remote.").
			Try("Send what `git remote get-url origin` prints, such as git@example.com:acme/billing.git.")
	}
	return key, nil
}

func withoutGitSuffix(parts []string) []string {
	for n := len(parts) - 1; n >= 0 && strings.HasSuffix(parts[n], ".git"); n = len(parts) - 1 {
		if parts[n] = strings.TrimSuffix(parts[n], ".git"); parts[n] == "" {
			parts = parts[:n]
		}
	}
	return parts
}

// splitRemote separates the host and drops its port. A path on disk has the
// host "local".
func splitRemote(s string, isURL bool) (host, path string) {
	end := strings.IndexAny(s, ":/")
	if bracket := strings.Index(s, "]"); strings.HasPrefix(s, "[") && bracket > 0 {
		end = bracket + 1
	}
	switch {
	case end < 0 || end == len(s):
		return s, ""
	case end == 0 || end == 1 && s[1] == ':' || strings.Trim(s[:end], ".~") == "":
		return "local", s
	}
	host, path = s[:end], s[end+1:]
	port, rest, _ := strings.Cut(path, "/")
	// In host:1234/app, without a scheme, the digits are the owner.
	if s[end] == ':' && strings.Trim(port, "0123456789") == "" && (isURL || strings.Contains(strings.Trim(rest, "/"), "/")) {
		path = rest
	}
	return host, path
}

// withoutWebPrefix drops what Bitbucket Server and Gerrit put before a path over
// HTTP alone. Elsewhere, "scm" and "a" are names that a group may have.
func withoutWebPrefix(host string, parts []string) []string {
	named := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(host, word) })
	}
	n := len(parts)
	switch {
	case n < 2 || named("github", "gitlab", "gitea", "codeberg", "azure.com", "visualstudio.com"):
	case n == 3 && parts[0] == "scm", n == 4 && parts[1] == "scm" && slices.Contains([]string{"bitbucket", "stash", "git"}, parts[0]):
		return parts[n-2:]
	case parts[0] == "a" && (n > 2 || named("gerrit", "review", "googlesource")):
		return parts[1:]
	case n > 2 && parts[1] == "a" && (parts[0] == "gerrit" || parts[0] == "r"):
		return parts[2:]
	}
	return parts
}

// canonicalHost joins the forms of hosts whose ssh and https remotes differ.
func canonicalHost(host string, parts []string) (string, []string) {
	switch host {
	case "ssh.github.com", "www.github.com", "altssh.gitlab.com", "altssh.bitbucket.org":
		_, host, _ = strings.Cut(host, ".")
	case "ssh.dev.azure.com", "dev.azure.com", "vs-ssh.visualstudio.com":
		return "dev.azure.com", azurePath(parts)
	}
	if organisation, ok := strings.CutSuffix(host, ".visualstudio.com"); ok && organisation != "" && len(parts) > 0 {
		if parts[0] == "defaultcollection" {
			parts = parts[1:]
		}
		return "dev.azure.com", azurePath(append([]string{organisation}, parts...))
	}
	return host, parts
}

// azurePath returns the organisation, the project and the repository.
func azurePath(parts []string) []string {
	parts = slices.DeleteFunc(parts, func(p string) bool { return slices.Contains([]string{"_git", "_ssh", "_full", "_optimized"}, p) })
	switch {
	case len(parts) == 4 && parts[0] == "v3":
		return parts[1:]
	case len(parts) == 2: // A repository that is named as its project may leave the project out.
		return append(parts, parts[1])
	}
	return parts
}

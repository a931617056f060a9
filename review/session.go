package review

import (
	"path"
	"strings"
	"time"
	"unicode"
)

// Limits on what a session says about itself.
const (
	SessionSilence = 24 * time.Hour
	maxSessionKey  = 512
	maxCommits     = 500
)

// NoSession is the session that a call names when it comes from a conversation
// whose id is not known. Such a call is unattributed.
const NoSession = "(unattributed)"

const lastingPrefix = "cli:"

// LastingSession names the session of a person's typed commands in a repository.
func LastingSession(repo string) string { return lastingPrefix + repo }

// Session is one agent conversation.
type Session struct {
	ID     SessionID
	Person PersonID
	// Key is the client's own id for the session.
	Key      string
	Agent    string
	Repo     RepoID
	Ancestry Ancestry
	Blind    bool
	// Unattributed marks the stand-in for a person's calls that named no session.
	Unattributed bool
	// PrivateOnly sessions write only private claims. They retell past work, so they witness nothing.
	PrivateOnly bool

	Harness, Environment, Branch string

	StartedAt, SeenAt time.Time
	Ended             bool
	// Restart is when the conversation last started, losing what it was shown.
	Restart Seq
}

// Open reports whether the session has neither ended nor gone silent.
func (s *Session) Open(now time.Time) bool { return !s.Ended && now.Sub(s.SeenAt) < SessionSilence }

// Lasting reports whether the session is no one conversation. Whoever types in
// it may have read what their other sessions were given since it first appeared.
func (s *Session) Lasting() bool {
	return s.Ancestry == AncestryUnknown && strings.HasPrefix(s.Key, lastingPrefix)
}

// Registration is what a harness says about a session. Zero fields say nothing.
type Registration struct {
	Start                        Start
	Parent                       string
	Blind, Ended, PrivateOnly    bool
	Harness, Environment, Branch string
	Commits                      []string
	// PatchIDs maps a commit to its patch id.
	PatchIDs map[string]string
	// Rewrote maps a commit to its SessionCommit.Rewrote.
	Rewrote       map[string][]string
	ClientVersion string
}

// Clean checks the registration of the session named key.
func (r *Registration) Clean(key string) error {
	err := FirstError(
		CleanLabel("harness", &r.Harness), CleanLabel("environment", &r.Environment), CleanLabel("branch", &r.Branch),
		cleanEach("commits", &r.Commits, maxCommits, CleanCommit), r.cleanPatchIDs(), r.cleanRewrote(),
	)
	if err == nil && r.Start != "" {
		err = OneOf("start", r.Start, []Start{StartFresh, StartResume, StartFork, StartCompact})
	}
	if err != nil || r.Parent == "" {
		return err
	}
	if r.Parent == key {
		return BadField("parent", "A session cannot be its own parent.").Try("Leave parent out, or name the session that this one came from.")
	}
	return CheckSessionKey("parent", r.Parent)
}

// CleanCommit also takes other version control systems' ids.
func CleanCommit(field string, sha *string) error {
	*sha = strings.ToLower(strings.TrimSpace(*sha))
	if *sha == "" || *sha == "head" || len(*sha) > 64 || strings.Trim(*sha, "0123456789abcdefghijklmnopqrstuvwxyz-_") != "" {
		return BadField(field, "%s is not a commit hash.", field).Try("Send what `git rev-parse HEAD` prints.")
	}
	return nil
}

// CheckSessionKey checks a client's id for a session.
func CheckSessionKey(field, key string) error {
	switch {
	case strings.TrimSpace(key) == "":
		return BadField(field, "%s is missing.", field).Try("Name the conversation with any id, and keep it for the whole conversation.")
	case len(key) > maxSessionKey || key != Storable(key) || strings.ContainsFunc(key, unicode.IsControl):
		return BadField(field, "%s is not a usable session id.", field).Try("Use up to %d bytes of printable characters.", maxSessionKey)
	}
	return nil
}

// Descent settles a new session's ancestry. parent is nil if the registration
// named none that is known. Doubt counts as exposure.
func (r *Registration) Descent(parent *Session) (ancestry Ancestry, blind bool) {
	switch {
	case parent != nil:
		return AncestryChild, r.Blind || parent.Blind
	case r.Parent == "" && (r.Start == StartFresh || r.Blind && r.Start == ""):
		return AncestryClean, r.Blind
	}
	return AncestryUnknown, r.Blind
}

// ReadsFile reports whether the session's agent loads the instruction file
// that a claim came from, so that pushing the claim would repeat it. An agent
// that is not known is taken to read every such file.
func (s *Session) ReadsFile(c *Claim, repo RepoID) bool {
	// A line that has left its file is pushed only once a reviewer has kept it.
	unsaid := c.InFile != LineCurrent && !c.Asked(AskRetire)
	if c.Origin == nil || unsaid || c.Repo != repo || c.Kind == Decision || !InRepository(c.Origin.Path) {
		return false
	}
	file := strings.ToLower(c.Origin.Path)
	name := path.Base(file)
	switch harness := strings.ToLower(s.Harness); {
	case strings.HasPrefix(name, "agents."):
		return true
	case strings.HasPrefix(harness, "claude"):
		return strings.HasPrefix(name, "claude.") || strings.Contains(file, ".claude/")
	case strings.HasPrefix(harness, "cursor"):
		return strings.HasPrefix(name, "claude.") || strings.Contains(file, ".cursor")
	case strings.HasPrefix(harness, "copilot"):
		return strings.HasPrefix(name, "claude.") || strings.HasPrefix(name, "gemini.") || strings.HasSuffix(name, "instructions.md")
	case strings.HasPrefix(harness, "opencode"):
		return false // It reads CLAUDE.md only where there is no AGENTS.md.
	case strings.HasPrefix(harness, "gemini"):
		return strings.HasPrefix(name, "gemini.")
	default:
		return !strings.HasPrefix(harness, "codex")
	}
}

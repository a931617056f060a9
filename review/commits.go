package review

import (
	"maps"
	"slices"
	"time"
)

// MaxTraced bounds the commits in one trace.
const MaxTraced = 500

// EventCommitChecked records that commits were checked against a refuted claim.
const EventCommitChecked EventKind = "commit_checked"

// Commit is a commit as it stands in a branch.
type Commit struct {
	SHA      string   `json:"sha" max:"64"`
	PatchIDs []string `json:"patch_ids,omitempty" items:"50" max:"64" jsonschema:"Its patch id, and those of the commits that it amends."`
}

// CleanCommits checks the commits of a trace.
func CleanCommits(commits *[]Commit) error {
	return cleanEach("commits", commits, MaxTraced, func(field string, c *Commit) error {
		return FirstError(CleanCommit(field+".sha", &c.SHA), cleanEach(field+".patch_ids", &c.PatchIDs, MaxListItems, cleanPatchID))
	})
}

// Names lists the hashes under which a session may have reported the commit.
func (c Commit) Names() []string {
	const shortest, longest = 7, 12
	names := []string{c.SHA}
	for n := shortest; n <= longest && n < len(c.SHA); n++ {
		names = append(names, c.SHA[:n])
	}
	return names
}

// Is reports whether a session's commit is this one, or was rewritten to it.
func (c Commit) Is(made SessionCommit) bool {
	return slices.Contains(c.PatchIDs, made.PatchID) || slices.Contains(c.PatchIDs, made.SHA) || slices.Contains(c.Names(), made.SHA)
}

// Extend adds what the commit rewrote, as the sessions that made it said, and reports whether any of that is new.
func (c *Commit) Extend(made []SessionCommit) (grown bool) {
	for _, m := range made {
		if len(m.Rewrote) > 0 && c.Is(m) && !subset(m.Rewrote, c.PatchIDs) {
			c.PatchIDs, grown = slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.PatchIDs, m.Rewrote)))), true
		}
	}
	return grown
}

func cleanPatchID(field string, id *string) error {
	if CleanCommit(field, id) != nil {
		return BadField(field, "%s is not a patch id.", field).Try("Send the first word that `git show | git patch-id --stable` prints.")
	}
	return nil
}

// cleanPatchIDs also counts each commit that has a patch id among the session's commits.
func (r *Registration) cleanPatchIDs() error {
	if err := AtMost("patch_ids", len(r.PatchIDs), maxCommits); err != nil {
		return err
	}
	given := r.PatchIDs
	r.PatchIDs = map[string]string{}
	for _, sha := range slices.Sorted(maps.Keys(given)) {
		id := given[sha]
		if err := FirstError(CleanCommit("patch_ids", &sha), cleanPatchID("patch_ids", &id)); err != nil {
			return err
		}
		r.PatchIDs[sha], r.Commits = id, With(r.Commits, sha)
	}
	return nil
}

// cleanRewrote also counts each commit that rewrote others among the session's commits.
func (r *Registration) cleanRewrote() error {
	if err := AtMost("rewrote", len(r.Rewrote), maxCommits); err != nil {
		return err
	}
	given := r.Rewrote
	r.Rewrote = map[string][]string{}
	for _, sha := range slices.Sorted(maps.Keys(given)) {
		earlier := given[sha]
		if err := FirstError(CleanCommit("rewrote", &sha), cleanEach("rewrote", &earlier, maxCommits, CleanCommit)); err != nil {
			return err
		}
		r.Rewrote[sha], r.Commits = earlier, With(r.Commits, sha)
	}
	return nil
}

// SessionCommit is a commit as its session reported it.
type SessionCommit struct {
	Moment
	SHA, PatchID string
	Person       PersonID
	Repo         RepoID
	Branch       string
	At           time.Time
	// Rewrote has the hashes and patch ids of the commits that it amended or absorbed.
	Rewrote []string
}

// Problem is why work that was done under a claim needs a second look.
type Problem string

// The first two are final. The others await a reviewer.
const (
	ProblemRevoked  Problem = "revoked"
	ProblemRejected Problem = "rejected"
	ProblemDisputed Problem = "disputed"
	ProblemReported Problem = "reported"
)

// Problem is "" for a claim that stands unchallenged, or that ended without having been wrong.
func (s *Standing) Problem() Problem {
	switch {
	case s.State == Revoked:
		return ProblemRevoked
	case s.State == Rejected:
		return ProblemRejected
	case !s.State.Live():
		return ""
	case len(s.OpenReports()) > 0:
		return ProblemReported
	case s.Has(Disputed):
		return ProblemDisputed
	}
	return ""
}

// MayCheck reports whether a person may mark a commit as checked: its developer,
// a service account's sponsor, or for someone who has left, an owner.
func (d *Directory) MayCheck(p *Person, made SessionCommit) bool {
	if answers := d.Recipient(made.Person); answers != nil {
		return answers.ID == p.ID
	}
	return p.Governs(d.Repo(made.Repo).Team)
}

// Final reports whether the claim was refuted, and not only challenged.
func (p Problem) Final() bool { return p == ProblemRevoked || p == ProblemRejected }

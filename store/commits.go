package store

import (
	"cmp"
	"context"
	"slices"

	"hearsay/review"
	"hearsay/store/internal/db"
	"hearsay/store/internal/lineage"
)

// CommitTrace is what stands against some commits, as one token may know it.
type CommitTrace struct {
	Directory *review.Directory
	// Commits is in the order asked.
	Commits []TracedCommit
}

// TracedCommit is Known if some session reported it.
type TracedCommit struct {
	Known  bool
	Doubts []CommitDoubt
}

// CommitDoubt is a claim with a problem that one developer's session had.
type CommitDoubt struct {
	Problem review.Problem
	Checked bool
	// SHA is the commit as that session made it. Developer is zero if the token may not know.
	SHA       string
	Developer review.PersonID
	// Claim is nil if the token may not read it.
	Claim, Correction *review.Claim
	Reason            string
}

// TraceCommits finds the sessions behind commits of the call's repository, and
// the claims that they had and that have since been refuted or challenged. Like
// Checks, it is a delivery that the breaker does not count.
func (s *Store) TraceCommits(ctx context.Context, call Call, commits []review.Commit) (CommitTrace, error) {
	if err := review.FirstError(call.clean(), review.CleanCommits(&commits)); err != nil {
		return CommitTrace{}, err
	}
	repo, err := respond(ctx, s, call, review.ChannelCheck, (*response).checkedRepo)
	if err != nil {
		return CommitTrace{}, err
	}
	// The log is searched before the write lock is taken.
	var made []review.SessionCommit
	commits = slices.Clone(commits)
	doubts, err := view(ctx, s, func(t *tx) (_ []lineage.Doubt, err error) {
		if made, err = t.followRewrites(repo.ID, commits); err != nil {
			return nil, err
		}
		return lineage.Doubts(t.Rows(), made)
	})
	if err != nil {
		return CommitTrace{}, err
	}
	return respond(ctx, s, call, review.ChannelCheck, func(resp *response) (CommitTrace, error) {
		resp.uncounted = true
		out := CommitTrace{Directory: resp.t.Dir}
		shown := map[review.ClaimID]CommitDoubt{}
		for _, commit := range commits {
			traced := TracedCommit{Known: slices.ContainsFunc(made, commit.Is)}
			for _, d := range doubtsAgainst(commit, doubts) {
				doubt, known := shown[d.Claim.ID]
				if !known {
					if doubt, err = resp.showDoubt(d.Claim.ID); err != nil {
						return out, err
					}
					shown[d.Claim.ID] = doubt
				}
				if doubt.SHA, doubt.Checked = d.SHA, d.Checked; resp.t.Dir.MaySeeSession(resp.reader.Person, d.Person, repo.ID) {
					doubt.Developer = d.Person
				}
				if doubt.Problem != "" {
					traced.Doubts = append(traced.Doubts, doubt)
				}
			}
			out.Commits = append(out.Commits, traced)
		}
		return out, nil
	})
}

// followRewrites is sessionCommits that also finds the commits that those rewrote, however far back, and adds their ids to commits.
func (t *tx) followRewrites(repo review.RepoID, commits []review.Commit) ([]review.SessionCommit, error) {
	for {
		made, err := t.sessionCommits(repo, commits)
		grown := false
		for i := range commits {
			grown = commits[i].Extend(made) || grown
		}
		if err != nil || !grown {
			return made, err
		}
	}
}

// sessionCommits keeps to one repository, since the same small change is made in many.
func (t *tx) sessionCommits(repo review.RepoID, commits []review.Commit) ([]review.SessionCommit, error) {
	var names, patches []string
	for _, c := range commits {
		names, patches = append(names, c.Names()...), append(patches, c.PatchIDs...)
	}
	return lineage.Commits(t.Rows(), `(c.sha IN (?) OR c.patch_id <> '' AND c.patch_id IN (?))
		AND EXISTS (SELECT 1 FROM visits v WHERE v.session_id = c.session_id AND v.repo_id = ?) ORDER BY c.seq`, append(names, patches...), patches, repo)
}

// doubtsAgainst keeps one doubt for each claim and developer: an unchecked one, if there is any.
func doubtsAgainst(commit review.Commit, all []lineage.Doubt) (kept []lineage.Doubt) {
	for _, d := range all {
		if !commit.Is(d.SessionCommit) {
			continue
		}
		i := slices.IndexFunc(kept, func(k lineage.Doubt) bool { return k.Claim.ID == d.Claim.ID && k.Person == d.Person })
		if i < 0 {
			kept = append(kept, d)
		} else if kept[i].Checked {
			kept[i] = d
		}
	}
	return kept
}

// showDoubt gives the words of a claim only to a session that could have been given it.
func (resp *response) showDoubt(id review.ClaimID) (CommitDoubt, error) {
	t := resp.t
	c, err := resp.load(id)
	if err != nil {
		return CommitDoubt{}, err
	}
	doubt := CommitDoubt{Problem: c.Problem()}
	if admission := resp.admit(c); !c.Scope.Shared() || admission != review.Admitted && admission != review.Ended {
		return doubt, nil
	}
	if doubt.Claim = resp.show(c).Claim; !c.State.Refuted() {
		return doubt, nil
	}
	cause, err := t.CauseOf(c)
	if err != nil {
		return doubt, err
	}
	if t.Dir.MayReadReasons(resp.reader.Person, c) {
		doubt.Reason = cause.Note
	}
	next, err := t.LastSuccessor(c)
	if err = review.FirstError(err, resp.loadHistory(next)); err == nil && next != nil && next.Scope.Shared() && resp.admit(next) == review.Admitted {
		doubt.Correction = resp.show(next).Claim
	}
	return doubt, err
}

// CheckCommits records that a person has checked some commits against a refuted claim.
func (s *Store) CheckCommits(ctx context.Context, by review.PersonID, claim review.ClaimID, shas []string) error {
	return s.write(ctx, func(t *tx) error {
		made, err := lineage.Commits(t.Rows(), `c.sha IN (?) ORDER BY c.seq`, shas)
		if err != nil {
			return err
		}
		doubts, err := lineage.Doubts(t.Rows(), slices.DeleteFunc(made, func(c review.SessionCommit) bool { return !t.Dir.MayCheck(t.Dir.Person(by), c) }))
		if err != nil {
			return err
		}
		doubts = slices.DeleteFunc(doubts, func(d lineage.Doubt) bool { return d.Claim.ID != claim || !d.Claim.State.Refuted() })
		if len(doubts) == 0 {
			return review.Refuse(review.NotFound, "None of your commits awaits that check.").Try("Reload the page: the claim may have been reinstated.")
		}
		for _, d := range doubts {
			err = review.FirstError(err, t.Exec(`INSERT INTO checked_commits (person_id, patch, claim_id, checked_by, seq) VALUES (?, ?, ?, ?, ?)
				ON CONFLICT (claim_id, person_id, patch) DO UPDATE SET checked_by = excluded.checked_by, seq = excluded.seq`,
				d.Person, cmp.Or(d.PatchID, d.SHA), claim, by, t.Next()))
			err = review.FirstError(err, t.Audit(review.As(by), review.EventCommitChecked, t.Dir.Repo(d.Repo).Team, "checked the commit %.12s against the claim %s", d.SHA, claim))
		}
		return err
	})
}

// addCommits keeps the moment at which a commit was first reported, and takes its patch id and what it rewrote whenever they come.
func (t *tx) addCommits(session review.SessionID, r review.Registration) error {
	var rows []db.Args
	for i, sha := range r.Commits {
		if !slices.Contains(r.Commits[:i], sha) {
			rows = append(rows, db.Args{session, sha, t.Next(), t.Now, r.PatchIDs[sha], db.JSON(r.Rewrote[sha])})
		}
	}
	return t.Insert("commits (session_id, sha, seq, at, patch_id, rewrote)", rows, `ON CONFLICT (session_id, sha) DO UPDATE
		SET patch_id = coalesce(nullif(commits.patch_id, ''), excluded.patch_id), rewrote = coalesce(nullif(commits.rewrote, ''), excluded.rewrote)`)
}

package lineage

import (
	"cmp"
	"maps"
	"slices"

	"hearsay/review"
	"hearsay/review/exposure"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Commits lists the commits c of sessions s that meet a condition, which may end in an order and a limit.
func Commits(t *claims.Tx, condition string, values ...any) ([]review.SessionCommit, error) {
	return db.List(t, func(c *review.SessionCommit) db.Args {
		return db.Args{&c.Session, &c.Seq, &c.SHA, &c.PatchID, &c.At, db.JSON(&c.Rewrote), &c.Person, &c.Repo, &c.Branch}
	}, `SELECT c.session_id, c.seq, c.sha, c.patch_id, c.at, c.rewrote, s.person_id, s.repo_id, s.branch FROM commits c JOIN sessions s ON s.id = c.session_id
		WHERE `+condition, values...)
}

// Doubt is a claim with a Problem that a session had when it made a commit.
type Doubt struct {
	review.SessionCommit
	Claim *review.Claim
	// Checked is set if the commit was marked so since the claim was refuted.
	Checked bool
}

// Doubts lists what stands against some commits, refuted claims first. Private claims are nobody else's business, and are left out.
func Doubts(t *claims.Tx, commits []review.SessionCommit) ([]Doubt, error) {
	pasts, sessions, err := pastsOf(t, commits)
	if err != nil || len(sessions) == 0 {
		return nil, err
	}
	troubled, err := troubledClaims(t, sessions)
	if err != nil {
		return nil, err
	}
	var doubts []Doubt
	// A claim's wordings count as one.
	listed := map[review.ClaimID]map[int]bool{}
	for _, c := range troubled {
		log, family, err := traceStart(t, c)
		if err != nil {
			return nil, err
		}
		contacts, err := log.Contacts(family.Claims, sessions)
		if err != nil {
			return nil, err
		}
		checked, err := checksSince(t, c, log.refuted)
		if err != nil {
			return nil, err
		}
		// A file need not have been imported since, so only `hearsay check` knows whether a refuted line is still there.
		contacts = slices.DeleteFunc(contacts, func(x exposure.Contact) bool {
			return x.Via == review.ViaFile && log.refuted != 0 && x.Seq > log.refuted
		})
		if listed[c.Family] == nil {
			listed[c.Family] = map[int]bool{}
		}
		for i, made := range commits {
			if !listed[c.Family][i] && slices.ContainsFunc(contacts, func(x exposure.Contact) bool { return x.Seq < pasts[i][x.Session] }) {
				listed[c.Family][i] = true
				doubts = append(doubts, Doubt{made, c, checked[check{made.Person, made.SHA}] || checked[check{made.Person, made.PatchID}]})
			}
		}
	}
	return doubts, nil
}

// pastsOf says for each commit up to when its session, and each known ancestor, can have shaped it.
func pastsOf(t *claims.Tx, commits []review.SessionCommit) (pasts []map[review.SessionID]review.Seq, all []review.SessionID, err error) {
	parents := map[review.SessionID][]exposure.ChildSession{}
	for _, made := range commits {
		past := map[review.SessionID]review.Seq{}
		// Each step leads to an earlier moment, so the walk ends even where parents form a cycle.
		for next := []review.Moment{made.Moment}; len(next) > 0; next = next[1:] {
			at := next[0]
			if past[at.Session] >= at.Seq {
				continue
			}
			past[at.Session] = at.Seq
			if _, loaded := parents[at.Session]; !loaded {
				if parents[at.Session], err = Parents(t, review.Moment{Session: at.Session, Seq: t.Seq + 1}); err != nil {
					return nil, nil, err
				}
			}
			for _, h := range parents[at.Session] {
				if h.Seq < at.Seq {
					next = append(next, review.Moment{Session: h.Parent, Seq: h.Seq})
				}
			}
		}
		pasts = append(pasts, past)
	}
	return pasts, slices.Sorted(maps.Keys(parents)), nil
}

// troubledClaims lists the claims with a Problem that some sessions met in any wording.
func troubledClaims(t *claims.Tx, sessions []review.SessionID) ([]*review.Claim, error) {
	// Looking into the marks only spares loading the many claims that have none.
	ids, err := db.Column[review.ClaimID](t, `SELECT id FROM claims WHERE family_id IN (SELECT family_id FROM claims WHERE id IN (
			SELECT claim_id FROM deliveries WHERE session_id IN (?) AND is_first
			UNION SELECT id FROM claims WHERE session_id IN (?)
			UNION SELECT claim_id FROM confirmations WHERE session_id IN (?)
			UNION SELECT claim_id FROM filings WHERE repo_id IN (SELECT repo_id FROM visits WHERE session_id IN (?))))
		AND scope <> 'private' AND (state IN ('rejected', 'revoked') OR marks LIKE '%"disputes"%' OR marks LIKE '%"asks"%')`,
		sessions, sessions, sessions, sessions)
	if err != nil {
		return nil, err
	}
	found, err := t.ClaimList(ids)
	found = slices.DeleteFunc(found, func(c *review.Claim) bool { return c.Problem() == "" })
	rank := func(c *review.Claim) review.Seq {
		if c.State.Refuted() {
			return c.Seq + t.Seq
		}
		return c.Seq
	}
	slices.SortFunc(found, func(a, b *review.Claim) int { return cmp.Compare(rank(b), rank(a)) })
	return found, err
}

// check is a person's commit, by its patch id or its hash.
type check struct {
	person review.PersonID
	patch  string
}

func checksSince(t *claims.Tx, c *review.Claim, refuted review.Seq) (map[check]bool, error) {
	checked := map[check]bool{}
	var k check
	return checked, t.Each(`SELECT person_id, patch FROM checked_commits WHERE claim_id = ? AND seq > ? AND ?`, db.Args{c.ID, refuted, refuted != 0},
		func() { checked[k] = true }, &k.person, &k.patch)
}

package claims

import (
	"slices"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/review/failure"
	"hearsay/review/partition"
	"hearsay/review/readmodel"
	"hearsay/review/search"
	"hearsay/store/internal/db"
)

// DeadEndColumns are those that DeadEndFields scans.
const DeadEndColumns = `id, repo_id, signature, lines, lines_at, first_at, last_at, sessions, people, recoveries, costly_at`

// DeadEndFields points at where DeadEndColumns go.
func DeadEndFields(e *deadend.RepeatedError) db.Args {
	return db.Args{&e.ID, &e.Repo, &e.Signature, &e.Lines, &e.LinesAt, &e.FirstAt, &e.LastAt, &e.Sessions, &e.People, db.JSON(&e.Recoveries), &e.CostlyAt}
}

// RepeatedError returns nil for an error that no two sessions have hit in the repository.
func (t *Tx) RepeatedError(repo review.RepoID, signature failure.Signature) (*deadend.RepeatedError, error) {
	e := &deadend.RepeatedError{}
	found, err := t.One(`SELECT `+DeadEndColumns+` FROM dead_ends WHERE repo_id = ? AND signature = ?`, db.Args{repo, signature}, DeadEndFields(e)...)
	if !found {
		return nil, err
	}
	return e, err
}

// VisibleDeadEnd loads a dead end for a person. One that is hidden is not found.
func (t *Tx) VisibleDeadEnd(p *review.Person, id deadend.ID) (e deadend.RepeatedError, err error) {
	found, err := t.One(`SELECT `+DeadEndColumns+` FROM dead_ends WHERE id = ? AND lines <> ''`, db.Args{id}, DeadEndFields(&e)...)
	if err == nil && (!found || !t.Dir.Repo(e.Repo).ShowsFailuresTo(p)) {
		err = review.Refuse(review.NotFound, "There is no such dead end that you may see.").Try("Its error may have aged out; look at the list.")
	}
	return e, err
}

// Links lists the claims that stand beside a dead end, each as it is now worded.
func (t *Tx) Links(id deadend.ID) (map[deadend.Link][]review.ClaimID, error) {
	type link struct {
		claim review.ClaimID
		link  deadend.Link
	}
	rows, err := db.List(t, func(l *link) db.Args { return db.Args{&l.claim, &l.link} },
		`SELECT claim_id, link FROM dead_end_claims WHERE dead_end_id = ? ORDER BY claim_id`, id)
	links := map[deadend.Link][]review.ClaimID{}
	for i := 0; err == nil && i < len(rows); i++ {
		var c *review.Claim
		if c, err = t.Claim(rows[i].claim); err == nil {
			c, err = t.standIn(c, rows[i].link == deadend.LinkAttached)
		}
		// What an owner said of the later wording itself comes first.
		if err == nil && (c.ID == rows[i].claim || !slices.ContainsFunc(rows, func(l link) bool { return l.claim == c.ID && l.link != deadend.LinkGiven })) {
			links[rows[i].link] = append(links[rows[i].link], c.ID)
		}
	}
	return links, err
}

// standIn returns a claim's latest wording or, if it was attached, whatever has replaced it.
func (t *Tx) standIn(c *review.Claim, attached bool) (*review.Claim, error) {
	if !attached {
		return t.LatestWording(c)
	}
	last, err := t.LastSuccessor(c)
	if last == nil {
		return c, err
	}
	return last, err
}

// Lessons finds the claims on some partitions that are about an error, the surest
// first, among so many candidates. The rest of those are returned as near.
func (t *Tx) Lessons(command, lines string, partitions []search.Partition, candidates int) (about, near []*review.Claim, err error) {
	q := failure.NewQuery(command, lines, t.DB.Index, partitions)
	if q.Text == "" {
		return nil, nil, nil
	}
	near, err = t.ClaimList(HitIDs(t.DB.Index.Search(search.Query{Text: q.Text, Partitions: partitions, Limit: candidates, EveryMatch: true})))
	// A refuted claim, however close, must not crowd out one that stands.
	for _, refuted := range []bool{false, true} {
		var lessons []failure.Lesson
		for _, c := range near {
			if c.State.Refuted() == refuted {
				lessons = append(lessons, partition.Lesson(c))
			}
		}
		for _, id := range q.Best(lessons) {
			i := slices.IndexFunc(near, func(c *review.Claim) bool { return string(c.ID) == id })
			about = append(about, near[i])
			near = slices.Delete(near, i, i+1)
		}
	}
	return about, near, err
}

// DeadEnd adds to an error the claims that answer it now. The caller has called FreshIndex.
func (t *Tx) DeadEnd(p *review.Person, e deadend.RepeatedError) (readmodel.DeadEnd, error) {
	const candidates = 5
	d, repo := readmodel.DeadEnd{RepeatedError: e}, t.Dir.Repo(e.Repo)
	links, err := t.Links(e.ID)
	if err != nil {
		return d, err
	}
	found, near, err := t.Lessons("", e.Lines, partition.Shared(repo), candidates)
	if err != nil {
		return d, err
	}
	linked, err := t.ClaimList(slices.Concat(links[deadend.LinkAttached], links[deadend.LinkGiven]))
	seen := slices.Clone(links[deadend.LinkDetached])
	for i, c := range slices.Concat(linked, found, near) {
		switch readable := t.Dir.MayRead(p, c); {
		case slices.Contains(seen, c.ID) || !deadend.Answers(t.Dir, c, repo, t.Now):
		case i >= len(linked)+len(found):
			if readable {
				d.Near = append(d.Near, c)
			}
		case readable:
			d.Claims = append(d.Claims, c)
		default:
			d.Hidden++
		}
		seen = append(seen, c.ID)
	}
	return d, err
}

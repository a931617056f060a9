package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/search"
)

// The defaults and limits of a recall.
const (
	DefaultBudget = 8000
	DefaultLimit  = 10
	maxBudget     = 256 << 10
	maxLimit      = 100
	maxFiles      = 200
	// maxRefuted bounds the refuted claims that one recall warns of.
	maxRefuted = 3
	// maxSides bounds the claims that one conflict brings along.
	maxSides = 12
	// spareHits are ranked beyond the limit, for those that a session may not be given.
	spareHits = 50
)

// Recall is a request for claims.
type Recall struct {
	Call
	Query   string
	Trigger review.Trigger
	Paths   []string
	Topics  []string
	// Authors are addresses or agents' names.
	Authors         []string
	Limit, MaxBytes int
}

// Recalled holds the live claims in a recall's context, best first.
type Recalled struct {
	Answer
	Claims []Shown
}

func (r *Recall) clean() error {
	r.Trigger = cmp.Or(r.Trigger, review.TriggerPull)
	err := review.FirstError(r.Call.clean(), review.OneOf("trigger", r.Trigger, review.Triggers),
		review.CleanLabels("topics", &r.Topics), review.CleanLabels("authors", &r.Authors))
	switch {
	case err != nil:
		return err
	case r.Limit < 0:
		return review.BadField("limit", "limit cannot be negative.").Try("Use 1 to %d, or leave it out for %d.", maxLimit, DefaultLimit)
	case r.MaxBytes < 0:
		return review.BadField("max_bytes", "max_bytes cannot be negative.").Try("Leave it out for %d.", DefaultBudget)
	}
	r.Limit, r.MaxBytes = min(cmp.Or(r.Limit, DefaultLimit), maxLimit), min(cmp.Or(r.MaxBytes, DefaultBudget), maxBudget)
	r.Query = review.CleanQuery(r.Query)
	var files []string
	for _, p := range r.Paths[:min(len(r.Paths), maxFiles)] {
		if p = review.CleanPath(review.ClipBytes(p, 1024)); p != "." && p != "" {
			files = append(files, p)
		}
	}
	if r.Paths = files; r.Trigger == review.TriggerTool && r.Query == "" {
		r.Query = review.CleanQuery(strings.Join(files, " "))
	}
	return nil
}

// Recall ranks claims outside the transaction, then inside it decides which the
// session may be given, and logs them.
func (s *Store) Recall(ctx context.Context, r Recall) (Recalled, error) {
	if err := r.clean(); err != nil {
		return Recalled{}, err
	}
	q, err := s.query(ctx, r)
	if err != nil {
		return Recalled{}, err
	}
	hits, err := s.search(ctx, r.Caller.claimsSeq, q)
	if err != nil {
		return Recalled{}, err
	}
	best, err := s.preload(ctx, hits[:min(len(hits), r.Limit)], r.Caller.claimsSeq)
	if err != nil {
		return Recalled{}, err
	}
	files := review.FileList(r.Paths)
	return enter(ctx, s, r.Call, review.Channel(r.Trigger), func(o *door) (Recalled, error) {
		o.t.w.cache.adopt(best)
		o.query, o.files, o.reader.Files = r.Query, files, r.Paths
		p := picker{door: o, limit: r.Limit, push: r.Trigger != review.TriggerPull, letter: letter{budget: r.MaxBytes}}
		notices, err := o.sendNotices(&p.letter)
		if err == nil && !o.reader.Blind {
			err = p.pick(hits, q)
		}
		return Recalled{Answer{Directory: o.t.dir, Context: p.letter.text(), Notices: notices}, p.claims}, err
	})
}

// query limits the search to the audiences that the session belongs to.
func (s *Store) query(ctx context.Context, r Recall) (search.Query, error) {
	dir, err := s.directoryAt(ctx, r.Caller.directorySeq)
	if err != nil {
		return search.Query{}, err
	}
	var repo review.RepoID
	if known := dir.Keys[r.Repo]; known != nil {
		repo = known.ID
	} else if r.Repo == "" {
		// A repository that is not known yet is searched like none, whose
		// shelves include all that it can turn out to have.
		if repo, _, err = s.sessionRepo(ctx, r.Caller, r.Session); err != nil {
			return search.Query{}, err
		}
	}
	p := dir.Person(r.Caller.Person)
	q := search.Query{
		Text: r.Query, Paths: r.Paths, Limit: r.Limit + spareHits, Push: r.Trigger != review.TriggerPull,
		Shelves: dir.ShelvesOf(p, repo, review.RackLive, review.RackRefuted),
	}
	if r.Trigger == review.TriggerStart {
		q = search.Query{Limit: q.Limit, Shelves: dir.ShelvesOf(p, repo, review.RackLive), Require: [][]string{{review.PinnedTag}}}
	}
	var topics, authors []string
	for _, topic := range r.Topics {
		topics = append(topics, review.TopicTag(topic))
	}
	for _, author := range r.Authors {
		if authors = append(authors, review.AgentTag(author)); dir.Emails[strings.ToLower(author)] != nil {
			authors = append(authors, review.AuthorTag(dir.Emails[strings.ToLower(author)].ID))
		}
	}
	for _, tags := range [][]string{topics, authors} {
		if len(tags) > 0 {
			q.Require = append(q.Require, tags)
		}
	}
	return q, nil
}

// directoryAt returns a directory that is no older than seq.
func (s *Store) directoryAt(ctx context.Context, seq review.Seq) (*review.Directory, error) {
	if last := s.directory.Load(); last != nil && last.seq >= seq {
		return last.Directory, nil
	}
	return s.Directory(ctx)
}

// picker fills one recall from its hits.
type picker struct {
	*door
	limit  int
	push   bool
	letter letter
	claims []Shown
	// taken counts the hits that were given or did not fit, refuted the
	// warnings, and held the hits that the breaker kept back.
	taken, refuted, held int
	// repeats counts the hits that a push left out as already shown.
	repeats int
}

func (p *picker) full() bool {
	// A relevance push stops at the best matches, or each prompt would dig deeper.
	if p.channel == review.Channel(review.TriggerStart) {
		return p.taken >= p.limit
	}
	return p.taken+p.repeats >= p.limit
}

func (p *picker) pick(hits []review.ClaimID, q search.Query) error {
	const deepest = 2000
	for done := 0; ; {
		for done < len(hits) && !p.full() {
			// Most recalls need no more than the first few hits loaded.
			end := min(len(hits), done+max(p.limit-p.taken, done/2))
			if err := p.consider(hits[done:end]); err != nil {
				return err
			}
			done = end
		}
		if p.full() || len(hits) < q.Limit || q.Limit >= deepest {
			return nil
		}
		// Paths, groups or holds ruled out nearly all; look further down.
		q.Limit = deepest
		seen := hits
		hits, done = slices.DeleteFunc(hitIDs(p.t.s.index.Search(q)), func(id review.ClaimID) bool { return slices.Contains(seen, id) }), 0
	}
}

func (p *picker) consider(hits []review.ClaimID) error {
	claims, err := p.t.claimList(hits)
	if err == nil {
		err = p.study(claims...)
	}
	for _, c := range claims {
		if err != nil || p.full() {
			break
		}
		switch admission := p.admit(c); {
		case admission == review.Withheld && p.taken+p.held < p.limit:
			p.held++
			p.withhold(c, byBreaker)
		case admission == review.Ended && c.State.Refuted():
			err = p.warn(c)
		case admission == review.Admitted:
			err = p.offer(c)
		}
	}
	return err
}

func (p *picker) listed(id review.ClaimID) bool {
	return slices.ContainsFunc(p.claims, func(s Shown) bool { return s.ID == id })
}

// offer adds a claim together with its rivals, and never without one of them.
func (p *picker) offer(c *review.Claim) error {
	switch {
	case p.listed(c.ID), p.channel == review.Channel(review.TriggerStart) && !c.PushedAtStart():
		return nil
	case p.push && (p.history[c.ID].lastLive > p.session.Restart || p.session.ReadsFile(c, p.reader.Repo)):
		p.repeats++
		return nil
	}
	p.taken++
	group, err := p.sides(c)
	if err != nil {
		return err
	}
	texts := make([]string, len(group))
	for i, s := range group {
		texts[i] = s.text
	}
	// A flood of contradictions must not crowd the claim itself out.
	for n := len(group); n >= min(2, len(group)); n-- {
		if p.letter.add(texts[:n]...) {
			for _, s := range group[:n] {
				p.claims = append(p.claims, p.show(s.claim, s.rivals...))
			}
			return nil
		}
	}
	p.withhold(c, byBudget)
	return nil
}

// side is a claim as it will be shown.
type side struct {
	claim  *review.Claim
	rivals []review.ClaimID
	text   string
}

// sides lists a claim, its rivals and theirs, nearest first.
func (p *picker) sides(c *review.Claim) ([]side, error) {
	group := []side{{claim: c}}
	for i := 0; i < len(group); i++ {
		rivals, err := p.rivals(group[i].claim)
		if err != nil {
			return nil, err
		}
		for _, r := range rivals {
			if len(group) < maxSides && !p.listed(r.ID) && !slices.ContainsFunc(group, func(s side) bool { return s.claim.ID == r.ID }) {
				group = append(group, side{claim: r})
			}
		}
		s := &group[i]
		s.rivals = claimIDs(rivals)
		s.text = p.page().Claim(s.claim, s.claim.FlagsFor(s.rivals), s.rivals)
	}
	return group, nil
}

// warn tells a session that asks about a refuted claim what was once believed.
func (p *picker) warn(c *review.Claim) error {
	noticed := slices.ContainsFunc(p.shown, func(d delivery) bool { return d.claim.ID == c.ID })
	if noticed || p.refuted == maxRefuted || p.push && p.history[c.ID].lastEnded > p.session.Restart {
		return nil
	}
	a, err := p.account(c, review.NoticeRetraction)
	if err != nil || !p.letter.add(a.text) {
		return err
	}
	p.refuted++
	p.deliver(a)
	return p.markTold(c.ID, review.NoticeRetraction)
}

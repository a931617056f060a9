package store

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/deadend"
	"hearsay/review/partition"
	"hearsay/review/search"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// The defaults and limits of a recall.
const (
	DefaultBudget = 8000
	DefaultLimit  = 10
	maxBudget     = 256 << 10
	maxLimit      = 100
	maxFiles      = 200
	// maxSides bounds the claims that one conflict brings along.
	maxSides = 12
	// spareHits are ranked beyond the limit, for those that a session may not be given.
	spareHits = 50
)

// Recall is a request for claims.
type Recall struct {
	Call
	Query string
	// Command is the one that failed, and Recovered the earlier failures that are over.
	Command   string
	Recovered []deadend.Recovered
	Trigger   review.Trigger
	Paths     []string
	Topics    []string
	// Authors are addresses or agents' names.
	Authors         []string
	Limit, MaxBytes int
}

// Recalled holds the live claims in a recall's context, best first.
type Recalled struct {
	Answer
	Claims []Shown
	// Stop is set if a guard refuses the command.
	Stop bool
	// Failure is set in the answer to error lines.
	Failure *Failed
}

func (r *Recall) clean() error {
	r.Trigger = cmp.Or(r.Trigger, review.TriggerPull)
	err := review.FirstError(r.Call.clean(), review.OneOf("trigger", r.Trigger, review.Triggers),
		review.CleanLabels("topics", &r.Topics), review.CleanLabels("authors", &r.Authors))
	switch {
	case err != nil:
		return err
	case len(r.Recovered) > review.MaxListItems:
		return review.BadField("recovered", "recovered has %d items, and the limit is %d.", len(r.Recovered), review.MaxListItems).Try("Send the rest with the next recall.")
	case r.Trigger == review.TriggerCommand && len(r.Query) > review.MaxQueryBytes:
		r.Query = "" // With its middle cut out it would be another command.
	case r.Limit < 0:
		return review.BadField("limit", "limit cannot be negative.").Try("Use 1 to %d, or leave it out for %d.", maxLimit, DefaultLimit)
	case r.MaxBytes < 0:
		return review.BadField("max_bytes", "max_bytes cannot be negative.").Try("Leave it out for %d.", DefaultBudget)
	}
	r.Limit, r.MaxBytes = min(cmp.Or(r.Limit, DefaultLimit), maxLimit), min(cmp.Or(r.MaxBytes, DefaultBudget), maxBudget)
	r.Limit, r.Query = r.Trigger.Limit(r.Limit), review.CleanQuery(r.Query)
	r.Command = review.CleanQuery(r.Command)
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
	if r.Trigger == review.TriggerClosing {
		return s.closing(ctx, r)
	}
	q, err := s.query(ctx, r)
	if err != nil {
		return Recalled{}, err
	}
	switch {
	case r.Trigger == review.TriggerCommand:
		return s.guard(ctx, r, q)
	case r.Trigger == review.TriggerFailure && r.Query != "":
		return s.failed(ctx, r, q)
	case r.Trigger == review.TriggerFailure:
		// The client keeps its output at home, so only the command's words are left to go by.
		r.Query, q.Text = r.Command, r.Command
	}
	if r.Trigger.ByMeaning() && r.Query != "" {
		q.Meaning = s.data.Meaning(ctx, r.Query)
	}
	hits, err := s.data.Search(ctx, r.Caller.ClaimsSeq, q.Query)
	if err != nil {
		return Recalled{}, err
	}
	// Pins and rules for the files at hand are due whatever the words.
	var due []review.ClaimID
	switch {
	case r.Trigger == review.TriggerStart:
		due, hits = hits, nil
	case q.Push && len(r.Paths) > 0:
		covers := func(globs []string) bool { return review.Bounds{Paths: globs}.Cover(r.Paths) }
		due = claims.HitIDs(s.data.Index.ByPaths(search.Query{Partitions: q.pathRules, Require: q.Require}, covers))
	}
	best, err := s.data.Preload(ctx, slices.Concat(due, hits[:min(len(hits), r.Limit)]), r.Caller.ClaimsSeq)
	if err != nil {
		return Recalled{}, err
	}
	files := review.FileList(r.Paths)
	return respond(ctx, s, r.Call, review.Channel(r.Trigger), func(resp *response) (Recalled, error) {
		resp.t.Adopt(best)
		resp.query, resp.files, resp.reader.Files = r.Query, files, r.Paths
		p := picker{response: resp, Picker: review.Picker{Limit: r.Limit}, push: r.Trigger != review.TriggerPull, text: contextBuffer{budget: r.MaxBytes}}
		if err := resp.recordRecoveries(r.Recovered); err != nil {
			return Recalled{}, err
		}
		notices, err := resp.sendNotices(&p.text)
		if err == nil && !resp.reader.Blind {
			err = p.fill(due, hits, q.Query)
		}
		return Recalled{Answer: Answer{Directory: resp.t.Dir, Context: p.text.String(), Notices: notices}, Claims: p.claims}, err
	})
}

// recallQuery is a recall as the index is asked.
type recallQuery struct {
	search.Query
	pathRules, guards []search.Partition
}

// query limits the search to the audiences that the session belongs to.
func (s *Store) query(ctx context.Context, r Recall) (recallQuery, error) {
	dir, err := s.data.DirectoryAt(ctx, r.Caller.DirectorySeq)
	if err != nil {
		return recallQuery{}, err
	}
	repo, err := db.Result(ctx, s.data.ReadOne, func(t *db.Tx) (review.RepoID, error) { return knownRepo(t, dir, r.Call) })
	if err != nil {
		return recallQuery{}, err
	}
	p := dir.Person(r.Caller.Person)
	q := search.Query{
		Text: r.Query, Paths: r.Paths, Limit: r.Limit + spareHits, Push: r.Trigger != review.TriggerPull,
		Partitions: partition.Of(dir, p, repo, partition.Live, partition.Refuted),
	}
	if r.Trigger == review.TriggerStart {
		q = search.Query{Partitions: partition.Of(dir, p, repo, partition.Live), Require: [][]string{{partition.PinnedTag}}}
	}
	if r.Trigger.AfterSuccess(r.Paths) {
		q.Partitions = nil
	}
	var topics, authors []string
	for _, topic := range r.Topics {
		topics = append(topics, partition.TopicTag(topic))
	}
	for _, author := range r.Authors {
		if authors = append(authors, partition.AgentTag(author)); dir.Emails[strings.ToLower(author)] != nil {
			authors = append(authors, partition.AuthorTag(dir.Emails[strings.ToLower(author)].ID))
		}
	}
	for _, tags := range [][]string{topics, authors} {
		if len(tags) > 0 {
			q.Require = append(q.Require, tags)
		}
	}
	return recallQuery{q, partition.Of(dir, p, repo, partition.ClassPathRules), partition.Of(dir, p, repo, partition.ClassGuards)}, nil
}

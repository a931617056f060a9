// Package partition says where the search index holds a claim, and where a reader's search looks.
package partition

import (
	"slices"
	"strconv"
	"strings"

	"hearsay/review"
	"hearsay/review/failure"
	"hearsay/review/search"
)

// Class sorts the index's partitions by what their claims may be used for, so that
// claims a session cannot be given neither crowd its results nor skew them.
type Class string

// The classes of the index.
const (
	// Live holds live claims by granted audience.
	Live Class = "l"
	// Sought holds live claims by the audience that they ask for.
	Sought Class = "s"
	// Refuted holds rejected and revoked claims by former audience.
	Refuted Class = "r"
	// Ended holds what only matching and the library need.
	Ended Class = "e"
	// ClassPathRules holds approved rules with paths a second time, so that finding
	// those for a file does not go through every claim.
	ClassPathRules Class = "f"
	// ClassGuards does the same for claims whose guards act.
	ClassGuards Class = "g"
)

// Classes lists the classes that between them hold every claim.
var Classes = []Class{Live, Sought, Refuted, Ended}

func (r Class) of(kind string, id int64) search.Partition {
	return search.Partition(string(r) + kind + strconv.FormatInt(id, 36))
}

// Doc is the claim as the index holds it.
func Doc(c *review.Claim) search.Doc {
	doc := search.Doc{
		ID: string(c.ID), Text: c.Text, Why: c.Why, Subject: c.Subject, Property: c.Property, Value: c.Value,
		Topics: c.Topics, Cues: c.FoundBy(), Paths: c.Paths, Tags: []string{AuthorTag(c.Author), AgentTag(c.Agent)},
	}
	doc.Errors = c.ErrorLines()
	for _, topic := range c.Topics {
		doc.Tags = append(doc.Tags, TopicTag(topic))
	}
	if c.PushedAtStart() {
		doc.Tags = append(doc.Tags, PinnedTag)
	}
	granted, sought := Ended, Ended
	switch {
	case c.Erased:
		return search.Doc{ID: doc.ID}
	case c.State.Live():
		granted, sought = Live, Sought
	case c.State.Refuted():
		granted = Refuted
	}
	doc.Partitions = holding(c, granted, c.Scope)
	if c.State == review.Approved && c.PathRule() {
		doc.Partitions = append(doc.Partitions, holding(c, ClassPathRules, c.Scope)...)
	}
	if c.Guarding() {
		doc.Partitions = append(doc.Partitions, holding(c, ClassGuards, c.Scope)...)
	}
	if c.MatchScope() != c.Scope {
		for _, partition := range holding(c, sought, c.MatchScope()) {
			doc.Partitions = review.With(doc.Partitions, partition)
		}
	}
	return doc
}

func holding(c *review.Claim, class Class, scope review.Scope) []search.Partition {
	switch {
	case !scope.Shared():
		return []search.Partition{class.of("p", int64(c.Author))}
	case scope == review.ScopeOrg:
		return []search.Partition{class.of("o", 0)}
	}
	var partitions []search.Partition
	if scope == review.ScopeTeam || c.Repo == 0 {
		partitions = append(partitions, class.of("t", int64(c.Team)))
	}
	for _, repo := range review.With(c.Repos, c.Repo) {
		if repo != 0 {
			partitions = append(partitions, class.of("r", int64(repo)))
		}
	}
	if c.Outsider {
		partitions = append(partitions, class.of("p", int64(c.Author)))
	}
	return partitions
}

// Of lists the partitions of the audiences that a person belongs to while
// working in a repository.
func Of(d *review.Directory, p *review.Person, repo review.RepoID, classes ...Class) []search.Partition {
	r := d.Repo(repo)
	var partitions []search.Partition
	for _, class := range classes {
		partitions = append(partitions, class.of("p", int64(p.ID)), class.of("o", 0))
		if r.ReadBy(p) {
			partitions = append(partitions, class.of("r", int64(repo)))
		}
		for team := range p.Roles {
			if repo == 0 || r.Of(team) {
				partitions = append(partitions, class.of("t", int64(team)))
			}
		}
	}
	slices.Sort(partitions)
	return partitions
}

// Shared lists the partitions of the live claims that the repository's members are given there.
func Shared(r *review.Repo) []search.Partition {
	partitions := []search.Partition{Live.of("o", 0), Live.of("r", int64(r.ID)), Live.of("t", int64(r.Team))}
	for _, part := range r.Parts {
		partitions = review.With(partitions, Live.of("t", int64(part.Team)))
	}
	return partitions
}

// Around lists the partitions on which a claim that overlaps c can stand.
func Around(d *review.Directory, c *review.Claim, classes ...Class) []search.Partition {
	var partitions []search.Partition
	scope := c.Scope
	if scope == review.ScopeNone {
		scope = review.ScopeRepo
	}
	for _, class := range classes {
		if c.Private() {
			partitions = append(partitions, class.of("p", int64(c.Author)))
			continue
		}
		partitions = append(partitions, class.of("o", 0), class.of("t", int64(c.Team)))
		for _, r := range d.Repos {
			if c.PlacedIn(scope, r) {
				partitions = append(partitions, class.of("r", int64(r.ID)), class.of("t", int64(r.Team)))
				for _, part := range r.Parts {
					partitions = append(partitions, class.of("t", int64(part.Team)))
				}
			}
		}
	}
	slices.Sort(partitions)
	return slices.Compact(partitions)
}

// ReadBy lists every partition that can hold a claim which the person may
// see on a page. MayRead still decides each claim.
func ReadBy(d *review.Directory, p *review.Person, classes ...Class) []search.Partition {
	var partitions []search.Partition
	for _, class := range classes {
		partitions = append(partitions, class.of("p", int64(p.ID)), class.of("o", 0))
		if p.Admin {
			partitions = append(partitions, class.of("t", 0))
		}
		for _, t := range d.Teams {
			if p.Admin || p.In(t.ID) {
				partitions = append(partitions, class.of("t", int64(t.ID)))
			}
		}
		for _, r := range d.Repos {
			if p.Admin || r.ReadBy(p) {
				partitions = append(partitions, class.of("r", int64(r.ID)))
			}
		}
	}
	slices.Sort(partitions)
	return partitions
}

// PinnedTag marks the claims that are pushed when a session starts.
const PinnedTag = "!"

// AuthorTag marks a person's claims in the index.
func AuthorTag(id review.PersonID) string { return "p" + strconv.FormatInt(int64(id), 36) }

// AgentTag marks an agent's claims in the index.
func AgentTag(agent string) string { return "a" + strings.ToLower(agent) }

// TopicTag marks a topic's claims in the index.
func TopicTag(topic string) string { return "t" + strings.ToLower(topic) }

// Lesson is the claim as a failure looks for it.
func Lesson(c *review.Claim) failure.Lesson {
	l := failure.Lesson{
		ID: string(c.ID), Prose: append([]string{c.Text, c.Why, c.Subject, c.Property, c.Value}, c.Topics...),
		Phrases: slices.Concat(c.FoundBy(), c.ErrorLines()),
	}
	for _, e := range c.Evidence {
		l.Commands = append(l.Commands, e.Command)
	}
	return l
}

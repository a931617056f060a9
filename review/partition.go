package review

import (
	"slices"
	"strconv"
	"strings"

	"hearsay/review/search"
)

// StateClass sorts the index's partitions by what their claims may be used for, so that
// claims a session cannot be given neither crowd its results nor skew them.
type StateClass string

// The classes of the index.
const (
	// ClassLive holds live claims by granted audience.
	ClassLive StateClass = "l"
	// ClassSought holds live claims by the audience that they ask for.
	ClassSought StateClass = "s"
	// ClassRefuted holds rejected and revoked claims by former audience.
	ClassRefuted StateClass = "r"
	// ClassEnded holds what only matching and the library need.
	ClassEnded StateClass = "e"
	// ClassPathRules holds approved rules with paths a second time, so that finding
	// those for a file does not go through every claim.
	ClassPathRules StateClass = "f"
	// ClassGuards does the same for claims whose guards act.
	ClassGuards StateClass = "g"
)

// StateClasses lists the classes that between them hold every claim.
var StateClasses = []StateClass{ClassLive, ClassSought, ClassRefuted, ClassEnded}

func (r StateClass) partition(kind string, id int64) search.Partition {
	return search.Partition(string(r) + kind + strconv.FormatInt(id, 36))
}

// Doc is the claim as the index holds it.
func (c *Claim) Doc() search.Doc {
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
	granted, sought := ClassEnded, ClassEnded
	switch {
	case c.Erased:
		return search.Doc{ID: doc.ID}
	case c.State.Live():
		granted, sought = ClassLive, ClassSought
	case c.State.Refuted():
		granted = ClassRefuted
	}
	doc.Partitions = c.partitions(granted, c.Scope)
	if c.State == Approved && c.PathRule() {
		doc.Partitions = append(doc.Partitions, c.partitions(ClassPathRules, c.Scope)...)
	}
	if c.Guarding() {
		doc.Partitions = append(doc.Partitions, c.partitions(ClassGuards, c.Scope)...)
	}
	if c.MatchScope() != c.Scope {
		for _, partition := range c.partitions(sought, c.MatchScope()) {
			doc.Partitions = with(doc.Partitions, partition)
		}
	}
	return doc
}

func (c *Claim) partitions(class StateClass, scope Scope) []search.Partition {
	switch {
	case !scope.Shared():
		return []search.Partition{class.partition("p", int64(c.Author))}
	case scope == ScopeOrg:
		return []search.Partition{class.partition("o", 0)}
	}
	var partitions []search.Partition
	if scope == ScopeTeam || c.Repo == 0 {
		partitions = append(partitions, class.partition("t", int64(c.Team)))
	}
	for _, repo := range with(c.Repos, c.Repo) {
		if repo != 0 {
			partitions = append(partitions, class.partition("r", int64(repo)))
		}
	}
	if c.Outsider {
		partitions = append(partitions, class.partition("p", int64(c.Author)))
	}
	return partitions
}

// PartitionsOf lists the partitions of the audiences that a person belongs to while
// working in a repository.
func (d *Directory) PartitionsOf(p *Person, repo RepoID, classes ...StateClass) []search.Partition {
	r := d.Repo(repo)
	var partitions []search.Partition
	for _, class := range classes {
		partitions = append(partitions, class.partition("p", int64(p.ID)), class.partition("o", 0))
		if r.ReadBy(p) {
			partitions = append(partitions, class.partition("r", int64(repo)))
		}
		for team := range p.Roles {
			if repo == 0 || r.Of(team) {
				partitions = append(partitions, class.partition("t", int64(team)))
			}
		}
	}
	slices.Sort(partitions)
	return partitions
}

// SharedPartitions lists the partitions of the live claims that the repository's members are given there.
func (r *Repo) SharedPartitions() []search.Partition {
	partitions := []search.Partition{ClassLive.partition("o", 0), ClassLive.partition("r", int64(r.ID)), ClassLive.partition("t", int64(r.Team))}
	for _, part := range r.Parts {
		partitions = with(partitions, ClassLive.partition("t", int64(part.Team)))
	}
	return partitions
}

// PartitionsAround lists the partitions on which a claim that overlaps c can stand.
func (d *Directory) PartitionsAround(c *Claim, classes ...StateClass) []search.Partition {
	var partitions []search.Partition
	scope := c.Scope
	if scope == ScopeNone {
		scope = ScopeRepo
	}
	for _, class := range classes {
		if c.Private() {
			partitions = append(partitions, class.partition("p", int64(c.Author)))
			continue
		}
		partitions = append(partitions, class.partition("o", 0), class.partition("t", int64(c.Team)))
		for _, r := range d.Repos {
			if c.placedIn(scope, r) {
				partitions = append(partitions, class.partition("r", int64(r.ID)), class.partition("t", int64(r.Team)))
				for _, part := range r.Parts {
					partitions = append(partitions, class.partition("t", int64(part.Team)))
				}
			}
		}
	}
	slices.Sort(partitions)
	return slices.Compact(partitions)
}

// PartitionsReadBy lists every partition that can hold a claim which the person may
// see on a page. MayRead still decides each claim.
func (d *Directory) PartitionsReadBy(p *Person, classes ...StateClass) []search.Partition {
	var partitions []search.Partition
	for _, class := range classes {
		partitions = append(partitions, class.partition("p", int64(p.ID)), class.partition("o", 0))
		if p.Admin {
			partitions = append(partitions, class.partition("t", 0))
		}
		for _, t := range d.Teams {
			if p.Admin || p.In(t.ID) {
				partitions = append(partitions, class.partition("t", int64(t.ID)))
			}
		}
		for _, r := range d.Repos {
			if p.Admin || r.ReadBy(p) {
				partitions = append(partitions, class.partition("r", int64(r.ID)))
			}
		}
	}
	slices.Sort(partitions)
	return partitions
}

// PinnedTag marks the claims that are pushed when a session starts.
const PinnedTag = "!"

// AuthorTag marks a person's claims in the index.
func AuthorTag(id PersonID) string { return "p" + strconv.FormatInt(int64(id), 36) }

// AgentTag marks an agent's claims in the index.
func AgentTag(agent string) string { return "a" + strings.ToLower(agent) }

// TopicTag marks a topic's claims in the index.
func TopicTag(topic string) string { return "t" + strings.ToLower(topic) }

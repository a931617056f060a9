package review

import (
	"slices"
	"strconv"
	"strings"

	"hearsay/review/search"
)

// Rack sorts the index's shelves by what their claims may be used for, so that
// claims a session cannot be given neither crowd its results nor skew them.
type Rack string

// The racks of the index.
const (
	// RackLive holds live claims by granted audience.
	RackLive Rack = "l"
	// RackSought holds live claims by the audience that they ask for.
	RackSought Rack = "s"
	// RackRefuted holds rejected and revoked claims by former audience.
	RackRefuted Rack = "r"
	// RackEnded holds what only matching and the library need.
	RackEnded Rack = "e"
	// RackPathRules holds approved rules with paths a second time, so that finding
	// those for a file does not go through every claim.
	RackPathRules Rack = "f"
)

// Racks lists the racks that between them hold every claim.
var Racks = []Rack{RackLive, RackSought, RackRefuted, RackEnded}

func (r Rack) shelf(kind string, id int64) search.Shelf {
	return search.Shelf(string(r) + kind + strconv.FormatInt(id, 36))
}

// Doc is the claim as the index holds it.
func (c *Claim) Doc() search.Doc {
	doc := search.Doc{
		ID: string(c.ID), Text: c.Text, Why: c.Why, Subject: c.Subject, Property: c.Property, Value: c.Value,
		Topics: c.Topics, Paths: c.Paths, Tags: []string{AuthorTag(c.Author), AgentTag(c.Agent)},
	}
	for _, topic := range c.Topics {
		doc.Tags = append(doc.Tags, TopicTag(topic))
	}
	if c.PushedAtStart() {
		doc.Tags = append(doc.Tags, PinnedTag)
	}
	granted, sought := RackEnded, RackEnded
	switch {
	case c.Erased:
		return search.Doc{ID: doc.ID}
	case c.State.Live():
		granted, sought = RackLive, RackSought
	case c.State.Refuted():
		granted = RackRefuted
	}
	doc.Shelves = c.shelves(granted, c.Scope)
	if c.State == Approved && c.PathRule() {
		doc.Shelves = append(doc.Shelves, c.shelves(RackPathRules, c.Scope)...)
	}
	if c.Prospect() != c.Scope {
		for _, shelf := range c.shelves(sought, c.Prospect()) {
			doc.Shelves = with(doc.Shelves, shelf)
		}
	}
	return doc
}

func (c *Claim) shelves(rack Rack, scope Scope) []search.Shelf {
	switch {
	case !scope.Shared():
		return []search.Shelf{rack.shelf("p", int64(c.Author))}
	case scope == ScopeOrg:
		return []search.Shelf{rack.shelf("o", 0)}
	}
	var shelves []search.Shelf
	if scope == ScopeTeam || c.Repo == 0 {
		shelves = append(shelves, rack.shelf("t", int64(c.Team)))
	}
	for _, repo := range with(c.Repos, c.Repo) {
		if repo != 0 {
			shelves = append(shelves, rack.shelf("r", int64(repo)))
		}
	}
	if c.Outsider {
		shelves = append(shelves, rack.shelf("p", int64(c.Author)))
	}
	return shelves
}

// ShelvesOf lists the shelves of the audiences that a person belongs to while
// working in a repository.
func (d *Directory) ShelvesOf(p *Person, repo RepoID, racks ...Rack) []search.Shelf {
	r := d.Repo(repo)
	var shelves []search.Shelf
	for _, rack := range racks {
		shelves = append(shelves, rack.shelf("p", int64(p.ID)), rack.shelf("o", 0))
		if r.ReadBy(p) {
			shelves = append(shelves, rack.shelf("r", int64(repo)))
		}
		for team := range p.Roles {
			if repo == 0 || r.Of(team) {
				shelves = append(shelves, rack.shelf("t", int64(team)))
			}
		}
	}
	slices.Sort(shelves)
	return shelves
}

// ShelvesAround lists the shelves on which a claim that overlaps c can stand.
func (d *Directory) ShelvesAround(c *Claim, racks ...Rack) []search.Shelf {
	var shelves []search.Shelf
	scope := c.Scope
	if scope == ScopeNone {
		scope = ScopeRepo
	}
	for _, rack := range racks {
		if c.Private() {
			shelves = append(shelves, rack.shelf("p", int64(c.Author)))
			continue
		}
		shelves = append(shelves, rack.shelf("o", 0), rack.shelf("t", int64(c.Team)))
		for _, r := range d.Repos {
			if c.placedIn(scope, r) {
				shelves = append(shelves, rack.shelf("r", int64(r.ID)), rack.shelf("t", int64(r.Team)))
				for _, part := range r.Parts {
					shelves = append(shelves, rack.shelf("t", int64(part.Team)))
				}
			}
		}
	}
	slices.Sort(shelves)
	return slices.Compact(shelves)
}

// ShelvesReadBy lists every shelf that can hold a claim which the person may
// see on a page. MayRead still decides each claim.
func (d *Directory) ShelvesReadBy(p *Person, racks ...Rack) []search.Shelf {
	var shelves []search.Shelf
	for _, rack := range racks {
		shelves = append(shelves, rack.shelf("p", int64(p.ID)), rack.shelf("o", 0))
		if p.Admin {
			shelves = append(shelves, rack.shelf("t", 0))
		}
		for _, t := range d.Teams {
			if p.Admin || p.In(t.ID) {
				shelves = append(shelves, rack.shelf("t", int64(t.ID)))
			}
		}
		for _, r := range d.Repos {
			if p.Admin || r.ReadBy(p) {
				shelves = append(shelves, rack.shelf("r", int64(r.ID)))
			}
		}
	}
	slices.Sort(shelves)
	return shelves
}

// PinnedTag marks the claims that are pushed when a session starts.
const PinnedTag = "!"

// AuthorTag marks a person's claims in the index.
func AuthorTag(id PersonID) string { return "p" + strconv.FormatInt(int64(id), 36) }

// AgentTag marks an agent's claims in the index.
func AgentTag(agent string) string { return "a" + strings.ToLower(agent) }

// TopicTag marks a topic's claims in the index.
func TopicTag(topic string) string { return "t" + strings.ToLower(topic) }

// Package views draws the pages. Each page is a struct that embeds a Frame and
// has a Page method; the shared pieces are in layout, parts and form.
package views

import (
	"net/url"
	"path"
	"strings"
	"time"

	"hearsay/review"
)

// Frame is what every page knows: who is looking, when, and from where.
type Frame struct {
	// Viewer and Dir are nil on a page that needs no sign-in.
	Viewer *review.Person
	Dir    *review.Directory
	Now    time.Time
	// URL is the page's own path and query, and Base the server's public address.
	URL, Base string
	// Assets is the path under which this build's static files are served.
	Assets string
	// Nav and SettingsNav list the sections that the viewer can open.
	Nav, SettingsNav []Tab
	// Form is the form that was just submitted, when it comes back.
	Form Form
	// Done reports what the viewer has just done.
	Done *Toast
}

// Tab is one link of a navigation bar.
type Tab struct {
	Label, URL string
	// Count is shown beside the label unless it is empty.
	Count   string
	Current bool
}

// Toast confirms an action.
type Toast struct {
	Message string
	// Neutral marks a message that is no success.
	Neutral bool
	// Claim is the claim that was decided, if one was and the viewer may read it.
	Claim *review.Claim
	// Undo names the decision, if it can still be undone.
	Undo string
	// Back is the page to return to after an undo.
	Back string
	// Trace offers the claim's trace.
	Trace bool
}

// Tone is the colour of a badge or callout. Its words always say the same.
type Tone string

// The tones.
const (
	Neutral Tone = ""
	Accent  Tone = "accent"
	Good    Tone = "good"
	Warn    Tone = "warn"
	Bad     Tone = "bad"
)

// Param returns a parameter of the page's URL.
func (f Frame) Param(name string) string { return f.query().Get(name) }

func (f Frame) query() url.Values {
	_, raw, _ := strings.Cut(f.URL, "?")
	query, _ := url.ParseQuery(raw) // What cannot be read is dropped.
	return query
}

// QueryForm is the page's URL as a form, so that filters show what is in force.
func (f Frame) QueryForm(name string) Form { return Form{Name: name, Values: f.query()} }

// NameOf is what pages call a person.
func (f Frame) NameOf(person review.PersonID) string { return f.Dir.Person(person).Label() }

// RepoName leaves out the host, which rarely tells two repositories apart.
func (f Frame) RepoName(repo review.RepoID) string {
	key := f.Dir.Repo(repo).Key
	if _, rest, ok := strings.Cut(key, "/"); ok {
		return rest
	}
	return key
}

// place says where a claim applies at its granted scope, in a word or two.
func (f Frame) place(c *review.Claim, scope review.Scope) string {
	switch scope {
	case review.ScopePrivate:
		return "private"
	case review.ScopeNone:
		return "author only"
	case review.ScopeTeam:
		return "team " + f.Dir.Team(c.Team).Slug
	case review.ScopeOrg:
		return "organisation"
	}
	if c.Repo == 0 || len(c.Repos) > 0 {
		return Count(len(f.Dir.ReposAt(c, scope)), "repository")
	}
	return path.Base(f.Dir.Repo(c.Repo).Key)
}

// ClaimURL is the path of a claim's page.
func ClaimURL(claim review.ClaimID) string { return "/claims/" + url.PathEscape(string(claim)) }

// ConflictURL is the path of a conflict's page.
func ConflictURL(conflict review.ConflictID) string {
	return "/conflicts/" + url.PathEscape(string(conflict))
}

// SessionURL is the path of a session's page.
func SessionURL(session review.SessionID) string { return "/sessions/" + ID(session) }

func subjectURL(subject string) string { return Link("/subjects", "name", subject) }

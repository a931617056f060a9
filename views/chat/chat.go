// Package chat words what a team's channel is told, in each format of webhook.
package chat

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
)

// message is also the body of the JSON format.
type message struct {
	ID     string    `json:"id"`
	Team   string    `json:"team"`
	SentAt time.Time `json:"sent_at"`
	Events []event   `json:"events"`
	More   int       `json:"more,omitempty"`
	// moreURL shows the events that were left out.
	moreURL string
}

type event struct {
	Kind readmodel.ChatKind `json:"kind"`
	// Title holds no text of a user's.
	Title      string `json:"title"`
	URL        string `json:"url"`
	Repo       string `json:"repo,omitempty"`
	Sessions   int    `json:"sessions,omitempty"`
	Claim      *claim `json:"claim,omitempty"`
	Rival      *claim `json:"rival,omitempty"`
	Correction *claim `json:"correction,omitempty"`
	Reason     string `json:"reason,omitempty"`
}

type claim struct {
	ID   review.ClaimID `json:"id"`
	Text string         `json:"text"`
}

// Body returns the JSON to post. base starts every link.
func Body(c *readmodel.ChatContent, base string) ([]byte, error) {
	m := message{ID: c.ID, Team: c.Dir.Team(c.To.Team).Slug, SentAt: c.Now, More: c.More, moreURL: base + "/queue"}
	for _, e := range c.Events {
		title, path := describe(e, m.Team)
		m.Events = append(m.Events, event{
			Kind: e.Kind, Title: title, URL: base + path, Repo: c.Dir.Repo(e.Repo).Key, Sessions: e.Sessions,
			Claim: claimOf(e.Claim), Rival: claimOf(e.Rival), Correction: claimOf(e.Correction), Reason: e.Reason,
		})
	}
	var body bytes.Buffer
	out := json.NewEncoder(&body)
	out.SetEscapeHTML(false)
	var err error
	switch c.To.Format {
	case review.FormatSlack:
		err = out.Encode(m.slack())
	case review.FormatTeams:
		err = out.Encode(m.teams())
	default:
		err = out.Encode(m)
	}
	return bytes.TrimSpace(body.Bytes()), err
}

func claimOf(c *review.Claim) *claim {
	if c == nil {
		return nil
	}
	return &claim{c.ID, c.Text}
}

func describe(e readmodel.ChatEvent, team string) (title, path string) {
	sessions := views.Count(e.Sessions, "session")
	switch e.Kind {
	case readmodel.ChatHold:
		return "A claim is held for an owner to decide, after reaching " + sessions, views.ClaimURL(review.ClaimID(e.Subject))
	case readmodel.ChatRevocation:
		verb := "retracted"
		if e.Claim != nil {
			verb = string(e.Claim.State)
		}
		return "A claim was " + verb + " after reaching " + sessions, views.ClaimURL(review.ClaimID(e.Subject)) + "/trace"
	case readmodel.ChatConflict:
		return "Two claims are in conflict", "/conflicts/" + e.Subject
	case readmodel.ChatFlood:
		return "One token has opened a flood of conflicts; its further contradictions wait for an owner", views.Link("/queue", "item", e.Subject)
	case readmodel.ChatDeadEnd:
		return "A new dead end: " + sessions + " hit the same error", "/dead-ends/" + e.Subject
	case readmodel.ChatDigest:
		return "The weekly digest of " + team + totals(e.Digest), views.Link("/digest", "team", team)
	default:
		return "This is a test: the channel hears from Hearsay about " + team, "/settings/chat"
	}
}

func totals(d *readmodel.Digest) string {
	var parts []string
	add := func(n int, noun, rest string) {
		if n > 0 {
			parts = append(parts, views.Count(n, noun)+rest)
		}
	}
	add(d.NeedsOwner, "decision", " waiting")
	add(d.Unreviewed.Total, "unreviewed item", "")
	add(d.Expiring.Total, "claim", " expiring")
	add(d.Misled.Total, "claim", " found wrong after reaching sessions")
	add(d.Helped.Total, "claim", " reported as helpful")
	if len(d.DeadEnds) > 0 {
		parts = append(parts, "dead ends without a lesson")
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}

// quote is a user's text under a label.
type quote struct{ label, text string }

func (e event) quotes() []quote {
	text := func(c *claim) string {
		if c == nil {
			return ""
		}
		return c.Text
	}
	return slices.DeleteFunc([]quote{
		{"Claim", text(e.Claim)}, {"Against", text(e.Rival)}, {"Correction", text(e.Correction)}, {"Reason", e.Reason}, {"In", e.Repo},
	}, func(q quote) bool { return q.text == "" })
}

// shortened lists the first few events, and a link that counts the others.
func (m message) shortened() []event {
	const most = 6
	events := slices.Clone(m.Events[:min(len(m.Events), most)])
	if more := len(m.Events) - len(events) + m.More; more > 0 {
		events = append(events, event{Title: "And " + views.Number(more) + " more", URL: m.moreURL})
	}
	return events
}

package mail

import (
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
)

const (
	reasonChars = 600
	mostCommits = 20
)

func (c composer) holds() Message {
	n := len(c.Holds) + c.More
	m := Message{
		Title:  agree(n, "A claim is held", views.Number(n)+" claims are held"),
		Lead:   "No new session gets a held claim until someone approves, rejects, dismisses or releases it.",
		Action: Link{"Review the held claims", c.base + "/queue?reason=held"},
		Why:    "You get this because you decide for the team.",
	}
	section := Section{More: c.more(c.More, "/queue?reason=held")}
	for _, h := range c.Holds {
		section.Lines = append(section.Lines, c.hold(h))
	}
	if m.Sections = []Section{section}; n == 1 {
		m.Action = Link{"Review the claim", section.Lines[0].URL}
	}
	if c.Kind == readmodel.MailEscalation {
		m.Title = agree(n, "A claim has", views.Number(n)+" claims have") + " been held for over a day"
		m.Why = "You get this as an admin, because the team's owners have not decided."
	}
	m.Subject = "Hearsay: " + strings.ToLower(m.Title)
	return m
}

var tripWords = map[review.Trip]string{
	review.TripHourly: "It reached too many sessions within an hour, without approval.",
	review.TripRepos:  "It reached too many repositories within an hour, without approval.",
	review.TripTotal:  "It reached as many sessions as a claim may without approval.",
}

func (c composer) hold(h readmodel.Hold) Line {
	line := c.line(h.Claim)
	line.Meta = []string{c.repo(h.Repo), reached(h.Reach), "by " + c.name(h.Author)}
	i := slices.IndexFunc(h.Flags, func(f review.Flag) bool { return f.Name == review.Held })
	switch {
	case i < 0 || !h.State.Live():
		line.Tag = "Decided since"
	case h.Flags[i].Trip == review.TripByHand:
		line.Facts = []Fact{{Label: "Held by " + c.name(h.By), Text: views.Flat(h.Reason, reasonChars)}}
	default:
		line.Facts = []Fact{{Label: "Why", Text: tripWords[h.Flags[i].Trip]}}
	}
	return line
}

func (c composer) retractions() Message {
	n := len(c.Changes) + c.More
	m := Message{
		Subject: "Hearsay retraction: " + agree(n, "a claim that your agent had was", views.Number(n)+" claims that your agents had were") + " wrong",
		Title:   agree(n, "A claim that your agent had was retracted", views.Number(n)+" claims that your agents had were retracted"),
		Lead:    "Check the work of the sessions below. That a session had a claim does not mean that it acted on it.",
		Action:  Link{"See your sessions", c.base + "/me"},
		Why:     "You get this because your sessions, or those of a service account that you sponsor, had the claim. Retractions cannot be switched off.",
	}
	section := Section{More: c.more(c.More, "/me")}
	for _, r := range c.Changes {
		line := c.change(r)
		// The correction comes first, so that the error is not what sticks.
		line.Tag, line.Tone = "Wrong", views.Bad
		if r.Correction != nil {
			wrong := Fact{Label: "Was believed", Text: line.Text}
			line.Tag, line.Tone, line.Text = "Correction", views.Good, views.FlatProse(r.Correction.Text, reasonChars)
			line.Facts = slices.Insert(line.Facts, 0, wrong)
			line.Facts[0].Claim, line.Claim = line.Claim, r.Correction.ID
		}
		if r.Claim != nil && !r.Claim.State.Refuted() {
			line.Tag, line.Tone = "Reinstated since", views.Neutral
		}
		section.Lines = append(section.Lines, line)
	}
	m.Sections = []Section{section}
	return m
}

func (c composer) reinstatements() Message {
	n := len(c.Changes) + c.More
	m := Message{
		Title: agree(n, "A retracted claim was reinstated", views.Number(n)+" retracted claims were reinstated"),
		Lead:  "The retraction was the mistake. If you changed work because of it, look at that again.",
		Why:   "You get this because you were sent the retraction.",
	}
	section := Section{More: c.more(c.More, "/me")}
	for _, r := range c.Changes {
		line := c.change(r)
		line.Tag, line.Tone = c.reinstated(r.Claim)
		section.Lines = append(section.Lines, line)
	}
	m.Subject, m.Sections = "Hearsay: "+strings.ToLower(m.Title), []Section{section}
	return m
}

// reinstated says where a claim stands by the time that the mail is written.
func (c composer) reinstated(claim *review.Claim) (string, views.Tone) {
	if claim == nil {
		return "Reinstated", views.Neutral
	}
	switch state := c.Dir.StateAt(claim, c.Now); {
	case state.Refuted():
		return "Retracted again since", views.Bad
	case state == review.Superseded:
		return "Reinstated, but replaced", views.Neutral
	case !state.Live():
		return "Reinstated, but expired", views.Neutral
	case claim.Has(review.Disputed):
		return "Reinstated, but disputed", views.Warn
	case claim.Has(review.Held):
		return "Reinstated, but held", views.Warn
	}
	return "Stands again", views.Good
}

func (c composer) change(r readmodel.Retraction) Line {
	line := Line{Text: "A claim that you may no longer read", URL: c.base + "/me"}
	if r.Claim != nil {
		line = c.line(r.Claim)
	}
	line.Meta = []string{"decided by " + c.name(r.By), r.At.Format("Mon 2 Jan 2006, 15:04 UTC")}
	if r.Reason != "" {
		line.Facts = []Fact{{Label: "Reason", Text: views.Flat(r.Reason, reasonChars)}}
	}
	for _, s := range r.Sessions {
		line.Facts = append(line.Facts, Fact{Label: "Session", Text: c.session(s)})
	}
	if r.MoreSessions > 0 {
		line.Facts = append(line.Facts, Fact{Label: "And", Text: views.Count(r.MoreSessions, "more session") + ", listed in the claim's trace"})
	}
	return line
}

func (c composer) session(s readmodel.Exposed) string {
	words := views.Flat(s.Who.Key, 80) + " (" + views.Flat(s.Who.Agent, 40)
	if s.Who.Person != c.To.ID {
		words += ", as " + c.name(s.Who.Person)
	}
	words += ") in " + c.repo(s.Who.Repo)
	if s.Who.Branch != "" {
		words += " on " + views.Flat(s.Who.Branch, 100)
	}
	switch n := len(s.Commits); {
	case n == 0:
		return words + "; no commits"
	case n > mostCommits:
		return words + "; commits " + strings.Join(s.Commits[:mostCommits], ", ") + " and " + views.Number(n-mostCommits) + " more"
	default:
		return words + agree(n, "; commit ", "; commits ") + strings.Join(s.Commits, ", ")
	}
}

func (c composer) commonRules() Message {
	section := Section{More: c.more(c.More, "/me#private")}
	for _, rule := range c.Rules {
		section.Lines = append(section.Lines, c.line(rule))
	}
	title := "Colleagues keep the same private " + agree(len(c.Rules), "rule", "rules") + " as you"
	return Message{
		Subject: "Hearsay: " + strings.ToLower(title), Title: title, Sections: []Section{section},
		Lead:   "At least two others wrote the same for themselves. Propose it to the team? It stays private unless you do, and nobody is told who holds it.",
		Action: Link{"Propose it, or keep it private", c.base + "/me#private"},
		Why:    "You get this because you chose to have your private rules compared. You can turn that off on your page.",
	}
}

func (c composer) signIn() Message {
	return Message{
		Subject: "Your link to sign in to Hearsay", Title: "Sign in to Hearsay",
		Lead:   "This link works once, for " + views.Span(readmodel.MailedLinkLife) + ". Do not forward it: whoever opens it is signed in as you.",
		Action: Link{"Sign in", c.base + views.Link("/signin/"+c.Secret, "next", c.Detail)},
		Why:    "Someone typed your address on the sign-in page. If that was not you, ignore this mail.",
	}
}

func (c composer) test() Message {
	return Message{
		Subject: "Hearsay: test mail", Title: "Mail from Hearsay reaches you",
		Lead:   "If the link below opens your server, the links in digests and retractions will too.",
		Action: Link{"Open the mail settings", c.base + "/settings/mail"},
		Why:    "You asked for this test in Settings.",
	}
}

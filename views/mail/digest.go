package mail

import (
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
)

func (c composer) digest() Message {
	d, slug := c.Digest, c.Digest.Team.Slug
	queue := views.Link("/queue", "team", slug)
	m := Message{
		Why:    "You get this every " + strings.ToUpper(d.Team.Policy.DigestDay[:1]) + d.Team.Policy.DigestDay[1:] + " for the team " + slug + ".",
		Footer: []Link{{"Read it in Hearsay", c.base + views.Link("/digest", "team", slug)}},
	}
	if c.Secret != "" {
		m.Unsubscribe = c.base + "/unsubscribe/" + c.Secret
		m.Footer = append(m.Footer, Link{"Unsubscribe", m.Unsubscribe})
	}
	c.headline(&m, queue)
	m.Subject = "Hearsay digest for " + slug + ": " + strings.ToLower(m.Title[:1]) + m.Title[1:]
	for _, part := range []struct {
		title, about, rest string
		list               readmodel.Shortlist
		word               func(*Line, readmodel.DigestLine)
	}{
		{"Waiting for you", "Most urgent first.", queue, d.Waiting, c.waiting},
		{"Open conflicts", "Two claims disagree, and nobody has said which is right.", views.Link(queue, "reason", "conflict"), d.Conflicts, c.conflict},
		{"Unreviewed", "Agents are given these, and nobody has checked them. Most delivered first.", views.Link(queue, "tab", "unreviewed"), d.Unreviewed, c.unreviewed},
		{"Expiring within a week", "Extend what is still true. The rest needs nothing.", views.Link("/claims", "team", slug), d.Expiring, c.expiring},
		{"Pinned, but left out", "Sessions start without these, for lack of room. Unpin or shorten some.", queue, d.LeftOut, c.leftOut},
		{"Misled this week", "The sessions that had these are told.", views.Link("/insights/reach", "team", slug), d.Misled, c.misled},
		{"Helped this week", "As the sessions themselves reported.", views.Link("/insights/funnel", "team", slug), d.Helped, c.helped},
	} {
		section := Section{Title: part.title + " (" + views.Number(part.list.Total) + ")", About: part.about, More: c.more(part.list.Total-len(part.list.Lines), part.rest)}
		for _, entry := range part.list.Lines {
			line := c.line(entry.Claim)
			part.word(&line, entry)
			section.Lines = append(section.Lines, line)
		}
		if len(section.Lines) > 0 {
			m.Sections = append(m.Sections, section)
		}
	}
	if len(d.DeadEnds) > 0 {
		m.Sections = append(m.Sections, c.deadEnds())
	}
	return m
}

// headline says what to do, so that the rest need not be read.
func (c composer) headline(m *Message, queue string) {
	d := c.Digest
	decides, due := c.To.Governs(d.Team.ID), d.NeedsOwner
	switch {
	case decides && due > 0:
		m.Title = views.Count(due, "decision") + agree(due, " needs you", " need you")
		m.Action = Link{"Open the queue", c.base + queue}
		switch {
		case slices.ContainsFunc(d.Waiting.Lines, func(l readmodel.DigestLine) bool { return l.Has(review.Held) }):
			m.Lead = "Start with what is held: no new session gets it until you decide."
		case d.Conflicts.Total > 0:
			m.Lead = "Start with the conflicts: they stay open until you pick a side."
		default:
			m.Lead = "Nothing is held or in conflict. The queue opens on the most urgent."
		}
	case decides && d.Unreviewed.Total > 0:
		m.Title = views.Count(d.Unreviewed.Total, "item") + agree(d.Unreviewed.Total, " is unreviewed", " are unreviewed")
		m.Lead = "Nothing is blocked on you. A look at the most-delivered does the most good."
		m.Action = Link{"Review them", c.base + views.Link(queue, "tab", "unreviewed")}
	case decides:
		m.Title, m.Lead = "Nothing needs a decision", "This is what became of the team's claims."
	default:
		m.Title, m.Lead = "What the agents shared this week", "The team's owners decide. If you know a claim is wrong, open it and hold it."
	}
}

func reached(sessions int) string {
	if sessions == 0 {
		return "not delivered yet"
	}
	return "reached " + views.Count(sessions, "session")
}

func (c composer) waiting(line *Line, l readmodel.DigestLine) {
	reason, _ := l.Queued()
	line.Tone, line.Tag = views.ReasonLabel(reason, l.Claim)
	line.Meta = []string{c.repo(l.Repo), reached(l.Reach), "waiting " + views.Span(max(0, c.Now.Sub(l.At)))}
	c.companions(line, l)
}

// companions counts the other claims of a line's queue item, and leads whoever
// decides to all of them.
func (c composer) companions(line *Line, l readmodel.DigestLine) {
	if l.Count <= 1 {
		return
	}
	_, item := l.Queued()
	words := views.Count(l.Count-1, "related claim")
	if kind, _ := readmodel.SplitKey(item); kind == review.ItemImport && l.Origin != nil {
		words = views.Count(l.Count-1, "more line") + " of " + views.Flat(l.Origin.Path, 80)
	}
	if line.Meta = append(line.Meta, "with "+words); c.To.Governs(l.Team) {
		line.URL = c.base + views.Link("/queue", "item", item)
	}
}

func (c composer) conflict(line *Line, l readmodel.DigestLine) {
	line.URL = c.base + views.ConflictURL(l.Conflict)
	line.Meta = []string{c.repo(l.Repo), "open for " + views.Span(max(0, c.Now.Sub(l.At)))}
	line.Facts = []Fact{{Label: "Against", Text: "a claim that you may not read"}}
	if l.Rival != nil {
		line.Facts[0].Text, line.Facts[0].Claim = views.FlatProse(l.Rival.Text, claimChars), l.Rival.ID
	}
}

func (c composer) unreviewed(line *Line, l readmodel.DigestLine) {
	line.Meta = []string{c.repo(l.Repo), reached(l.Reach), "by " + c.name(l.Author)}
	if l.Independent > 0 {
		line.Meta = append(line.Meta, views.Count(l.Independent, "independent confirmation"))
	}
	c.companions(line, l)
}

func (c composer) expiring(line *Line, l readmodel.DigestLine) {
	when := "expires " + l.At.In(c.Digest.Team.Policy.Zone()).Format("Mon 2 Jan")
	if !l.At.After(c.Now) {
		when = "expires tonight"
	}
	line.Meta = []string{when, string(l.State), reached(l.Reach)}
	if l.RevalidateAfter != "" {
		line.Facts = []Fact{{Label: "Check again after", Text: views.Flat(l.RevalidateAfter, claimChars)}}
	}
}

func (c composer) misled(line *Line, l readmodel.DigestLine) {
	line.URL += "/trace"
	line.Meta = []string{reached(l.Reach), string(l.State) + " after " + views.Span(max(0, l.At.Sub(l.CreatedAt)))}
}

func (c composer) helped(line *Line, l readmodel.DigestLine) {
	line.Meta = []string{"helped " + views.Count(l.Count, "session"), "by " + c.name(l.Author)}
}

func (c composer) leftOut(line *Line, l readmodel.DigestLine) {
	line.Meta = []string{c.repo(l.Repo), "owned by " + c.name(l.Owner)}
}

package mail

import (
	"strings"

	"hearsay/views"
)

// deadEnds lists the costliest errors that no claim answers.
func (c composer) deadEnds() Section {
	section := Section{
		Title: "Dead ends without a lesson", About: "Several people's agents hit these this week. Write the lesson, and the next one gets it.",
		More: Link{"All dead ends", c.base + views.Link("/dead-ends", "team", c.Digest.Team.Slug)},
	}
	for _, d := range c.Digest.DeadEnds {
		section.Lines = append(section.Lines, Line{
			Text: views.Flat(strings.ReplaceAll(d.Lines, "\n", " · "), claimChars), URL: c.base + views.DeadEndURL(d.ID),
			Meta: []string{c.repo(d.Repo), views.Count(d.Sessions, "session"), views.Count(d.People, "person")},
		})
	}
	return section
}

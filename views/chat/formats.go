package chat

import (
	"regexp"
	"strings"

	"hearsay/review"
	"hearsay/views"
)

// A quotation's limits keep a whole message within what Teams takes.
const (
	quoteChars = 200
	quoteBytes = 600
)

// inert puts a user's text on one line, with a zero-width space inside whatever a
// chat service would make a mention or a link of. They have no escape for that.
func inert(text string) string {
	const gap = "\u200b"
	text = review.ClipBytes(views.Flat(text, quoteChars), quoteBytes)
	text = strings.NewReplacer("@", "@"+gap, "://", ":"+gap+"//", "](", "]"+gap+"(", "<", "<"+gap).Replace(text)
	return regexp.MustCompile(`\.(\pL\pL)`).ReplaceAllString(text, "."+gap+"$1")
}

type slackMessage struct {
	Text string `json:"text"`
}

// slack is also what Mattermost reads. Users' text goes in code spans, where neither applies its markup.
func (m message) slack() slackMessage {
	escape := strings.NewReplacer("&", "&amp;", "<\u200b", "&lt;", ">", "&gt;", "`", "'")
	var events []string
	for _, e := range m.shortened() {
		lines := []string{"<" + e.URL + "|" + e.Title + ">"}
		for _, q := range e.quotes() {
			lines = append(lines, q.label+": `"+escape.Replace(inert(q.text))+"`")
		}
		events = append(events, strings.Join(lines, "\n"))
	}
	return slackMessage{strings.Join(events, "\n\n")}
}

type teamsMessage struct {
	Type        string            `json:"type"`
	Attachments []teamsAttachment `json:"attachments"`
}

type teamsAttachment struct {
	ContentType string      `json:"contentType"`
	Content     cardElement `json:"content"`
}

// cardElement is an Adaptive Card, or a part of one.
type cardElement struct {
	Type    string        `json:"type"`
	Version string        `json:"version,omitempty"`
	Body    []cardElement `json:"body,omitempty"`
	Inlines []cardElement `json:"inlines,omitempty"`
	Text    string        `json:"text,omitempty"`
	Weight  string        `json:"weight,omitempty"`
	Spacing string        `json:"spacing,omitempty"`
	Subtle  bool          `json:"isSubtle,omitempty"`
	Wrap    bool          `json:"wrap,omitempty"`
}

// teams puts users' text in runs, which unlike text blocks are not read as Markdown.
func (m message) teams() teamsMessage {
	card := cardElement{Type: "AdaptiveCard", Version: "1.2"}
	for _, e := range m.shortened() {
		card.Body = append(card.Body, cardElement{Type: "TextBlock", Text: "[" + e.Title + "](" + e.URL + ")", Weight: "bolder", Spacing: "medium", Wrap: true})
		for _, q := range e.quotes() {
			card.Body = append(card.Body, cardElement{Type: "RichTextBlock", Spacing: "small", Inlines: []cardElement{
				{Type: "TextRun", Text: q.label + ": ", Subtle: true}, {Type: "TextRun", Text: inert(q.text)},
			}})
		}
	}
	return teamsMessage{Type: "message", Attachments: []teamsAttachment{{"application/vnd.microsoft.card.adaptive", card}}}
}

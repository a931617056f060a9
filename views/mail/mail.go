// Package mail words Hearsay's mail. Each kind becomes one Message, which is
// drawn as text, as HTML and, for the digest, as a page, so that they agree.
package mail

import (
	"path"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
)

const claimChars = 220

// Message is a mail before it is drawn. No part of it has a line break, and its
// subject holds nothing that an agent wrote.
type Message struct {
	Subject string
	// Sender stands above the title.
	Sender      string
	Title, Lead string
	// Action is the one thing to do, if there is one.
	Action   Link
	Sections []Section
	// Why says why the reader gets this mail.
	Why    string
	Footer []Link
	// Unsubscribe is the one-click address of a mail that can be switched off.
	Unsubscribe string
}

// Link is a label with its address.
type Link struct{ Label, URL string }

// Section is a titled list.
type Section struct {
	Title, About string
	Lines        []Line
	// More leads to what the list leaves out.
	More Link
}

// Line is one claim, with what there is to say about it.
type Line struct {
	Claim review.ClaimID
	// Tag says in a word or two why it is listed.
	Tag  string
	Tone views.Tone
	Text string
	URL  string
	// Meta is a row of short facts, and Facts are labelled ones.
	Meta  []string
	Facts []Fact
}

// Fact is a labelled line under a claim. Claim is set if it quotes another.
type Fact struct {
	Label, Text string
	Claim       review.ClaimID
}

// Claims lists the claims whose words the message shows.
func (m *Message) Claims() (ids []string) {
	add := func(id review.ClaimID) {
		if id != "" {
			ids = append(ids, string(id))
		}
	}
	for _, section := range m.Sections {
		for _, line := range section.Lines {
			add(line.Claim)
			for _, fact := range line.Facts {
				add(fact.Claim)
			}
		}
	}
	return ids
}

// composer words one mail. Its links start with base.
type composer struct {
	*readmodel.MailContent
	base string
}

// Compose words a mail, with links that start with base.
func Compose(l *readmodel.MailContent, base string) Message {
	m := composer{l, base}.message()
	if m.Sender = "Hearsay"; l.Digest != nil {
		m.Sender += " · weekly digest for " + l.Digest.Team.Slug
	}
	return m
}

func (c composer) message() Message {
	switch c.Kind {
	case readmodel.MailDigest:
		return c.digest()
	case readmodel.MailHold, readmodel.MailEscalation:
		return c.holds()
	case readmodel.MailRetraction:
		return c.retractions()
	case readmodel.MailReinstatement:
		return c.reinstatements()
	case readmodel.MailCommonRule:
		return c.commonRules()
	case readmodel.MailSignIn:
		return c.signIn()
	default:
		return c.test()
	}
}

func (c composer) line(claim *review.Claim) Line {
	return Line{Claim: claim.ID, Text: views.FlatProse(claim.Text, claimChars), URL: c.base + views.ClaimURL(claim.ID)}
}

func (c composer) name(person review.PersonID) string {
	return views.Flat(c.Dir.Person(person).Label(), 60)
}

func (c composer) repo(id review.RepoID) string {
	if id == 0 {
		return "no repository"
	}
	return views.Flat(path.Base(c.Dir.Repo(id).Key), 60)
}

func (c composer) more(n int, page string) Link {
	if n <= 0 {
		return Link{}
	}
	return Link{"And " + views.Number(n) + " more", c.base + page}
}

// agree picks the words that go with a count.
func agree(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

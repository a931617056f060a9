package main

import (
	"errors"
	"math/rand/v2"
	"slices"

	"hearsay/review"
	"hearsay/web/wire"
)

// A lesson is one thing that agents learn, in the wordings that it meets. One
// without an ID holds only a prompt or a failure that should bring nothing.
type lesson struct {
	ID, Repo string
	// Again is First as someone else found it, Changed contradicts First, and
	// Sibling is near it and also true.
	First, Again, Changed, Sibling wire.ClaimBody
	// Failure and Prompt should each bring First.
	Failure *failedCommand
	Prompt  string
}

type failedCommand struct{ Command, Output string }

func (l lesson) unrelated() bool { return l.ID == "" }

func (l lesson) check() error {
	switch {
	case l.Repo == "":
		return errors.New(`a lesson needs "repo"`)
	case l.unrelated() && l.Prompt == "" && l.Failure == nil:
		return errors.New(`a row without "id" needs "prompt" or "failure"`)
	case !l.unrelated() && slices.Contains([]string{l.First.Text, l.Again.Text, l.Changed.Text, l.Sibling.Text}, ""):
		return errors.New(`a lesson needs "first", "again", "changed" and "sibling", each with "text"`)
	}
	return nil
}

// lessonRepos names the repositories of the lessons, each once.
func (d *dataset) lessonRepos() []string {
	var repos []string
	for _, l := range d.lessons {
		if !slices.Contains(repos, l.Repo) {
			repos = append(repos, l.Repo)
		}
	}
	return repos
}

// background is up to 100 lines of other projects' instruction files, the same
// in every run. Lessons are measured among them, as a real store holds much else.
func (d *dataset) background() []wire.ClaimBody {
	var bodies []wire.ClaimBody
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(d.claims)) { //nolint:gosec // The sample must repeat.
		if text := d.claims[i].imported(); len(bodies) < 100 && len(text) <= 2000 {
			bodies = append(bodies, wire.ClaimBody{Text: text})
		}
	}
	return bodies
}

// writeBackground fills a repository with the background, as a person who takes no other part.
func (s *server) writeBackground(d *dataset, repo string) error {
	session, err := s.begin(bystander, repo)
	if err != nil {
		return err
	}
	for _, body := range d.background() {
		if _, err := session.write(body); err != nil {
			return err
		}
	}
	return nil
}

// writeLessons gives each repository the background and every first and
// sibling, and returns the claim that each lesson's first became, by lesson id.
func (s *server) writeLessons(d *dataset) (map[string]review.ClaimID, error) {
	for _, repo := range d.lessonRepos() {
		if err := s.writeBackground(d, repo); err != nil {
			return nil, err
		}
	}
	firsts := map[string]review.ClaimID{}
	for _, l := range d.lessons {
		if l.unrelated() {
			continue
		}
		session, err := s.begin(author, l.Repo)
		if err != nil {
			return nil, err
		}
		first, err := session.write(l.First)
		if err != nil {
			return nil, err
		}
		firsts[l.ID] = first.Claim.ID
		// Another person writes the sibling, so that it cannot replace the first.
		if session, err = s.begin(bystander, l.Repo); err != nil {
			return nil, err
		}
		if _, err := session.write(l.Sibling); err != nil {
			return nil, err
		}
	}
	return firsts, nil
}

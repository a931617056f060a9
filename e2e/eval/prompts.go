package main

import (
	"fmt"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/web/wire"
)

// pushTally is what the prompts' pushes held.
type pushTally struct {
	found, silent, afterPaste share
	// bytes counts the pushes of the prompts that have a lesson, and the others count all.
	bytes, labelBytes, claims int
}

// measurePrompts sends each lesson's prompt, and each unrelated one, from a fresh session.
func measurePrompts(r *run) ([]figure, error) {
	return r.withAndWithout(func(s *server) ([]figure, error) {
		firsts, err := s.writeLessons(r.data)
		if err == nil {
			err = s.awaitModel()
		}
		var t pushTally
		for _, l := range r.data.lessons {
			if err == nil && l.Prompt != "" {
				err = t.add(r, s, l, firsts[l.ID])
			}
		}
		return []figure{
			t.found.atLeast("a prompt's lesson is in its push", 70),
			{name: "  with a long log pasted before it", value: t.afterPaste.String()},
			t.silent.atLeast("unrelated prompts met with silence", 75),
			meanAtMost("bytes in a prompt's push", t.bytes, t.found.whole, 1500),
			meanAtMost("bytes of labels for each claim", t.labelBytes, t.claims, 90),
		}, err
	})
}

func (t *pushTally) add(r *run, s *server, l lesson, first review.ClaimID) error {
	holdsLesson := func(push wire.RecallResponse) bool {
		return slices.ContainsFunc(push.Claims, func(c wire.Claim) bool { return c.ID == first })
	}
	push, err := s.ask(l.Repo, l.Prompt, review.TriggerPrompt)
	if err != nil {
		return err
	}
	t.labelBytes, t.claims = t.labelBytes+labelBytes(push.Context), t.claims+len(push.Claims)
	if l.unrelated() && len(push.Claims) > 0 || !l.unrelated() && !holdsLesson(push) {
		_, _ = fmt.Fprintf(r.mistakes, "%s %q\n", l.ID, l.Prompt)
		for _, c := range push.Claims {
			_, _ = fmt.Fprintf(r.mistakes, "\tpushed %.100q\n", c.Text)
		}
	}
	if l.unrelated() {
		t.silent.count(len(push.Claims) == 0)
		return nil
	}
	t.found.count(holdsLesson(push))
	t.bytes += len(push.Context)
	paste := strings.Repeat("2026-03-02T09:14:51Z INFO request served status=200 bytes=5120 took=12ms\n", 80)
	push, err = s.ask(l.Repo, paste+l.Prompt, review.TriggerPrompt)
	t.afterPaste.count(holdsLesson(push))
	return err
}

// labelBytes counts what Hearsay wrote around the claims: its own lines, and the
// mark and lead of each quoted one. The one preamble is not counted.
func labelBytes(context string) (n int) {
	for line := range strings.Lines(strings.TrimPrefix(context, brief.Preamble)) {
		if !strings.HasPrefix(line, "| ") {
			n += len(line)
			continue
		}
		n += len("| ")
		for _, lead := range []string{"why: ", "ran ", "observed: ", "paths: ", "applies to: ", "except: "} {
			if strings.HasPrefix(line, "| "+lead) {
				n += len(lead)
			}
		}
	}
	return n
}

func meanAtMost(name string, sum, count, target int) figure {
	mean := sum / max(count, 1)
	return figure{name: name, value: fmt.Sprint(mean), target: fmt.Sprint("at most ", target), met: mean <= target}
}

// ask recalls from a fresh session of a person who wrote nothing.
func (s *server) ask(repo, query string, trigger review.Trigger) (wire.RecallResponse, error) {
	session, err := s.begin(teammate, repo)
	if err != nil {
		return wire.RecallResponse{}, err
	}
	return session.recall(wire.RecallRequest{Query: query, Trigger: trigger, MaxBytes: 64 << 10})
}

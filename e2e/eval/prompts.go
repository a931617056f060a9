package main

import (
	"fmt"
	"slices"

	"hearsay/review"
	"hearsay/web/wire"
)

// measurePrompts sends each lesson's prompt, and each unrelated one, from a fresh session.
func measurePrompts(r *run) ([]figure, error) {
	s, err := r.serve()
	if err != nil {
		return nil, err
	}
	defer s.stop()
	firsts, err := s.writeLessons(r.data)
	if err != nil {
		return nil, err
	}
	var found, silent share
	bytes := 0
	for _, l := range r.data.lessons {
		if l.Prompt == "" {
			continue
		}
		session, err := s.begin(teammate, l.Repo)
		if err != nil {
			return nil, err
		}
		push, err := session.recall(wire.RecallRequest{Query: l.Prompt, Trigger: review.TriggerPrompt})
		if err != nil {
			return nil, err
		}
		if l.unrelated() {
			silent.count(len(push.Claims) == 0)
			continue
		}
		found.count(slices.ContainsFunc(push.Claims, func(c wire.Claim) bool { return c.ID == firsts[l.ID] }))
		bytes += len(push.Context)
	}
	return []figure{
		{name: "a prompt's lesson is in its push", value: found.String()},
		{name: "unrelated prompts met with silence", value: silent.String()},
		{name: "bytes in a prompt's push", value: fmt.Sprint(bytes / max(found.whole, 1))},
	}, nil
}

package main

import (
	"fmt"
	"slices"

	"hearsay/review"
	"hearsay/web/wire"
)

// measureCompare plays the lessons through the API, with and without their
// subjects and values. The writer's verdicts come from the labels.
func measureCompare(r *run) ([]figure, error) { return r.withAndWithout(r.playCompare) }

func (r *run) playCompare(s *server) (figures []figure, err error) {
	for _, bare := range []bool{false, true} {
		p := &play{run: r, server: s, bare: bare}
		for _, repo := range r.data.lessonRepos() {
			for _, part := range []func(string) error{p.standing, p.revoked, p.revokedUnanswered} {
				if err := part(repo); err != nil {
					return nil, err
				}
			}
		}
		figures = append(figures, p.figures()...)
	}
	return figures, nil
}

// A play counts the outcomes of one pass over the lessons.
type play struct {
	*run
	server *server
	// bare leaves out each claim's subject, property and value.
	bare bool

	confirmed, paired, refused, waits, travels, definite, merged, unasked share
}

func (p *play) figures() []figure {
	none := func(name string, s share) figure {
		return figure{name: name, value: s.String(), target: "none", met: s.part == 0}
	}
	figures := []figure{
		p.confirmed.atLeast("a lesson found again is a confirmation", 90),
		p.paired.atLeast("a changed fact is paired", 90),
		p.refused.atLeast("a revoked lesson found again is refused", 90),
		p.waits.atLeast("with no verdict, it waits", 75),
		p.travels.atLeast("with no verdict, its sibling travels", 75),
		none("agreeing lessons called definite", p.definite),
		none("lessons merged against their label", p.merged),
		p.unasked.atLeast("a new lesson is offered nothing", 70),
	}
	for i := range figures {
		if p.bare {
			figures[i].name += ", text alone"
		}
	}
	return figures
}

// written is a lesson with the claim that its first wording became.
type written struct {
	lesson
	first review.ClaimID
}

// fill gives a repository of its own the background and each lesson's first wording.
func (p *play) fill(repo, part string, each func(written, wire.WriteResponse)) (place string, lessons []written, err error) {
	place = fmt.Sprint(repo, "-", part, "-", p.bare)
	if err := p.server.writeBackground(p.data, place); err != nil {
		return "", nil, err
	}
	for _, l := range p.data.lessons {
		if l.unrelated() || l.Repo != repo {
			continue
		}
		_, res, err := p.write(author, place, l.First)
		if err != nil {
			return "", nil, err
		}
		lessons = append(lessons, written{l, res.Claim.ID})
		each(lessons[len(lessons)-1], res)
	}
	return place, lessons, nil
}

func (p *play) write(by person, place string, body wire.ClaimBody) (s session, out wire.WriteResponse, err error) {
	if p.bare {
		body.Subject, body.Property, body.Value = "", "", ""
	}
	if err = p.server.awaitModel(); err != nil {
		return s, out, err
	}
	if s, err = p.server.begin(by, place); err == nil {
		err = s.post("/claims", wire.WriteRequest{Call: wire.Call{Session: s.id}, ClaimBody: body, Compare: true}, &out)
	}
	return s, out, err
}

// answer writes a claim and gives the verdict on the lesson's first wording. Any other claim is different.
func (p *play) answer(place string, l written, body wire.ClaimBody, relation review.Relation) (before, after wire.WriteResponse, err error) {
	s, before, err := p.write(teammate, place, body)
	if err != nil || len(before.Related) == 0 {
		return before, before, err
	}
	req := wire.CompareRequest{Call: wire.Call{Session: s.id}}
	for _, c := range before.Related {
		v := review.Verdict{Claim: c.ID, Relation: review.RelationDifferent}
		if c.ID == l.first {
			v.Relation = relation
		}
		req.Verdicts = append(req.Verdicts, v)
	}
	return before, after, s.post("/claims/"+string(before.Claim.ID)+"/compare", req, &after)
}

func (p *play) note(s *share, yes, wanted bool, l written, what string) {
	if s.count(yes); yes != wanted {
		_, _ = fmt.Fprintf(p.mistakes, "%s (text alone: %v): %s\n", l.ID, p.bare, what)
	}
}

func (p *play) standing(repo string) error {
	place, lessons, err := p.fill(repo, "standing", func(l written, res wire.WriteResponse) {
		p.note(&p.unasked, len(res.Related) == 0, true, l, "first was offered something")
	})
	if err != nil {
		return err
	}
	for _, l := range lessons {
		before, again, err := p.answer(place, l, l.Again, review.RelationSame)
		if err != nil {
			return err
		}
		_, sibling, err := p.answer(place, l, l.Sibling, review.RelationDifferent)
		if err != nil {
			return err
		}
		_, changed, err := p.answer(place, l, l.Changed, review.RelationContradicts)
		if err != nil {
			return err
		}
		with := func(res wire.WriteResponse, definite bool) bool {
			return slices.ContainsFunc(res.Conflicts, func(x wire.Conflict) bool { return x.ClaimID == l.first && (x.Definite || !definite) })
		}
		confirms := func(res wire.WriteResponse) bool { return res.Outcome == review.OutcomeConfirmed }
		p.note(&p.confirmed, confirms(again) && again.Claim.ID == l.first, true, l, "again is "+string(again.Outcome))
		p.note(&p.paired, with(changed, false), true, l, "changed is not paired")
		p.note(&p.definite, with(before, true), false, l, "again was called definite")
		p.note(&p.definite, with(sibling, true), false, l, "sibling was called definite")
		p.note(&p.merged, confirms(sibling), false, l, "sibling was merged")
		p.note(&p.merged, confirms(changed), false, l, "changed was merged")
	}
	return nil
}

func (p *play) fillAndRevoke(repo, part string) (string, []written, error) {
	place, lessons, err := p.fill(repo, part, func(written, wire.WriteResponse) {})
	for i := 0; err == nil && i < len(lessons); i++ {
		err = p.server.decide(lessons[i].first, "revoke", "It is wrong.")
	}
	return place, lessons, err
}

func (p *play) revoked(repo string) error {
	place, lessons, err := p.fillAndRevoke(repo, "revoked")
	if err != nil {
		return err
	}
	for _, l := range lessons {
		_, again, err := p.answer(place, l, l.Again, review.RelationSame)
		if err != nil {
			return err
		}
		p.note(&p.refused, again.Outcome == review.OutcomeRefuted, true, l, "again after the revocation is "+string(again.Outcome))
	}
	return nil
}

func (p *play) revokedUnanswered(repo string) error {
	place, lessons, err := p.fillAndRevoke(repo, "unanswered")
	if err != nil {
		return err
	}
	travels := func(res wire.WriteResponse) bool { return res.Outcome.Stored() && res.Claim.Scope.Shared() }
	for _, l := range lessons {
		_, again, err := p.write(teammate, place, l.Again)
		if err != nil {
			return err
		}
		_, sibling, err := p.write(teammate, place, l.Sibling)
		if err != nil {
			return err
		}
		p.note(&p.waits, !travels(again), true, l, "again travels after the revocation")
		p.note(&p.travels, travels(sibling), true, l, "sibling waits after the revocation")
	}
	return nil
}

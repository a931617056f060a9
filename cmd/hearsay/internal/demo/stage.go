// Package demo fills a store with an example team. Everything goes through the
// same calls that agents and reviewers make, on a clock that starts in the past.
package demo

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/account"
)

// Visitor is the example owner whom the demo signs in.
const Visitor = "ada@example.com"

// Fill writes the example into an empty data folder, ending at now.
func Fill(ctx context.Context, dir string, now time.Time) error {
	st := &stage{ctx: ctx, end: now}
	st.ago(review.Days(120))
	var err error
	if st.store, err = store.Open(ctx, store.Options{Dir: dir, Now: st.now}); err != nil {
		return err
	}
	st.play()
	if st.err != nil {
		st.err = fmt.Errorf("fill the demo: %w", st.err)
	}
	return errors.Join(st.err, st.store.Close())
}

// stage runs a script. It keeps the first error and skips every later step, so
// that the script reads as the story that it tells.
type stage struct {
	ctx    context.Context
	store  *store.Store
	end    time.Time
	millis atomic.Int64
	err    error
	// sessions counts them, for their ids.
	sessions int
}

func (st *stage) now() time.Time { return time.UnixMilli(st.millis.Load()) }

// ago moves the clock forward to some time before the end.
func (st *stage) ago(d time.Duration) {
	st.millis.Store(max(st.millis.Load(), st.end.Add(-d).UnixMilli()))
}

// do runs a step, which takes a moment.
func do[T any](st *stage, step func() (T, error)) (out T) {
	if st.err == nil {
		st.millis.Add((20 * time.Second).Milliseconds())
		out, st.err = step()
	}
	return out
}

func (st *stage) must(step func() error) {
	do(st, func() (struct{}, error) { return struct{}{}, step() })
}

// person is someone in the example, with one agent.
type person struct {
	*stage
	id           review.PersonID
	agent, token string
}

func (st *stage) team(slug string, remotes ...string) review.TeamID {
	team := do(st, func() (*review.Team, error) { return st.store.Accounts.AddTeam(st.ctx, review.Operator(), slug) })
	if st.err != nil {
		return 0
	}
	for _, remote := range remotes {
		do(st, func() (*review.Repo, error) {
			return st.store.Repos.Add(st.ctx, review.Operator(), remote, team.ID, "")
		})
	}
	return team.ID
}

func (st *stage) person(n account.NewPerson, agent string) *person {
	p := &person{stage: st, agent: agent}
	if added := do(st, func() (*review.Person, error) { return st.store.Accounts.AddPerson(st.ctx, review.Operator(), n) }); added != nil {
		p.id = added.ID
	}
	p.token = do(st, func() (string, error) {
		return st.store.Accounts.AddToken(st.ctx, review.Operator(), review.Token{Person: p.id, Agent: agent})
	})
	return p
}

// decide gives a verdict on a claim's current version.
func (p *person) decide(id review.ClaimID, v review.DecisionInput) {
	do(p.stage, func() (store.Decided, error) {
		c, err := p.store.Claim(p.ctx, p.id, id)
		if err != nil {
			return store.Decided{}, err
		}
		v.Version = c.Version
		return p.store.Decide(p.ctx, p.id, id, v)
	})
}

func (p *person) approve(id review.ClaimID, scope review.Scope) {
	p.decide(id, review.DecisionInput{Action: review.ActionApprove, Scope: scope})
}

// session is one conversation of a person's agent.
type session struct {
	*person
	key string
}

// begin starts a fresh session on a branch.
func (p *person) begin(repo, branch string) *session {
	return p.beginWith(repo, review.Registration{Start: review.StartFresh, Branch: branch, Environment: "dev-image-2027.1"})
}

func (p *person) beginWith(repo string, r review.Registration) *session {
	p.sessions++
	s := &session{person: p, key: fmt.Sprintf("example-%04d", p.sessions)}
	r.Harness = p.agent
	s.register(repo, r)
	return s
}

func (s *session) call() store.Call {
	caller := do(s.stage, func() (account.Caller, error) { return s.store.Accounts.Authenticate(s.ctx, s.token) })
	return store.Call{Caller: caller, Session: s.key}
}

func (s *session) register(repo string, r review.Registration) {
	call := s.call()
	call.Repo = repo
	do(s.stage, func() (store.Registered, error) { return s.store.Register(s.ctx, call, r) })
}

// commit records some example commits and ends the session.
func (s *session) commit(n int) {
	r := review.Registration{Ended: true}
	for i := range n {
		r.Commits = append(r.Commits, fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, s.key, i)))[:40])
	}
	s.register("", r)
}

func (s *session) ask(trigger review.Trigger, query string) *session {
	r := store.Recall{Call: s.call(), Trigger: trigger, Query: query, Limit: 2}
	do(s.stage, func() (store.Recalled, error) { return s.store.Recall(s.ctx, r) })
	return s
}

// prompt is a developer's prompt, to which claims are pushed.
func (s *session) prompt(text string) *session { return s.ask(review.TriggerPrompt, text) }

// recall is the agent's own question.
func (s *session) recall(query string) *session { return s.ask(review.TriggerPull, query) }

func (s *session) write(d review.Draft) review.ClaimID {
	w := store.Write{Call: s.call(), Draft: d}
	return do(s.stage, func() (store.Written, error) { return s.store.Write(s.ctx, w) }).ID
}

func (s *session) report(id review.ClaimID, signal review.Signal, note string) {
	f := store.Feedback{Call: s.call(), Claim: id, Signal: signal, Note: note}
	do(s.stage, func() (store.Written, error) { return s.store.Feedback(s.ctx, f) })
}

func (s *session) importRules(path string, lines ...string) {
	im := store.Import{Call: s.call(), Path: path}
	for i, line := range lines {
		im.Drafts = append(im.Drafts, review.Draft{Kind: review.Rule, Words: review.Words{Text: line}, Origin: &review.Origin{Path: path, Line: 3 + i}})
	}
	do(s.stage, func() (store.Imported, error) { return s.store.Import(s.ctx, im) })
}

// note builds a draft.
type note review.Draft

func says(kind review.Kind, text, why string) note {
	return note{Kind: kind, Words: review.Words{Text: text, Why: why}}
}

func (n note) about(subject, property, value string) note {
	n.Subject, n.Property, n.Value = subject, property, value
	return n
}

func (n note) saw(command, output string) note {
	n.Evidence = []review.Evidence{{Command: command, Output: output}}
	return n
}

func (n note) at(scope review.Scope) review.Draft {
	n.Scope = scope
	return review.Draft(n)
}

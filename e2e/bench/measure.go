package main

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync/atomic"
	"time"

	"hearsay/review"
	"hearsay/web/wire"
)

const (
	recallsPerSession = 10
	samples           = 1000
	warmUp            = 5 * time.Second
)

// agent is one client, which starts a new session every few recalls.
type agent struct {
	generator
	*dataset
	id, token string
	call      wire.Call
	recalls   int
}

func (b *bench) agent(name string, n int) *agent {
	return &agent{generator: seeded(2+len(name), n), dataset: b.dataset, id: fmt.Sprint(name, "-", n)}
}

// moveTo starts a session in a repository, as one of its members.
func (a *agent) moveTo(repo int) {
	a.token = a.Tokens[repo/reposPerTeam][a.IntN(peoplePerTeam)]
	a.call = wire.Call{Session: fmt.Sprint(a.id, "-", a.Uint64()), Repo: repoKey(repo)}
}

func (a *agent) recall(s *server, repo int, out any) error {
	if a.recalls++; a.recalls%recallsPerSession == 1 {
		a.moveTo(repo)
	}
	return s.call(http.MethodPost, "/recall", a.token, wire.RecallRequest{Call: a.call, Query: a.prompt()}, out)
}

func (a *agent) anyRepo() int { return a.IntN(teams * reposPerTeam) }

// throughput is the recalls a second that all the clients together get.
func (b *bench) throughput(s *server) (float64, error) {
	var done atomic.Int64
	from := time.Now().Add(warmUp)
	until := from.Add(b.duration)
	err := inParallel(clients, clients, func(n int) error {
		for a := b.agent("load", n); time.Now().Before(until); {
			if err := a.recall(s, a.anyRepo(), nil); err != nil {
				return err
			}
			if now := time.Now(); now.After(from) && now.Before(until) {
				done.Add(1)
			}
		}
		return nil
	})
	return float64(done.Load()) / b.duration.Seconds(), err
}

// timings are in milliseconds, sorted.
type timings []float64

func (t timings) percentile(p int) float64 { return t[(len(t)*p+99)/100-1] }

// timed runs a step n times, one after another. What prepare does is not timed.
func timed(n int, prepare, step func(int) error) (timings, error) {
	var t timings
	for i := range n {
		if prepare != nil {
			if err := prepare(i); err != nil {
				return nil, err
			}
		}
		began := time.Now()
		if err := step(i); err != nil {
			return nil, err
		}
		t = append(t, float64(time.Since(began).Microseconds())/1000)
	}
	slices.Sort(t)
	return t, nil
}

// recallLatency also makes sure that what it times is a recall that gives claims.
func (b *bench) recallLatency(s *server, name string, repo func(*agent) int) (timings, error) {
	a := b.agent(name, 0)
	var got wire.RecallResponse
	if err := a.recall(s, 0, &got); err != nil || len(got.Claims) < deliveriesEach {
		return nil, fmt.Errorf("a recall gave %d claims: %w", len(got.Claims), err)
	}
	return timed(samples, nil, func(int) error { return a.recall(s, repo(a), nil) })
}

func (b *bench) writeLatency(s *server) (timings, error) {
	a := b.agent("write", 0)
	a.moveTo(0)
	return timed(samples, nil, func(int) error {
		body := wire.ClaimBody{Text: a.claim(), Subject: a.name(), Property: a.name(), Value: a.name()}
		return s.call(http.MethodPost, "/claims", a.token, wire.WriteRequest{Call: a.call, ClaimBody: body, Compare: true}, nil)
	})
}

// confirmations restates the oldest claims of the busy repository from sessions
// that were given others, so each walk has the whole log behind it.
func (b *bench) confirmations(s *server) (t timings, independent int, err error) {
	a := b.agent("confirm", 0)
	t, err = timed(len(b.Old), func(int) error {
		a.moveTo(0)
		if err := s.call(http.MethodPut, "/sessions/"+a.call.Session, a.token, wire.SessionRequest{Start: review.StartFresh}, nil); err != nil {
			return err
		}
		return s.call(http.MethodPost, "/recall", a.token, wire.RecallRequest{Call: a.call, Query: a.prompt()}, nil)
	}, func(i int) error {
		var got wire.WriteResponse
		err := s.call(http.MethodPost, "/claims", a.token, wire.WriteRequest{Call: a.call, ClaimBody: wire.ClaimBody{Text: b.Old[i].Text}}, &got)
		if err == nil && got.Outcome != review.OutcomeConfirmed {
			err = fmt.Errorf("restating a claim was %s", got.Outcome)
		} else if err == nil && *got.Independent {
			independent++
		}
		return err
	})
	return t, independent, err
}

func (b *bench) trace(s *server, id review.ClaimID) (t timings, sessions int, err error) {
	path := "/claims/" + string(id) + "/trace"
	if t, err = timed(5, nil, func(int) error { return s.get(path, "application/json") }); err != nil {
		return nil, 0, err
	}
	// Parsing the answer is the client's time, so it is not timed.
	var got struct{ Sessions []struct{} }
	err = s.getInto(path, "application/json", &got)
	return t, len(got.Sessions), err
}

// page is a page to time, by its address in each sample.
type page struct {
	name string
	path func(int) string
}

func (b *bench) pages() []page {
	g := seeded(9, 0)
	claim := func(i int) string { return "/claims/" + string(b.Old[i%len(b.Old)].ID) }
	return []page{
		{"queue", func(i int) string { return []string{"/queue", "/queue?tab=unreviewed"}[i%2] }},
		{"claim", claim},
		{"audience", func(i int) string { return claim(i) + "/audience?scope=team" }},
		{"library", func(i int) string { return []string{"/claims", "/claims?q=" + url.QueryEscape(g.sentence(3))}[i%2] }},
	}
}

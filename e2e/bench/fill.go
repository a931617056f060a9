package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/account"
)

// The example company. Repository 0 is the busy one, with a twentieth of the claims.
const (
	teams          = 20
	reposPerTeam   = 10
	peoplePerTeam  = 20
	claimsAtOnce   = 2
	deliveriesEach = 10
	historyLength  = 25 * 24 * time.Hour
	clients        = 32
)

func repoKey(n int) string { return fmt.Sprintf("example.com/acme/repo-%d", n) }

func email(team, n int) string { return fmt.Sprintf("person-%d-%d@example.com", team, n) }

// The first person of each team owns it, and the first of all is an admin too.
var admin = email(0, 0)

// dataset is a filled store: a backup for each size, and what drives it.
type dataset struct {
	Dir string `json:"-"`
	// Tokens are by team and person.
	Tokens [teams][peoplePerTeam]string
	// Old holds early claims that are live in the busy repository.
	Old []oldClaim
	// Spreading is the earliest claim approved for everyone.
	Spreading review.ClaimID
	// DayOld was approved for the busy repository a day ago.
	DayOld     review.ClaimID
	Deliveries map[int]int64
}

type oldClaim struct {
	ID   review.ClaimID
	Text string
}

func (d *dataset) backup(claims int) string {
	return filepath.Join(d.Dir, fmt.Sprintf("claims-%d.db", claims))
}

// load reuses the dataset in dir, or makes it with a backup at each of the sizes.
func load(ctx context.Context, dir string, sizes []int) (*dataset, error) {
	d := &dataset{Dir: dir, Deliveries: map[int]int64{}}
	manifest := filepath.Join(dir, fmt.Sprintf("dataset-%d.json", sizes[len(sizes)-1]))
	if saved, err := os.ReadFile(manifest); err == nil {
		return d, json.Unmarshal(saved, d)
	}
	if err := d.fill(ctx, sizes); err != nil {
		return nil, err
	}
	saved, err := json.Marshal(d)
	return d, errors.Join(err, os.WriteFile(manifest, saved, 0o600))
}

// filler plays sessions through the store's own calls, so that the log, the
// conflicts and the holds are what the product would have made.
type filler struct {
	*dataset
	ctx     context.Context
	store   *store.Store
	callers [teams][peoplePerTeam]account.Caller
	// sessions counts those begun, and moves the clock.
	sessions atomic.Int64
	mu       sync.Mutex
}

func (d *dataset) fill(ctx context.Context, sizes []int) (err error) {
	work := filepath.Join(d.Dir, "filling")
	defer os.RemoveAll(work)
	f := &filler{dataset: d, ctx: ctx}
	start, total := time.Now().Add(-historyLength-2*time.Hour), sizes[len(sizes)-1]/claimsAtOnce
	now := func() time.Time {
		return start.Add(historyLength / time.Duration(total) * time.Duration(f.sessions.Load()))
	}
	if f.store, err = store.Open(ctx, store.Options{Dir: work, Now: now}); err != nil {
		return err
	}
	defer f.store.Close()
	for team := range teams {
		if err := f.addTeam(team); err != nil {
			return err
		}
	}
	done := 0
	for _, size := range sizes {
		fmt.Printf("Filling to %d claims…\n", size)
		if err := inParallel(clients, size/claimsAtOnce-done, func(i int) error { return f.play(done + i) }); err != nil {
			return err
		}
		done, d.Deliveries[size] = size/claimsAtOnce, f.store.Delivered()
		if err := f.store.Backups.Backup(ctx, d.backup(size)); err != nil {
			return err
		}
	}
	return nil
}

func (f *filler) addTeam(n int) error {
	team, err := f.store.Accounts.AddTeam(f.ctx, review.Operator(), fmt.Sprint("team-", n))
	if err != nil {
		return err
	}
	for i := range reposPerTeam {
		if _, err := f.store.Repos.Add(f.ctx, review.Operator(), repoKey(n*reposPerTeam+i), team.ID, ""); err != nil {
			return err
		}
	}
	for i := range peoplePerTeam {
		person := account.NewPerson{Email: email(n, i), Team: team.ID, Admin: email(n, i) == admin}
		if i == 0 {
			person.Role = review.RoleOwner
		}
		p, err := f.store.Accounts.AddPerson(f.ctx, review.Operator(), person)
		if err != nil {
			return err
		}
		if f.Tokens[n][i], err = f.store.Accounts.AddToken(f.ctx, review.Operator(), review.Token{Person: p.ID, Agent: "bench"}); err != nil {
			return err
		}
		if f.callers[n][i], err = f.store.Accounts.Authenticate(f.ctx, f.Tokens[n][i]); err != nil {
			return err
		}
	}
	return nil
}

// play is one session: it is given claims and then writes some, so lineage runs deep.
func (f *filler) play(n int) error {
	g := seeded(1, n)
	repo := 0
	if n%20 != 0 {
		repo = 1 + g.IntN(teams*reposPerTeam-1)
	}
	team := repo / reposPerTeam
	call := store.Call{Caller: f.callers[team][g.IntN(peoplePerTeam)], Session: fmt.Sprint("fill-", n), Repo: repoKey(repo)}
	r := review.Registration{Start: review.StartFresh, Commits: []string{fmt.Sprintf("%040x", n+1)}}
	if g.IntN(10) == 0 {
		r.Start = review.StartResume
	}
	if _, err := f.store.Register(f.ctx, call, r); err != nil {
		return err
	}
	// Young repositories have little to give, so later sessions make up for it.
	due := f.sessions.Add(1) * claimsAtOnce * deliveriesEach
	for i := 0; i == 0 || i < 4 && f.store.Delivered() < due; i++ {
		if _, err := f.store.Recall(f.ctx, store.Recall{Call: call, Query: g.prompt()}); err != nil {
			return err
		}
	}
	for range claimsAtOnce {
		if err := f.write(g, call, team, repo == 0); err != nil {
			return err
		}
	}
	return nil
}

// write stores a claim. Seven in ten are approved: one in a hundred for the team,
// and one in two thousand for everyone, which joins the teams' lineages.
func (f *filler) write(g generator, call store.Call, team int, busy bool) error {
	d := review.Draft{Words: review.Words{Text: g.claim(), Why: g.sentence(8)}}
	if g.IntN(5) == 0 {
		d.Subject, d.Property, d.Value = g.name(), g.name(), g.name()
	}
	if g.IntN(2) == 0 {
		d.Evidence = []review.Evidence{{Command: g.sentence(3), Output: g.sentence(12)}}
	}
	written, err := f.store.Write(f.ctx, store.Write{Call: call, Draft: d})
	roll := g.IntN(100)
	if err != nil || written.Outcome != review.OutcomeCreated || roll >= 70 {
		return err
	}
	v := review.DecisionInput{Action: review.ActionApprove, Version: 1, Scope: review.ScopeRepo, Reason: "example"}
	reviewer := f.callers[team][0].Person
	if roll == 0 {
		v.Scope = review.ScopeTeam
	} else if roll == 1 && len(d.Evidence) > 0 && g.IntN(10) == 0 {
		v.Scope, v.Owner, v.ExpiresAt, reviewer = review.ScopeOrg, admin, time.Now().AddDate(1, 0, 0), f.callers[0][0].Person
	}
	if _, err := f.store.Decide(f.ctx, reviewer, written.ID, v); review.CodeOf(err) != review.Changed && err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if busy && len(f.Old) < 200 {
		f.Old = append(f.Old, oldClaim{written.ID, d.Text})
	}
	if busy && f.store.Now().Before(time.Now().Add(-review.Days(1))) {
		f.DayOld = written.ID
	}
	if f.Spreading == "" && v.Scope == review.ScopeOrg {
		f.Spreading = written.ID
	}
	return nil
}

// inParallel runs work(0) to work(n-1) on some goroutines, until one fails.
func inParallel(workers, n int, work func(int) error) error {
	var next atomic.Int64
	errs := make([]error, workers)
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if errs[w] = work(i); errs[w] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	wg.Wait()
	return review.FirstError(errs...)
}

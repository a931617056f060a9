package storetest

import (
	"testing"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/account"
)

// The repositories of a World.
const (
	Billing = "example.com/acme/billing"
	Ledger  = "example.com/acme/ledger"
	Infra   = "example.com/acme/infra"
)

// World is a small company on a real store. Payments owns Billing and Ledger,
// and platform owns Infra. Every helper fails the test on an error.
type World struct {
	T       testing.TB
	Store   *store.Store
	Options store.Options
	Clock   *Clock

	Payments, Platform review.TeamID
	// Owner, Ann, Bob and Cat are in payments; Outsider owns platform; Admin is in no team.
	Admin, Owner, Ann, Bob, Cat, Outsider *Person
}

// NewWorld opens a store and fills its directory.
func NewWorld(t testing.TB) *World {
	t.Helper()
	w := &World{T: t, Options: Options(t), Clock: NewClock()}
	w.Options.Now = w.Clock.Now
	w.Store = Open(t, w.Options)
	w.Payments, w.Platform = w.AddTeam("payments", Billing, Ledger), w.AddTeam("platform", Infra)
	w.Admin = w.Add(account.NewPerson{Email: "admin@example.com", Admin: true})
	w.Owner = w.Add(account.NewPerson{Email: "owner@example.com", Team: w.Payments, Role: review.RoleOwner})
	w.Outsider = w.Add(account.NewPerson{Email: "outsider@example.com", Team: w.Platform, Role: review.RoleOwner})
	w.Ann, w.Bob, w.Cat = w.Member("ann"), w.Member("bob"), w.Member("cat")
	return w
}

// Must fails the test on an error.
func (w *World) Must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatalf("unexpected error: %v", err)
	}
}

// AddTeam adds a team with its repositories.
func (w *World) AddTeam(slug string, remotes ...string) review.TeamID {
	w.T.Helper()
	team, err := w.Store.Accounts.AddTeam(w.T.Context(), review.Operator(), slug)
	w.Must(err)
	for _, remote := range remotes {
		_, err := w.Store.Repos.Add(w.T.Context(), review.Operator(), remote, team.ID, "")
		w.Must(err)
	}
	return team.ID
}

// Policy changes one of payments' settings.
func (w *World) Policy(key, value string) {
	w.T.Helper()
	w.Must(w.Store.Accounts.SetPolicy(w.T.Context(), review.Operator(), w.Payments, map[string]string{key: value}))
}

// Directory returns the current directory.
func (w *World) Directory() *review.Directory {
	w.T.Helper()
	dir, err := w.Store.Directory(w.T.Context())
	w.Must(err)
	return dir
}

// Claim loads a shared claim as it is now.
func (w *World) Claim(id review.ClaimID) *review.Claim {
	w.T.Helper()
	return w.Admin.Claim(id)
}

// Person is someone with a token.
type Person struct {
	*World
	ID           review.PersonID
	Email, Token string
}

// Add adds a person and gives them a token.
func (w *World) Add(n account.NewPerson) *Person {
	w.T.Helper()
	p, err := w.Store.Accounts.AddPerson(w.T.Context(), review.Operator(), n)
	w.Must(err)
	token, err := w.Store.Accounts.AddToken(w.T.Context(), review.Operator(), review.Token{Person: p.ID, Agent: "test-agent"})
	w.Must(err)
	return &Person{World: w, ID: p.ID, Email: p.Email, Token: token}
}

// Member adds a member of payments.
func (w *World) Member(name string) *Person {
	w.T.Helper()
	return w.Add(account.NewPerson{Email: name + "@example.com", Team: w.Payments})
}

// Claim loads a claim that the person may see.
func (p *Person) Claim(id review.ClaimID) *review.Claim {
	p.T.Helper()
	c, err := p.Store.Claim(p.T.Context(), p.ID, id)
	p.Must(err)
	return c
}

// TryDecide gives a decision on the current version, unless it names another.
func (p *Person) TryDecide(id review.ClaimID, v review.DecisionInput) (store.Decided, error) {
	p.T.Helper()
	if v.Version == 0 {
		c, err := p.Store.Claim(p.T.Context(), p.ID, id)
		if err != nil {
			c = p.World.Claim(id)
		}
		v.Version = c.Version
	}
	return p.Store.Decide(p.T.Context(), p.ID, id, v)
}

// Decide is TryDecide for a decision that must be accepted.
func (p *Person) Decide(id review.ClaimID, v review.DecisionInput) store.Decided {
	p.T.Helper()
	decided, err := p.TryDecide(id, v)
	p.Must(err)
	return decided
}

// Do takes an action, with a reason.
func (p *Person) Do(action review.Action, id review.ClaimID) {
	p.T.Helper()
	p.Decide(id, review.DecisionInput{Action: action, Reason: "because of " + string(action)})
}

// Approve approves a claim at a scope, with a reason.
func (p *Person) Approve(id review.ClaimID, scope review.Scope) {
	p.T.Helper()
	p.Decide(id, review.DecisionInput{Action: review.ActionApprove, Scope: scope, Reason: "checked"})
}

// Session is one of a person's conversations.
type Session struct {
	*Person
	Key, Repo string
	// Unattributed makes its calls name no session.
	Unattributed bool
}

// Unseen is a session that the server first meets in a call.
func (p *Person) Unseen(key, repo string) *Session { return &Session{Person: p, Key: key, Repo: repo} }

// Begin registers a fresh session.
func (p *Person) Begin(key, repo string) *Session {
	p.T.Helper()
	return p.Unseen(key, repo).Register(review.Registration{Start: review.StartFresh})
}

// Call authenticates a call in this session.
func (s *Session) Call() store.Call {
	s.T.Helper()
	caller, err := s.Store.Accounts.Authenticate(s.T.Context(), s.Token)
	s.Must(err)
	return store.Call{Caller: caller, Session: s.Key, Repo: s.Repo, Unattributed: s.Unattributed}
}

// Register says something about the session.
func (s *Session) Register(r review.Registration) *Session {
	s.T.Helper()
	_, err := s.Store.Register(s.T.Context(), s.Call(), r)
	s.Must(err)
	return s
}

// TryWrite writes a claim.
func (s *Session) TryWrite(d review.Draft) (store.Written, error) {
	s.T.Helper()
	return s.Store.Write(s.T.Context(), store.Write{Call: s.Call(), Draft: d})
}

// Write is TryWrite for a claim that must not be refused as invalid.
func (s *Session) Write(d review.Draft) store.Written {
	s.T.Helper()
	written, err := s.TryWrite(d)
	s.Must(err)
	return written
}

// Ask makes a recall in this session.
func (s *Session) Ask(r store.Recall) store.Recalled {
	s.T.Helper()
	ack := r.Ack
	r.Call = s.Call()
	r.Ack = ack
	recalled, err := s.Store.Recall(s.T.Context(), r)
	s.Must(err)
	return recalled
}

// Recall pulls the claims that fit a query.
func (s *Session) Recall(query string) store.Recalled {
	s.T.Helper()
	return s.Ask(store.Recall{Query: query})
}

// Gets reports whether a pull gives the session a claim.
func (s *Session) Gets(id review.ClaimID, query string) bool {
	s.T.Helper()
	for _, shown := range s.Recall(query).Claims {
		if shown.ID == id {
			return true
		}
	}
	return false
}

// Report sends feedback.
func (s *Session) Report(id review.ClaimID, signal review.Signal) store.Written {
	s.T.Helper()
	written, err := s.Store.Feedback(s.T.Context(), store.Feedback{Call: s.Call(), Claim: id, Signal: signal})
	s.Must(err)
	return written
}

// WriteToCompare writes a claim and asks for those that are like it.
func (s *Session) WriteToCompare(d review.Draft) store.Written {
	s.T.Helper()
	got, err := s.Store.Write(s.T.Context(), store.Write{Call: s.Call(), Draft: d, Compare: true})
	s.Must(err)
	return got
}

// TryCompare gives verdicts that may be refused.
func (s *Session) TryCompare(id review.ClaimID, verdicts ...review.Verdict) (store.Written, error) {
	return s.Store.Compare(s.T.Context(), store.Comparison{Call: s.Call(), Claim: id, Verdicts: verdicts})
}

// Compare gives verdicts.
func (s *Session) Compare(id review.ClaimID, verdicts ...review.Verdict) store.Written {
	s.T.Helper()
	got, err := s.TryCompare(id, verdicts...)
	s.Must(err)
	return got
}

// Says is a fact with nothing but its text.
func Says(text string) review.Draft { return review.Draft{Words: review.Words{Text: text}} }

// Observed is a fact with a subject, a property, a value and evidence.
func Observed(subject, property, value string) review.Draft {
	d := Says("The " + property + " of " + subject + " is " + value)
	d.Subject, d.Property, d.Value = subject, property, value
	d.Evidence = []review.Evidence{{Command: "inspect " + subject, Output: value}}
	return d
}

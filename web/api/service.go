// Package api is the agents' HTTP API. Service holds its operations without
// their transport, so that MCP takes the same path and writes the same log.
package api

import (
	"context"
	"strconv"
	"strings"

	"hearsay/review"
	"hearsay/review/redact"
	"hearsay/store"
	"hearsay/store/account"
	"hearsay/web/wire"
)

// Service answers agents.
type Service struct {
	store   *store.Store
	baseURL string
	limits  *limits
}

// NewService serves a store at baseURL. rateLimit is the requests a second that
// one token may make, or zero for any number.
func NewService(s *store.Store, baseURL string, rateLimit int) *Service {
	return &Service{store: s, baseURL: baseURL, limits: newLimits(rateLimit)}
}

// Agent is an authenticated caller.
type Agent struct {
	account.Caller
	// Unattributed is set for a call that cannot be tied to a session. Its
	// session field is then ignored.
	Unattributed bool
	// Unread is set for a call whose answer no agent will see.
	Unread bool
	// ClientVersion is the version of Hearsay's own client, if that is what calls.
	ClientVersion string
}

// Authenticate checks an Authorization header and the token's rate limit.
func (s *Service) Authenticate(ctx context.Context, authorization string) (Agent, error) {
	scheme, secret, _ := strings.Cut(strings.TrimSpace(authorization), " ")
	if secret = strings.TrimSpace(secret); !strings.EqualFold(scheme, "Bearer") || secret == "" {
		return Agent{}, review.Refuse(review.Unauthenticated, "The request has no token.").Try("Send the header `Authorization: Bearer TOKEN`.")
	}
	caller, err := s.store.Accounts.Authenticate(ctx, secret)
	if err != nil {
		return Agent{}, err
	}
	return Agent{Caller: caller}, s.limits.allow(caller.ID)
}

func (a Agent) call(c wire.Call) store.Call {
	unattributed := a.Unattributed || c.Session == review.NoSession
	return store.Call{Caller: a.Caller, Unattributed: unattributed, Unread: a.Unread, Session: c.Session, Subagent: c.Subagent, Repo: c.Repo, Ack: c.Ack}
}

// unmark takes "seen by the hook" off the evidence of a call that no hook has tied to a session.
func (a Agent) unmark(evidence []review.Evidence) {
	for i := range evidence {
		evidence[i].SeenByHook = evidence[i].SeenByHook && !a.Unattributed
	}
}

// Register records what a harness says about a session.
func (s *Service) Register(ctx context.Context, a Agent, session string, r wire.SessionRequest) (wire.SessionResponse, error) {
	if session == review.NoSession {
		return wire.SessionResponse{}, review.BadField("session", "%s stands for no session, and cannot be registered.", session).Try("Use the conversation's own id.")
	}
	got, err := s.store.Register(ctx, a.call(wire.Call{Session: session, Repo: r.Repo}), review.Registration{
		Start: r.Start, Parent: r.Parent, Blind: r.Blind, Ended: r.Ended, PrivateOnly: r.PrivateOnly,
		Harness: r.Harness, ClientVersion: a.ClientVersion, Environment: r.Environment, Branch: r.Branch, Commits: r.Commits, PatchIDs: r.PatchIDs, Rewrote: r.Rewrote,
	})
	return wire.SessionResponse{
		ID: got.Key, Repo: got.RepoKey, Ancestry: got.Ancestry, Blind: got.Blind, Ended: got.Ended,
		PrivateOnly: got.PrivateOnly, PrivateClaims: got.PrivateClaims,
	}, err
}

// Write stores a claim. A changed premise comes back as a *wire.Problem.
func (s *Service) Write(ctx context.Context, a Agent, r wire.WriteRequest, idempotencyKey string) (wire.WriteResponse, error) {
	a.unmark(r.Evidence)
	draft := draftOf(r.ClaimBody)
	out, err := s.written(s.store.Write(ctx, store.Write{Call: a.call(r.Call), Draft: draft, IdempotencyKey: idempotencyKey, Compare: r.Compare}))
	return withRedacted(out, draft.RedactedFields()), err
}

// Compare applies a writer's verdicts on the claims related to its own.
func (s *Service) Compare(ctx context.Context, a Agent, id review.ClaimID, r wire.CompareRequest) (wire.WriteResponse, error) {
	return s.written(s.store.Compare(ctx, store.Comparison{Call: a.call(r.Call), Claim: id, Verdicts: r.Verdicts}))
}

// Feedback records a session's report on a claim.
func (s *Service) Feedback(ctx context.Context, a Agent, id review.ClaimID, r wire.FeedbackRequest) (wire.WriteResponse, error) {
	a.unmark(r.Evidence)
	out, err := s.written(s.store.Feedback(ctx, store.Feedback{Call: a.call(r.Call), Claim: id, Signal: r.Signal, Note: r.Note, Evidence: r.Evidence}))
	return withRedacted(out, review.RedactedFeedback(r.Note, r.Evidence)), err
}

// withRedacted tells the writer which fields lost a secret.
func withRedacted(out wire.WriteResponse, fields []string) wire.WriteResponse {
	if out.Redacted = fields; len(fields) > 0 {
		out.Context = strings.TrimRight(out.Context, "\n") + "\nSomething in " + strings.Join(fields, ", ") + " looked like a secret and was replaced by " +
			redact.Mark + ". If it was not one, say it in other words. If it was, say where it is kept instead.\n"
	}
	return out
}

func (s *Service) written(w store.Written, err error) (wire.WriteResponse, error) {
	if err != nil {
		return wire.WriteResponse{}, err
	}
	if w.Stale != nil {
		problem := ProblemOf(w.Stale.Refusal)
		problem.Detail = strings.TrimSpace(problem.Detail + "\n" + w.Context)
		problem.Changed, problem.Notices = w.Stale.Changed, noticesOf(w.Notices)
		return wire.WriteResponse{}, problem
	}
	out := wire.WriteResponse{
		Outcome: w.Outcome, Claim: claimOf(w.Directory, w.Claim), ReviewURL: s.baseURL + "/claims/" + string(w.ID),
		Reason: w.Reason, Superseded: w.Superseded, Context: w.Context, Notices: noticesOf(w.Notices),
	}
	if w.Outcome == review.OutcomeConfirmed || w.Outcome == review.OutcomeRefuted {
		out.Independent = &w.Independent
	}
	for _, shown := range w.Offered {
		out.Related = append(out.Related, claimOf(w.Directory, shown))
	}
	for _, d := range w.Conflicts {
		out.Conflicts = append(out.Conflicts, wire.Conflict{ID: d.Conflict, ClaimID: d.Rival, Definite: d.Definite})
	}
	return out, nil
}

// Read returns a claim by its id.
func (s *Service) Read(ctx context.Context, a Agent, call wire.Call, id review.ClaimID) (wire.Claim, error) {
	shown, dir, err := s.store.Read(ctx, a.call(call), id)
	if err != nil {
		return wire.Claim{}, err
	}
	return claimOf(dir, shown), nil
}

// Recall returns the claims that fit a query.
func (s *Service) Recall(ctx context.Context, a Agent, r wire.RecallRequest) (wire.RecallResponse, error) {
	got, err := s.store.Recall(ctx, store.Recall{
		Call: a.call(r.Call), Query: r.Query, Trigger: r.Trigger, Paths: r.Paths, Topics: r.Topics, Authors: r.Authors,
		Limit: r.Limit, MaxBytes: r.MaxBytes, Command: r.Command, Recovered: r.Recovered,
	})
	out := wire.RecallResponse{Context: got.Context, Claims: make([]wire.Claim, len(got.Claims)), Notices: noticesOf(got.Notices)}
	if out.Stop = got.Stop; got.Failure != nil {
		out.Failure = new(wire.Failure(*got.Failure))
	}
	for i, shown := range got.Claims {
		if out.Claims[i] = claimOf(got.Directory, shown); shown.Claim != nil {
			out.Claims[i].Cues = nil
		}
	}
	return out, err
}

// Questions lists what a blind session is asked.
func (s *Service) Questions(ctx context.Context, a Agent, call wire.Call) (wire.QuestionsResponse, error) {
	questions, err := s.store.Questions(ctx, a.call(call))
	return wire.QuestionsResponse{Questions: questions}, err
}

// Import stores one file's claims, all or none.
func (s *Service) Import(ctx context.Context, a Agent, r wire.ImportRequest) (wire.ImportResponse, error) {
	drafts := make([]review.Draft, len(r.Claims))
	redacted := 0
	for i, body := range r.Claims {
		if drafts[i] = draftOf(body); len(drafts[i].RedactedFields()) > 0 {
			redacted++
		}
	}
	got, err := s.store.Import(ctx, store.Import{Call: a.call(r.Call), Path: r.Path, Drafts: drafts})
	out := wire.ImportResponse{
		Path: got.Path, Created: got.Created, Unchanged: got.Unchanged, Refuted: got.Refuted, Conflicts: got.Conflicts, Retiring: got.Retiring,
		Redacted: redacted, Claims: make([]wire.Claim, len(got.Claims)), Notices: noticesOf(got.Notices),
		ReviewURL: s.baseURL + "/queue?item=" + review.ItemImport.Key(strconv.FormatInt(int64(got.ID), 10)),
	}
	for i, id := range got.Claims {
		out.Claims[i].ID = id
	}
	return out, err
}

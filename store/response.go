package store

import (
	"cmp"
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/brief"
	"hearsay/review/checkrun"
	"hearsay/store/account"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Call is who asks, in which session and where.
type Call struct {
	Caller account.Caller
	// Session is the client's id for the conversation.
	Session string
	// Unattributed stands in for Session in a call that cannot be tied to one.
	// It exposes all of the person's open sessions, and is never independent.
	Unattributed bool
	// Unread is set if no agent will see the answer, so that it uses up no notice.
	Unread bool
	// Subagent names the subagent that calls, or is "" for the main conversation.
	// It shares the session's exposure, but has not seen what the others were shown.
	Subagent string
	// Repo is a remote in any form, or "" for the session's repository.
	Repo string
	Ack  []review.NoticeID
}

func (c *Call) clean() (err error) {
	if !c.Unattributed {
		err = review.CheckSessionKey("session", c.Session)
	}
	if err == nil {
		err = review.CleanLabel("subagent", &c.Subagent)
	}
	if err == nil && c.Repo != "" {
		c.Repo, err = review.RepoKey(c.Repo)
	}
	return err
}

func (c *Call) mayWrite() error {
	if c.Caller.ReadOnly {
		return review.Refuse(review.Forbidden, "This token is read-only.").Try("Use a token that may write.")
	}
	return nil
}

func (t *tx) repoOf(call Call) (review.RepoID, error) {
	if call.Repo == "" {
		return 0, nil
	}
	return t.RepoFor(call.Repo, call.Caller.Person)
}

// Answer is what every response to a token holds. By the time that a caller
// has one, each claim that it shows is in the log on disk.
type Answer struct {
	Directory *review.Directory
	// Context is the text for the model.
	Context string
	Notices []Notice
}

// Shown is a claim as one session may know it. Claim is nil if that is only the id.
type Shown struct {
	ID    review.ClaimID
	Claim *review.Claim
	State review.State
	Flags []review.FlagName
}

// response is the only way by which a claim reaches an agent. Whatever builds one
// asks admit, and calls show for each claim that it includes; respond then logs
// those and applies the breaker.
type response struct {
	t       *tx
	token   review.Token
	session *review.Session
	reader  review.Reader
	channel review.Channel
	query   string
	files   string
	// subagent is "" for the main conversation.
	subagent string
	// newcomer is set for a session that began with this call, and has no past.
	newcomer bool
	// unread responses carry no notices.
	unread bool
	// uncounted responses do not count toward the breaker.
	uncounted bool

	notices   []pendingNotice
	history   map[review.ClaimID]*review.History
	shown     []delivery
	withheld  []db.Args
	checkRuns map[review.ClaimID]*checkrun.Run
	reports   map[review.ClaimID]review.Report
	// printed holds the live claims that the response's text already has.
	printed []review.ClaimID
	// offered holds the claims that are shown only to be compared.
	offered []review.ClaimID
}

type delivery struct {
	claim *review.Claim
	live  bool
}

// respond runs fn in a transaction and logs every claim that it shows. A refusal
// that changed nothing still commits the session and its acknowledgements, so that it need not spoil its batch.
func respond[T any](ctx context.Context, s *Store, call Call, channel review.Channel, fn func(*response) (T, error)) (T, error) {
	var refusal error
	run := s.write
	if channel.Recall() {
		run = s.writeRecall
	}
	out, err := db.Result(ctx, run, func(t *tx) (out T, err error) {
		refusal = nil
		resp, err := t.newResponse(call, channel)
		if err != nil {
			return out, err
		}
		writes := t.Writes
		if out, err = fn(resp); review.CodeOf(err) != "" && t.Writes == writes {
			refusal = err
			return out, nil
		}
		if err != nil {
			return out, err
		}
		return out, resp.close()
	})
	return out, cmp.Or(err, refusal)
}

func (t *tx) newResponse(call Call, channel review.Channel) (*response, error) {
	repo, err := t.repoOf(call)
	if err != nil {
		return nil, err
	}
	if call.Unattributed {
		call.Session = unattributedKey(t.Now)
	}
	resp := &response{t: t, token: call.Caller.Token, session: &review.Session{}, channel: channel, subagent: call.Subagent, unread: call.Unread, history: map[review.ClaimID]*review.History{}}
	var noticed bool
	found, err := t.Changing().One(`UPDATE sessions SET seen_at = ?, seen_seq = ?, ended = FALSE WHERE person_id = ? AND key = ?
		RETURNING `+claims.SessionColumns+`, EXISTS (SELECT 1 FROM notices n WHERE n.session_id = sessions.id AND n.pending = TRUE)`,
		db.Args{t.Now, t.Next(), call.Caller.Person, call.Session}, append(claims.SessionFields(resp.session), &noticed)...)
	switch {
	case err != nil:
	case !found:
		resp.newcomer = true
		resp.session, err = t.addSession(call, repo, review.Registration{}, nil)
	case repo != 0 && repo != resp.session.Repo:
		err = resp.moveTo(repo)
	}
	if err == nil && t.Log.Sessions[resp.session.ID] {
		err = t.FlushLog()
	}
	if err == nil && found && call.Unattributed && channel != review.Channel(review.TriggerPull) {
		err = t.inherit(resp.session, nil)
	}
	if err != nil {
		return nil, err
	}
	resp.reader = review.Reader{Person: t.Dir.Person(call.Caller.Person), Repo: cmp.Or(repo, resp.session.Repo), Blind: resp.session.Blind}
	if len(call.Ack) > 0 {
		err = t.Exec(`UPDATE notices SET acked = TRUE, pending = FALSE WHERE session_id = ? AND shown > 0 AND id IN (?)`, resp.session.ID, call.Ack)
	}
	if err == nil && noticed {
		resp.notices, err = t.pendingNotices(resp.session.ID)
	}
	return resp, err
}

// moveTo notes a call in another repository. The session's own is the first
// that it named, until its harness says otherwise.
func (resp *response) moveTo(repo review.RepoID) error {
	if resp.session.Repo == 0 && !resp.session.Unattributed {
		if err := resp.t.Exec(`UPDATE sessions SET repo_id = ? WHERE id = ?`, repo, resp.session.ID); err != nil {
			return err
		}
	}
	return resp.t.visit(resp.session.ID, repo)
}

// loadHistory loads what admit and the log need to know about claims, in one go.
func (resp *response) loadHistory(claims ...*review.Claim) error {
	var ids, heldKeys []review.ClaimID
	for _, c := range claims {
		if c == nil || resp.history[c.ID] != nil {
			continue
		}
		resp.history[c.ID], ids = &review.History{}, append(ids, c.ID)
		if c.Has(review.Held) {
			heldKeys = append(heldKeys, c.BreakerKey)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	if err := resp.loadCheckRuns(claims); err != nil {
		return err
	}
	if err := resp.loadReports(claims); err != nil || resp.newcomer {
		return err
	}
	var id review.ClaimID
	h := review.History{Any: true}
	// A long session has thousands of deliveries of one claim, so each question
	// stops at the first row that answers it.
	const of = ` FROM deliveries WHERE session_id = ? AND claim_id = r.claim_id `
	const newest = `AND NOT doubtful AND subagent = ? ORDER BY seq DESC LIMIT 1`
	session := resp.session.ID
	err := resp.t.Each(`SELECT claim_id, coalesce((SELECT TRUE`+of+`AND live LIMIT 1), FALSE), coalesce((SELECT TRUE`+of+`AND NOT doubtful LIMIT 1), FALSE),
			(SELECT seq`+of+newest+`), coalesce((SELECT live`+of+newest+`), FALSE)
		FROM reach r WHERE claim_id IN (?) AND (SELECT 1`+of+`LIMIT 1) = 1`,
		db.Args{session, session, session, resp.subagent, session, resp.subagent, ids, session},
		func() { *resp.history[id] = h }, &id, &h.Live, &h.Given, &h.Last, &h.LastLive)
	if err != nil || len(heldKeys) == 0 {
		return err
	}
	if resp.reader.Reached == nil {
		resp.reader.Reached = map[review.ClaimID]bool{}
	}
	return resp.t.Each(`SELECT line_id FROM spread WHERE line_id IN (?) AND session_id = ?`, db.Args{heldKeys, resp.session.ID},
		func() { resp.reader.Reached[id] = true }, &id)
}

// load is Claim and loadHistory together.
func (resp *response) load(id review.ClaimID) (*review.Claim, error) {
	c, err := resp.t.Claim(id)
	if err != nil {
		return nil, err
	}
	return c, resp.loadHistory(c)
}

// admit asks the one rule about a claim whose history is loaded.
func (resp *response) admit(c *review.Claim) review.Admission {
	return resp.t.Dir.Admit(resp.reader, c, resp.t.Now)
}

// show logs a claim as delivered, and returns it with the flags that
// the session may see. rivals are those that the response shows beside it.
func (resp *response) show(c *review.Claim, rivals ...review.ClaimID) Shown {
	state := resp.t.Dir.StateAt(c, resp.t.Now)
	if !slices.ContainsFunc(resp.shown, func(d delivery) bool { return d.claim.ID == c.ID }) {
		resp.shown = append(resp.shown, delivery{claim: c, live: state.Live()})
	}
	return Shown{ID: c.ID, Claim: c, State: state, Flags: c.FlagsFor(rivals)}
}

// showAlone is show for a response that holds one claim and not its rivals.
func (resp *response) showAlone(c *review.Claim) (Shown, error) {
	rivals, err := resp.rivals(c)
	return resp.show(c, claims.IDs(rivals)...), err
}

// rivals lists the other sides of a claim's conflicts that the session may be given.
func (resp *response) rivals(c *review.Claim) ([]*review.Claim, error) {
	var ids []review.ClaimID
	for _, d := range c.Disputes {
		if !d.Quiet {
			ids = append(ids, d.Rival)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	rivals, err := resp.t.ClaimList(ids)
	if err == nil {
		err = resp.loadHistory(rivals...)
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(rivals, func(rival *review.Claim) bool { return resp.admit(rival) != review.Admitted }), nil
}

func (resp *response) withhold(c *review.Claim, cause string) {
	resp.withheld = append(resp.withheld, db.Args{c.ID, resp.session.ID, cause, resp.t.Now})
}

func (resp *response) page() brief.Page {
	return brief.Page{Directory: resp.t.Dir, Now: resp.t.Now, CheckRuns: resp.checkRuns, Reports: resp.reports}
}

// Read returns a claim by its id, if the session wrote it or may be given it.
func (s *Store) Read(ctx context.Context, call Call, id review.ClaimID) (Shown, *review.Directory, error) {
	if err := call.clean(); err != nil {
		return Shown{}, nil, err
	}
	var dir *review.Directory
	shown, err := respond(ctx, s, call, review.ChannelRead, func(resp *response) (Shown, error) {
		dir = resp.t.Dir
		c, err := resp.load(id)
		if err != nil {
			return Shown{}, err
		}
		if admission := resp.admit(c); admission != review.Admitted && !resp.reader.Owns(c) {
			return Shown{}, notGiven(c, admission, resp.t.Dir.StateAt(c, resp.t.Now))
		}
		return resp.showAlone(c)
	})
	return shown, dir, err
}

func notGiven(c *review.Claim, admission review.Admission, state review.State) error {
	switch admission {
	case review.Ended:
		return review.Refuse(review.NotFound, "Claim %s is %s, and no longer given to sessions.", c.ID, state).Try("Recall the subject for what stands now.")
	case review.Withheld:
		return review.Refuse(review.NotFound, "Claim %s is held until an owner has looked at it.", c.ID).Try("Ask an owner to review it.")
	default:
		return review.NoSuchClaim(c.ID)
	}
}

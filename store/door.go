package store

import (
	"cmp"
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/brief"
)

// Call is who asks, in which session and where.
type Call struct {
	Caller Caller
	// Session is the client's id for the conversation.
	Session string
	// Unattributed stands in for Session in a call that cannot be tied to one.
	// It exposes all of the person's open sessions, and is never independent.
	Unattributed bool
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
	return t.repoFor(call.Repo, call.Caller.Person)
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

// door is the one way by which a claim leaves for an agent. Whatever builds a
// response asks admit, calls show for each claim that it includes, and the door
// then logs those and applies the breaker.
type door struct {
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
	// uncounted responses do not count toward the breaker.
	uncounted bool

	notices  []pendingNotice
	history  map[review.ClaimID]*review.History
	shown    []delivery
	withheld []args
	checkups map[review.ClaimID]*review.Checkup
	reports  map[review.ClaimID]review.Report
	// printed holds the live claims that the response's text already has.
	printed []review.ClaimID
}

type delivery struct {
	claim *review.Claim
	live  bool
}

// enter runs fn behind a door. A refusal that changed nothing still commits the
// session and its acknowledgements, so that it need not spoil its batch.
func enter[T any](ctx context.Context, s *Store, call Call, channel review.Channel, fn func(*door) (T, error)) (T, error) {
	var refusal error
	run := s.write
	if channel.Recall() {
		run = s.writeRecall
	}
	out, err := result(ctx, run, func(t *tx) (out T, err error) {
		refusal = nil
		o, err := t.openDoor(call, channel)
		if err != nil {
			return out, err
		}
		writes := t.writes
		if out, err = fn(o); review.CodeOf(err) != "" && t.writes == writes {
			refusal = err
			return out, nil
		}
		if err != nil {
			return out, err
		}
		return out, o.close()
	})
	return out, cmp.Or(err, refusal)
}

func (t *tx) openDoor(call Call, channel review.Channel) (*door, error) {
	repo, err := t.repoOf(call)
	if err != nil {
		return nil, err
	}
	if call.Unattributed {
		call.Session = unattributedKey(t.now)
	}
	o := &door{t: t, token: call.Caller.Token, session: &review.Session{}, channel: channel, subagent: call.Subagent, history: map[review.ClaimID]*review.History{}}
	var noticed bool
	found, err := t.one(`UPDATE sessions SET seen_at = ?, seen_seq = ?, ended = FALSE WHERE person_id = ? AND key = ?
		RETURNING `+sessionColumns+`, EXISTS (SELECT 1 FROM notices n WHERE n.session_id = sessions.id AND n.pending = TRUE)`,
		args{t.now, t.next(), call.Caller.Person, call.Session}, append(sessionFields(o.session), &noticed)...)
	switch {
	case err != nil:
	case !found:
		o.newcomer = true
		o.session, err = t.addSession(call, repo, review.Registration{}, nil)
	case repo != 0 && repo != o.session.Repo:
		err = o.moveTo(repo)
	}
	if err == nil && t.book.sessions[o.session.ID] {
		err = t.flushLog()
	}
	if err == nil && found && call.Unattributed && channel != review.Channel(review.TriggerPull) {
		err = t.inherit(o.session, nil)
	}
	if err != nil {
		return nil, err
	}
	o.reader = review.Reader{Person: t.dir.Person(call.Caller.Person), Repo: cmp.Or(repo, o.session.Repo), Blind: o.session.Blind}
	if len(call.Ack) > 0 {
		err = t.exec(`UPDATE notices SET acked = TRUE, pending = FALSE WHERE session_id = ? AND shown > 0 AND id IN (?)`, o.session.ID, call.Ack)
	}
	if err == nil && noticed {
		o.notices, err = t.pendingNotices(o.session.ID)
	}
	return o, err
}

// moveTo notes a call in another repository. The session's own is the first
// that it named, until its harness says otherwise.
func (o *door) moveTo(repo review.RepoID) error {
	if o.session.Repo == 0 && !o.session.Unattributed {
		if err := o.t.exec(`UPDATE sessions SET repo_id = ? WHERE id = ?`, repo, o.session.ID); err != nil {
			return err
		}
	}
	return o.t.visit(o.session.ID, repo)
}

// study loads what admit and the log need to know about claims, in one go.
func (o *door) study(claims ...*review.Claim) error {
	var ids, heldLines []review.ClaimID
	for _, c := range claims {
		if c == nil || o.history[c.ID] != nil {
			continue
		}
		o.history[c.ID], ids = &review.History{}, append(ids, c.ID)
		if c.Has(review.Held) {
			heldLines = append(heldLines, c.Line)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	if err := o.studyCheckups(claims); err != nil {
		return err
	}
	if err := o.studyReports(claims); err != nil || o.newcomer {
		return err
	}
	var id review.ClaimID
	h := review.History{Any: true}
	// A long session has thousands of deliveries of one claim, so each question
	// stops at the first row that answers it.
	const of = ` FROM deliveries WHERE session_id = ? AND claim_id = r.claim_id `
	const newest = `AND NOT doubtful AND subagent = ? ORDER BY seq DESC LIMIT 1`
	session := o.session.ID
	err := o.t.each(`SELECT claim_id, coalesce((SELECT TRUE`+of+`AND live LIMIT 1), FALSE), coalesce((SELECT TRUE`+of+`AND NOT doubtful LIMIT 1), FALSE),
			(SELECT seq`+of+newest+`), coalesce((SELECT live`+of+newest+`), FALSE)
		FROM reach r WHERE claim_id IN (?) AND (SELECT 1`+of+`LIMIT 1) = 1`,
		args{session, session, session, o.subagent, session, o.subagent, ids, session},
		func() { *o.history[id] = h }, &id, &h.Live, &h.Given, &h.Last, &h.LastLive)
	if err != nil || len(heldLines) == 0 {
		return err
	}
	if o.reader.Reached == nil {
		o.reader.Reached = map[review.ClaimID]bool{}
	}
	return o.t.each(`SELECT line_id FROM spread WHERE line_id IN (?) AND session_id = ?`, args{heldLines, o.session.ID},
		func() { o.reader.Reached[id] = true }, &id)
}

// load is claim and study together.
func (o *door) load(id review.ClaimID) (*review.Claim, error) {
	c, err := o.t.claim(id)
	if err != nil {
		return nil, err
	}
	return c, o.study(c)
}

// admit asks the one rule about a claim that has been studied.
func (o *door) admit(c *review.Claim) review.Admission { return o.t.dir.Admit(o.reader, c, o.t.now) }

// show logs a studied claim as delivered, and returns it with the flags that
// the session may see. rivals are those that the response shows beside it.
func (o *door) show(c *review.Claim, rivals ...review.ClaimID) Shown {
	state := o.t.dir.StateAt(c, o.t.now)
	if !slices.ContainsFunc(o.shown, func(d delivery) bool { return d.claim.ID == c.ID }) {
		o.shown = append(o.shown, delivery{claim: c, live: state.Live()})
	}
	return Shown{ID: c.ID, Claim: c, State: state, Flags: c.FlagsFor(rivals)}
}

// showAlone is show for a response that holds one claim and not its rivals.
func (o *door) showAlone(c *review.Claim) (Shown, error) {
	rivals, err := o.rivals(c)
	return o.show(c, claimIDs(rivals)...), err
}

// rivals lists the other sides of a claim's conflicts that the session may be given.
func (o *door) rivals(c *review.Claim) ([]*review.Claim, error) {
	var ids []review.ClaimID
	for _, d := range c.Disputes {
		if !d.Quiet {
			ids = append(ids, d.Rival)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	rivals, err := o.t.claimList(ids)
	if err == nil {
		err = o.study(rivals...)
	}
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(rivals, func(rival *review.Claim) bool { return o.admit(rival) != review.Admitted }), nil
}

func claimIDs(claims []*review.Claim) []review.ClaimID {
	ids := make([]review.ClaimID, len(claims))
	for i, c := range claims {
		ids[i] = c.ID
	}
	return ids
}

// Why a match was kept back.
const (
	byBreaker = "breaker"
	byBudget  = "budget"
	// byPins is a pinned claim for which the start of a session had no room.
	byPins = "pins"
)

func (o *door) withhold(c *review.Claim, cause string) {
	o.withheld = append(o.withheld, args{c.ID, o.session.ID, cause, o.t.now})
}

func (o *door) page() brief.Page {
	return brief.Page{Directory: o.t.dir, Now: o.t.now, Checkups: o.checkups, Reports: o.reports}
}

// Read returns a claim by its id, if the session wrote it or may be given it.
func (s *Store) Read(ctx context.Context, call Call, id review.ClaimID) (Shown, *review.Directory, error) {
	if err := call.clean(); err != nil {
		return Shown{}, nil, err
	}
	var dir *review.Directory
	shown, err := enter(ctx, s, call, review.ChannelRead, func(o *door) (Shown, error) {
		dir = o.t.dir
		c, err := o.load(id)
		if err != nil {
			return Shown{}, err
		}
		if admission := o.admit(c); admission != review.Admitted && !o.reader.Owns(c) {
			return Shown{}, notGiven(c, admission, o.t.dir.StateAt(c, o.t.now))
		}
		return o.showAlone(c)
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

package notify

import (
	"context"
	"slices"
	"strconv"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

const eventsPerMessage = 100

// ChatContent gathers what a message says, as things stand now. It is nil when there is nothing to send.
func (s *Service) ChatContent(ctx context.Context, m readmodel.ChatMessage) (*readmodel.ChatContent, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*readmodel.ChatContent, error) {
		c := &readmodel.ChatContent{ID: m.ID, Dir: t.Dir, Now: t.Now}
		found, err := t.One(`SELECT `+webhookColumns+`, url, secret FROM webhooks WHERE id = ?`, db.Args{m.Webhook}, append(webhookFields(&c.To), &c.URL, &c.Secret)...)
		if err != nil || !found || c.URL == "" {
			return nil, err
		}
		// What there is most of comes last, so that it is what gets cut.
		causes, err := db.List(t, func(e *readmodel.ChatEvent) db.Args { return db.Args{&e.Kind, &e.Subject} },
			`SELECT kind, subject FROM chat_causes WHERE message_seq = ? ORDER BY kind IN ('conflict', 'revocation'), seq`, m.Seq)
		if err != nil {
			return nil, err
		}
		for i, e := range causes {
			if len(c.Events) == eventsPerMessage {
				c.More = len(causes) - i
				break
			}
			if news, err := (channel{t, c.To.Team}).fill(&e); err != nil {
				return nil, err
			} else if news && !slices.ContainsFunc(c.Events, func(told readmodel.ChatEvent) bool { return told.Kind == e.Kind && told.Subject == e.Subject }) {
				c.Events = append(c.Events, e)
			}
		}
		if len(c.Events) == 0 {
			return nil, nil
		}
		return c, nil
	})
}

// channel reads events as a team's channel may hear of them.
type channel struct {
	t    *claims.Tx
	team review.TeamID
}

// fill reports whether the event is still news.
func (ch channel) fill(e *readmodel.ChatEvent) (news bool, err error) {
	switch e.Kind {
	case readmodel.ChatHold, readmodel.ChatRevocation:
		return ch.claim(e)
	case readmodel.ChatConflict:
		return ch.conflict(e)
	case readmodel.ChatDeadEnd:
		return ch.deadEnd(e)
	case readmodel.ChatDigest:
		// The totals are those that an owner sees.
		owner := review.InChannel(ch.team)
		owner.Roles[ch.team] = review.RoleOwner
		e.Digest, err = loadDigest(ch.t, owner, ch.t.Dir.Team(ch.team))
		return err == nil && !e.Digest.Empty(), err
	default:
		return true, nil
	}
}

func (ch channel) quotable(c *review.Claim) *review.Claim {
	if c == nil || c.Erased || !ch.t.Dir.MayRead(review.InChannel(ch.team), c) {
		return nil
	}
	return c
}

func (ch channel) claim(e *readmodel.ChatEvent) (news bool, err error) {
	t := ch.t
	c, err := t.Claim(review.ClaimID(e.Subject))
	if err != nil || c.Private() || c.Team != ch.team {
		return false, err
	}
	e.Claim, e.Repo = ch.quotable(c), c.Repo
	_, err = t.One(`SELECT CAST(sum(sessions) AS BIGINT) FROM claims JOIN reach ON claim_id = id WHERE family_id = ?`, db.Args{c.Family}, &e.Sessions)
	if err != nil || e.Kind == readmodel.ChatHold {
		return stillNews(t, readmodel.MailHold, c), err
	}
	// A rejection that misled nobody is the queue's everyday work.
	if news = c.State == review.Revoked || c.State == review.Rejected && e.Sessions > 0; !news || e.Claim == nil {
		return news, nil
	}
	cause, err := t.CauseOf(c)
	if err != nil {
		return false, err
	}
	correction, err := t.LiveSuccessor(review.InChannel(ch.team), c)
	e.Reason, e.Correction = cause.Note, ch.quotable(correction)
	return true, err
}

func (ch channel) conflict(e *readmodel.ChatEvent) (news bool, err error) {
	x, err := ch.t.Conflict(review.ConflictID(e.Subject))
	if err != nil || x.Resolution != "" {
		return false, err
	}
	sides, err := ch.t.ClaimsByID([]review.ClaimID{x.A, x.B})
	if err != nil {
		return false, err
	}
	ours, theirs := sides[x.A], sides[x.B]
	// A flood is one item here as it is in the queue.
	for _, side := range []*review.Claim{theirs, ours} {
		if side.Asked(review.AskFlood) && side.Team == ch.team && !side.Private() {
			e.Kind, e.Subject, e.Repo = readmodel.ChatFlood, side.FloodKey(), side.Repo
			return true, nil
		}
	}
	if ours.Team != ch.team {
		ours, theirs = theirs, ours
	}
	e.Claim, e.Rival, e.Repo = ch.quotable(ours), ch.quotable(theirs), ours.Repo
	return ours.Team == ch.team && !ours.Private() && !theirs.Private(), nil
}

// deadEnd only counts, since an error's lines are for the repository's members.
func (ch channel) deadEnd(e *readmodel.ChatEvent) (news bool, err error) {
	id, _ := strconv.ParseInt(e.Subject, 10, 64) // Anything else names no dead end.
	found, err := ch.t.One(`SELECT repo_id, sessions FROM dead_ends WHERE id = ? AND lines <> ''`, db.Args{id}, &e.Repo, &e.Sessions)
	return found && ch.t.Dir.Repo(e.Repo).Of(ch.team), err
}

package notify

import (
	"context"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// commonRulesOf lists the rules about which a person has yet to answer.
func commonRulesOf(t *claims.Tx, person review.PersonID) ([]*review.Claim, error) {
	ids, err := db.Column[review.ClaimID](t, `SELECT c.id FROM common_rules r JOIN claims c ON c.id = r.claim_id
		WHERE NOT r.declined AND c.author_id = ? AND c.scope = 'private' ORDER BY c.seq`, person)
	if err != nil {
		return nil, err
	}
	rules, err := t.ClaimList(ids)
	return slices.DeleteFunc(rules, func(c *review.Claim) bool { return !t.Dir.StateAt(c, t.Now).Live() }), err
}

// A person's choice about a digest. Without one, the team's reviewers get it.
const (
	digestOn  = "on"
	digestOff = "off"
)

func listSubscribers(t *claims.Tx, team review.TeamID) ([]*review.Person, error) {
	choices := map[review.PersonID]string{}
	var id review.PersonID
	var choice string
	err := t.Each(`SELECT person_id, choice FROM subscriptions WHERE team_id = ?`, db.Args{team}, func() { choices[id] = choice }, &id, &choice)
	reviewers := t.Dir.Reviewers(team)
	return slices.DeleteFunc(t.Dir.AllPeople(), func(p *review.Person) bool {
		wants := choices[p.ID] == digestOn || choices[p.ID] != digestOff && slices.Contains(reviewers, p)
		return !wants || !p.CanSignIn() || !p.Admin && !p.In(team)
	}), err
}

func subscribed(t *claims.Tx, p *review.Person, team review.TeamID) (bool, error) {
	people, err := listSubscribers(t, team)
	return slices.Contains(people, p), err
}

// MailSettings returns a person's choices.
func (s *Service) MailSettings(ctx context.Context, person review.PersonID) (readmodel.MailSettings, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (settings readmodel.MailSettings, err error) {
		p := t.Dir.Person(person)
		settings.Digests = map[review.TeamID]bool{}
		for _, team := range t.Dir.TeamsOf(p) {
			if settings.Digests[team.ID], err = subscribed(t, p, team.ID); err != nil {
				return settings, err
			}
		}
		if settings.CompareRules, err = t.One(`SELECT person_id FROM rule_sharers WHERE person_id = ?`, db.Args{person}, &person); err == nil && settings.CompareRules {
			settings.CommonRules, err = commonRulesOf(t, person)
		}
		return settings, err
	})
}

// SetMailSettings gives a person the digests of exactly these teams, among those
// that they may read. A choice that changes nothing goes on following their role.
func (s *Service) SetMailSettings(ctx context.Context, person review.PersonID, digests []review.TeamID, compareRules bool) error {
	return s.data.Write(ctx, func(t *claims.Tx) error {
		p, err := t.Dir.NeedPerson(person)
		if err != nil {
			return err
		}
		for _, team := range t.Dir.TeamsOf(p) {
			has, err := subscribed(t, p, team.ID)
			if err == nil && has != slices.Contains(digests, team.ID) {
				err = subscribe(t, person, team.ID, !has)
			}
			if err != nil {
				return err
			}
		}
		if compareRules {
			return t.Exec(`INSERT INTO rule_sharers (person_id) VALUES (?) ON CONFLICT DO NOTHING`, person)
		}
		return t.Exec(`DELETE FROM rule_sharers WHERE person_id = ?`, person)
	})
}

func subscribe(t *claims.Tx, person review.PersonID, team review.TeamID, on bool) error {
	choice := digestOff
	if on {
		choice = digestOn
	}
	return t.Exec(`INSERT INTO subscriptions (person_id, team_id, choice, secret) VALUES (?, ?, ?, ?)
		ON CONFLICT (person_id, team_id) DO UPDATE SET choice = excluded.choice`, person, team, choice, db.NewSecret())
}

func subscription(t *claims.Tx, secret string) (person review.PersonID, team *review.Team, err error) {
	var id review.TeamID
	found, err := t.One(`SELECT person_id, team_id FROM subscriptions WHERE secret = ?`, db.Args{secret}, &person, &id)
	if err == nil && !found {
		err = review.Refuse(review.NotFound, "This is not an unsubscribe link of this server.").Try("Sign in, and change the mail settings on your own page.")
	}
	return person, t.Dir.Team(id), err
}

// PeekSubscription names the team whose digest an unsubscribe link would stop.
func (s *Service) PeekSubscription(ctx context.Context, secret string) (*review.Team, error) {
	return claims.View(ctx, s.data, func(t *claims.Tx) (*review.Team, error) {
		_, team, err := subscription(t, secret)
		return team, err
	})
}

// Unsubscribe stops one person's digest of one team, and no other mail.
func (s *Service) Unsubscribe(ctx context.Context, secret string) (*review.Team, error) {
	return claims.Update(ctx, s.data, func(t *claims.Tx) (*review.Team, error) {
		person, team, err := subscription(t, secret)
		if err != nil {
			return nil, err
		}
		return team, subscribe(t, person, team.ID, false)
	})
}

// ScheduleDigests queues each team's digest once its time has come. After
// downtime that is one digest, for the latest week.
func (s *Service) ScheduleDigests(ctx context.Context) error {
	teams, err := claims.View(ctx, s.data, func(t *claims.Tx) (due []review.TeamID, err error) {
		for _, team := range t.Dir.AllTeams() {
			if owed, err := digestOwed(t, team); err != nil {
				return nil, err
			} else if owed {
				due = append(due, team.ID)
			}
		}
		return due, nil
	})
	if err != nil {
		return err
	}
	return db.InBatches(ctx, s.data.Write, teams, func(t *claims.Tx, id review.TeamID) error {
		team := t.Dir.Team(id)
		if owed, err := digestOwed(t, team); err != nil || !owed {
			return err
		}
		if _, err := queueDigest(t, team, 0); err != nil {
			return err
		}
		return t.Exec(`INSERT INTO digest_weeks (team_id, week) VALUES (?, ?) ON CONFLICT (team_id) DO UPDATE SET week = excluded.week`,
			id, team.Policy.DigestWeek(t.Now))
	})
}

func digestOwed(t *claims.Tx, team *review.Team) (bool, error) {
	var last string
	var founded time.Time
	// The event that added a team follows its id in the sequence.
	_, err := t.One(`SELECT coalesce((SELECT week FROM digest_weeks WHERE team_id = ?), ''), at FROM events WHERE seq > ? ORDER BY seq LIMIT 1`,
		db.Args{team.ID, team.ID}, &last, &founded)
	return last < team.Policy.DigestWeek(t.Now) && team.Policy.OwesDigest(founded, t.Now), err
}

// DigestQueued counts what became of a team's subscribers on demand.
type DigestQueued struct {
	Queued int
	// Channels counts the chat channels for which it was queued.
	Channels int
	// Current have this week's digest already, and no claim has changed since.
	Current int
	// Empty have nothing to be told.
	Empty int
}

// QueueDigest queues this week's digest of a team now.
func (s *Service) QueueDigest(ctx context.Context, id review.TeamID) (DigestQueued, error) {
	var changed review.Seq
	var empty []review.PersonID
	err := s.data.Read(ctx, func(t *claims.Tx) error {
		people, err := listSubscribers(t, id)
		if err != nil {
			return err
		}
		for _, p := range people {
			if d, err := loadDigest(t, p, t.Dir.Team(id)); err != nil {
				return err
			} else if d.Empty() {
				empty = append(empty, p.ID)
			}
		}
		_, err = t.One(`SELECT seq FROM events WHERE team_id = ? AND claim_id <> '' ORDER BY seq DESC LIMIT 1`, db.Args{id}, &changed)
		return err
	})
	if err != nil {
		return DigestQueued{}, err
	}
	return claims.Update(ctx, s.data, func(t *claims.Tx) (DigestQueued, error) { return queueDigest(t, t.Dir.Team(id), changed, empty...) })
}

// queueDigest passes over whoever has this week's digest on its way, or was sent
// one that was queued after since.
func queueDigest(t *claims.Tx, team *review.Team, since review.Seq, empty ...review.PersonID) (out DigestQueued, err error) {
	people, err := listSubscribers(t, team.ID)
	if err != nil {
		return out, err
	}
	if out.Channels, err = announceDigest(t, team, since); err != nil {
		return out, err
	}
	week := team.Policy.DigestWeek(t.Now)
	current, err := db.Column[review.PersonID](t, `SELECT person_id FROM mails WHERE person_id IN (?) AND kind = 'digest' AND team_id = ?
		AND (state = 'queued' OR state = 'sent' AND detail = ? AND seq > ?)`, personIDs(people), team.ID, week, since)
	for _, p := range people {
		switch {
		case err != nil:
			return out, err
		case slices.Contains(empty, p.ID):
			out.Empty++
		case slices.Contains(current, p.ID):
			out.Current++
		default:
			out.Queued++
			err = t.Exec(`INSERT INTO subscriptions (person_id, team_id, choice, secret) VALUES (?, ?, '', ?) ON CONFLICT DO NOTHING`, p.ID, team.ID, db.NewSecret())
			if err == nil {
				_, err = addMail(t, readmodel.Mail{Kind: readmodel.MailDigest, Person: p.ID, Team: team.ID, Detail: week, DueAt: t.Now})
			}
		}
	}
	return out, err
}

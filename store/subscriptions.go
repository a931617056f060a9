package store

import (
	"context"
	"slices"
	"time"

	"hearsay/review"
	"hearsay/review/desk"
)

// A person's choice about a digest. Without one, the team's reviewers get it.
const (
	digestOn  = "on"
	digestOff = "off"
)

func (t *tx) subscribers(team review.TeamID) ([]*review.Person, error) {
	choices := map[review.PersonID]string{}
	var id review.PersonID
	var choice string
	err := t.each(`SELECT person_id, choice FROM subscriptions WHERE team_id = ?`, args{team}, func() { choices[id] = choice }, &id, &choice)
	reviewers := t.dir.Reviewers(team)
	return slices.DeleteFunc(t.dir.AllPeople(), func(p *review.Person) bool {
		wants := choices[p.ID] == digestOn || choices[p.ID] != digestOff && slices.Contains(reviewers, p)
		return !wants || !p.CanSignIn() || !p.Admin && !p.In(team)
	}), err
}

func (t *tx) subscribed(p *review.Person, team review.TeamID) (bool, error) {
	people, err := t.subscribers(team)
	return slices.Contains(people, p), err
}

// MailSettings returns a person's choices.
func (s *Store) MailSettings(ctx context.Context, person review.PersonID) (desk.MailSettings, error) {
	return view(ctx, s, func(t *tx) (settings desk.MailSettings, err error) {
		p := t.dir.Person(person)
		settings.Digests = map[review.TeamID]bool{}
		for _, team := range t.dir.TeamsOf(p) {
			if settings.Digests[team.ID], err = t.subscribed(p, team.ID); err != nil {
				return settings, err
			}
		}
		if settings.CompareRules, err = t.one(`SELECT person_id FROM rule_sharers WHERE person_id = ?`, args{person}, &person); err == nil && settings.CompareRules {
			settings.CommonRules, err = t.commonRulesOf(person)
		}
		return settings, err
	})
}

// SetMailSettings gives a person the digests of exactly these teams, among those
// that they may read. A choice that changes nothing goes on following their role.
func (s *Store) SetMailSettings(ctx context.Context, person review.PersonID, digests []review.TeamID, compareRules bool) error {
	return s.write(ctx, func(t *tx) error {
		p, err := t.dir.NeedPerson(person)
		if err != nil {
			return err
		}
		for _, team := range t.dir.TeamsOf(p) {
			has, err := t.subscribed(p, team.ID)
			if err == nil && has != slices.Contains(digests, team.ID) {
				err = t.subscribe(person, team.ID, !has)
			}
			if err != nil {
				return err
			}
		}
		if compareRules {
			return t.exec(`INSERT INTO rule_sharers (person_id) VALUES (?) ON CONFLICT DO NOTHING`, person)
		}
		return t.exec(`DELETE FROM rule_sharers WHERE person_id = ?`, person)
	})
}

func (t *tx) subscribe(person review.PersonID, team review.TeamID, on bool) error {
	choice := digestOff
	if on {
		choice = digestOn
	}
	return t.exec(`INSERT INTO subscriptions (person_id, team_id, choice, secret) VALUES (?, ?, ?, ?)
		ON CONFLICT (person_id, team_id) DO UPDATE SET choice = excluded.choice`, person, team, choice, newSecret())
}

func (t *tx) subscription(secret string) (person review.PersonID, team *review.Team, err error) {
	var id review.TeamID
	found, err := t.one(`SELECT person_id, team_id FROM subscriptions WHERE secret = ?`, args{secret}, &person, &id)
	if err == nil && !found {
		err = review.Refuse(review.NotFound, "This is not an unsubscribe link of this server.").Try("Sign in, and change the mail settings on your own page.")
	}
	return person, t.dir.Team(id), err
}

// PeekSubscription names the team whose digest an unsubscribe link would stop.
func (s *Store) PeekSubscription(ctx context.Context, secret string) (*review.Team, error) {
	return view(ctx, s, func(t *tx) (*review.Team, error) {
		_, team, err := t.subscription(secret)
		return team, err
	})
}

// Unsubscribe stops one person's digest of one team, and no other mail.
func (s *Store) Unsubscribe(ctx context.Context, secret string) (*review.Team, error) {
	return update(ctx, s, func(t *tx) (*review.Team, error) {
		person, team, err := t.subscription(secret)
		if err != nil {
			return nil, err
		}
		return team, t.subscribe(person, team.ID, false)
	})
}

// ScheduleDigests queues each team's digest once its time has come. After
// downtime that is one digest, for the latest week.
func (s *Store) ScheduleDigests(ctx context.Context) error {
	teams, err := view(ctx, s, func(t *tx) (due []review.TeamID, err error) {
		for _, team := range t.dir.AllTeams() {
			if owed, err := t.digestOwed(team); err != nil {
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
	return inBatches(ctx, s, teams, func(t *tx, id review.TeamID) error {
		team := t.dir.Team(id)
		if owed, err := t.digestOwed(team); err != nil || !owed {
			return err
		}
		if _, err := t.queueDigest(team, 0); err != nil {
			return err
		}
		return t.exec(`INSERT INTO digest_weeks (team_id, week) VALUES (?, ?) ON CONFLICT (team_id) DO UPDATE SET week = excluded.week`,
			id, team.Policy.DigestWeek(t.now))
	})
}

func (t *tx) digestOwed(team *review.Team) (bool, error) {
	var last string
	var founded time.Time
	// The event that added a team follows its id in the sequence.
	_, err := t.one(`SELECT coalesce((SELECT week FROM digest_weeks WHERE team_id = ?), ''), at FROM events WHERE seq > ? ORDER BY seq LIMIT 1`,
		args{team.ID, team.ID}, &last, &founded)
	return last < team.Policy.DigestWeek(t.now) && team.Policy.OwesDigest(founded, t.now), err
}

// DigestQueued counts what became of a team's subscribers on demand.
type DigestQueued struct {
	Queued int
	// Current have this week's digest already, and no claim has changed since.
	Current int
	// Empty have nothing to be told.
	Empty int
}

// QueueDigest queues this week's digest of a team now.
func (s *Store) QueueDigest(ctx context.Context, id review.TeamID) (DigestQueued, error) {
	var changed review.Seq
	var empty []review.PersonID
	err := s.read(ctx, func(t *tx) error {
		people, err := t.subscribers(id)
		if err != nil {
			return err
		}
		for _, p := range people {
			if d, err := t.digest(p, t.dir.Team(id)); err != nil {
				return err
			} else if d.Empty() {
				empty = append(empty, p.ID)
			}
		}
		_, err = t.one(`SELECT seq FROM events WHERE team_id = ? AND claim_id <> '' ORDER BY seq DESC LIMIT 1`, args{id}, &changed)
		return err
	})
	if err != nil {
		return DigestQueued{}, err
	}
	return update(ctx, s, func(t *tx) (DigestQueued, error) { return t.queueDigest(t.dir.Team(id), changed, empty...) })
}

// queueDigest passes over whoever has this week's digest on its way, or was sent
// one that was queued after since.
func (t *tx) queueDigest(team *review.Team, since review.Seq, empty ...review.PersonID) (out DigestQueued, err error) {
	people, err := t.subscribers(team.ID)
	if err != nil {
		return out, err
	}
	week := team.Policy.DigestWeek(t.now)
	current, err := column[review.PersonID](t, `SELECT person_id FROM mails WHERE person_id IN (?) AND kind = 'digest' AND team_id = ?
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
			err = t.exec(`INSERT INTO subscriptions (person_id, team_id, choice, secret) VALUES (?, ?, '', ?) ON CONFLICT DO NOTHING`, p.ID, team.ID, newSecret())
			if err == nil {
				_, err = t.addMail(desk.Mail{Kind: desk.MailDigest, Person: p.ID, Team: team.ID, Detail: week, DueAt: t.now})
			}
		}
	}
	return out, err
}

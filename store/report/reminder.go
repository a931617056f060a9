package report

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// Remind counts the items that need a reviewer, once a day. Asked again on that
// day, on any machine, it returns zero. A day is that of the first team that they own.
func (s *Service) Remind(ctx context.Context, person review.PersonID) (int, error) {
	day, err := claims.View(ctx, s.data, func(t *claims.Tx) (string, error) {
		p, zone := t.Dir.Person(person), time.UTC
		if !p.Reviews() {
			return "", nil
		}
		for _, team := range t.Dir.AllTeams() {
			if p.Roles[team.ID] == review.RoleOwner {
				zone = team.Policy.Zone()
				break
			}
		}
		today := t.Now.In(zone).Format(time.DateOnly)
		if told, err := t.One(`SELECT day FROM reminders WHERE person_id = ? AND day >= ?`, db.Args{person, today}, new(string)); err != nil || told {
			return "", err
		}
		return today, nil
	})
	if err != nil || day == "" {
		return 0, err
	}
	awaiting, err := s.Awaiting(ctx, person)
	if err != nil || awaiting == 0 {
		return 0, err
	}
	return claims.Update(ctx, s.data, func(t *claims.Tx) (int, error) {
		first, err := t.Affected(`INSERT INTO reminders (person_id, day) VALUES (?, ?)
			ON CONFLICT (person_id) DO UPDATE SET day = excluded.day WHERE reminders.day < excluded.day`, person, day)
		if err != nil || first == 0 {
			return 0, err
		}
		return awaiting, nil
	})
}

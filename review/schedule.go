package review

import (
	"fmt"
	"strings"
	"time"
)

// Zone is the team's time zone, which was checked when it was set.
func (p *Policy) Zone() *time.Location {
	zone, err := time.LoadLocation(p.TimeZone)
	if err != nil {
		return time.UTC
	}
	return zone
}

// LastDigest is the latest moment, up to now, at which a digest was due.
func (p *Policy) LastDigest(now time.Time) time.Time {
	local := now.In(p.Zone())
	var due time.Time
	for back := range 8 {
		// Noon names the day even where a clock change skips midnight.
		noon := time.Date(local.Year(), local.Month(), local.Day()-back, 12, 0, 0, 0, local.Location())
		if due = time.Date(noon.Year(), noon.Month(), noon.Day(), p.DigestHour, 0, 0, 0, noon.Location()); due.Day() != noon.Day() {
			due = due.Add(time.Hour)
		}
		if strings.EqualFold(noon.Weekday().String(), p.DigestDay) && !due.After(now) {
			break
		}
	}
	return due
}

// DigestWeek names the calendar week of the last digest, in a way that sorts.
// Moving the day within a week therefore brings no second digest.
func (p *Policy) DigestWeek(now time.Time) string {
	year, week := p.LastDigest(now).ISOWeek()
	return fmt.Sprintf("%04d-W%02d", year, week)
}

// OwesDigest reports whether the last digest applies to a team founded then. A
// new team waits for its first, unless it has chosen a time that just passed.
func (p *Policy) OwesDigest(founded, now time.Time) bool {
	due, usual := p.LastDigest(now), DefaultPolicy()
	return !due.Before(founded) || now.Sub(due) < Days(1) && !due.Equal(usual.LastDigest(now))
}

// Recipient is who reads the mail that concerns a person: they, or a service
// account's sponsor. It is nil if that person cannot sign in.
func (d *Directory) Recipient(id PersonID) *Person {
	p := d.People[id]
	if p != nil && p.Service {
		p = d.People[p.Sponsor]
	}
	if p == nil || !p.CanSignIn() {
		return nil
	}
	return p
}

// TeamsOf lists the teams whose digest and insights a person may read.
func (d *Directory) TeamsOf(p *Person) []*Team {
	return Without(d.AllTeams(), func(t *Team) bool { return !p.Admin && !p.In(t.ID) })
}

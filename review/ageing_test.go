package review

import (
	"testing"
	"time"
)

func TestPastDate(t *testing.T) {
	now := time.Date(2027, time.April, 10, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"Frozen until 2027-04-09.": "2027-04-09", "Frozen until 2027-04-10": "", "from 2026-01-05 to 2026-02-01": "2026-02-01",
		"Ends on March 3rd, 2027": "March 3rd, 2027", "bis 1.3.2027": "1.3.2027", "by the 2nd of Sept. 2026": "2nd of Sept. 2026",
		"Due in March 2027": "March 2027", "Due in April 2027": "", "Ships in Q1 2027": "Q1 2027", "Ships in Q2 2027": "", "at 2026-12-01T09:00:00Z": "2026-12-01",
		"Run db/2026-01-05_add.sql": "", "api-version=2024-06-01": "", "CVE-2024-12 and port 2020": "", "2026-13-40": "", "ubuntu 2022.04": "",
	} {
		if got := PastDate(text, now); got != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestTheDigestFollowsLocalTime(t *testing.T) {
	for _, c := range []struct {
		zone, day string
		hour      int
		now, want string
	}{
		{"UTC", "monday", 9, "2027-01-04T08:59:00Z", "2026-12-28T09:00:00Z"},
		{"Pacific/Auckland", "monday", 9, "2027-01-03T20:00:00Z", "2027-01-03T20:00:00Z"},
		{"Europe/Berlin", "monday", 9, "2027-03-29T07:30:00Z", "2027-03-29T07:00:00Z"},
		{"America/Havana", "sunday", 0, "2027-03-14T12:00:00Z", "2027-03-14T05:00:00Z"}, // That midnight is skipped.
	} {
		now, _ := time.Parse(time.RFC3339, c.now)
		p := Policy{TimeZone: c.zone, DigestDay: c.day, DigestHour: c.hour}
		if got := p.LastDigest(now).UTC().Format(time.RFC3339); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

package review

import (
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // A team's zone must resolve on hosts without a zone database.
)

// Gate says whether a repository's candidates travel before anyone reviews them.
type Gate string

// The settings of repo_gate.
const (
	GateOpen   Gate = "open"
	GateReview Gate = "review"
)

// Policy is a team's choice of the numbers in the rules. PolicyKeys explains each.
type Policy struct {
	RepoGate            Gate   `json:"repo_gate"`
	ConfirmationsNeeded int    `json:"confirmations_needed"`
	BreakerLimit        int    `json:"breaker_limit"`
	BreakerRepos        int    `json:"breaker_repos"`
	BreakerTotal        int    `json:"breaker_total"`
	SuspectLimit        int    `json:"suspect_limit"`
	StatusDays          int    `json:"status_days"`
	CandidateDays       int    `json:"candidate_days"`
	IdleDays            int    `json:"idle_days"`
	QueryDays           int    `json:"query_days"`
	DigestDay           string `json:"digest_day"`
	DigestHour          int    `json:"digest_hour"`
	TimeZone            string `json:"time_zone"`
}

// DefaultPolicy is what a new team starts with.
func DefaultPolicy() Policy {
	return Policy{
		RepoGate: GateOpen, ConfirmationsNeeded: 2, BreakerRepos: 5, BreakerTotal: 50, SuspectLimit: 50,
		StatusDays: 14, CandidateDays: 30, IdleDays: 90, QueryDays: 30,
		DigestDay: "monday", DigestHour: 9, TimeZone: "UTC",
	}
}

// PolicyKey is one setting as commands and forms show it.
type PolicyKey struct {
	Name, Help string
	// Choices lists the values of a setting that has only a few.
	Choices []string
	// Get returns the value as Set reads it.
	Get func(*Policy) string
	set func(*Policy, string) *Error
}

// PolicyKeys lists every setting.
func PolicyKeys() []PolicyKey {
	const most = 1_000_000_000
	days := []string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"}
	return []PolicyKey{
		choiceKey("repo_gate", "open lets a new claim travel in its repository, labelled unreviewed; review makes it wait for an owner or for corroboration.",
			[]string{string(GateOpen), string(GateReview)}, func(p *Policy) *string { return (*string)(&p.RepoGate) }),
		numberKey("confirmations_needed", "Independent confirmations, each by another member and with evidence, that corroborate a claim.",
			1, 100, func(p *Policy) *int { return &p.ConfirmationsNeeded }),
		numberKey("breaker_limit", "Sessions that an unapproved claim may reach in an hour. 0 learns the limit from the log.",
			0, most, func(p *Policy) *int { return &p.BreakerLimit }),
		numberKey("breaker_repos", "Repositories that an unapproved claim may reach in an hour.",
			1, most, func(p *Policy) *int { return &p.BreakerRepos }),
		numberKey("breaker_total", "Sessions that an unapproved claim may reach in all.",
			1, most, func(p *Policy) *int { return &p.BreakerTotal }),
		numberKey("suspect_limit", "Claims that one revocation flags as suspect before it flags only the related ones.",
			1, 10_000, func(p *Policy) *int { return &p.SuspectLimit }),
		numberKey("status_days", "Days until a status expires.",
			1, 3650, func(p *Policy) *int { return &p.StatusDays }),
		numberKey("candidate_days", "Days until a candidate that nobody confirmed or reviewed expires.",
			1, 3650, func(p *Policy) *int { return &p.CandidateDays }),
		numberKey("idle_days", "Days until a fact that nobody was given expires.",
			1, 3650, func(p *Policy) *int { return &p.IdleDays }),
		numberKey("query_days", "Days that the text of a query, and the files that it named, are kept.",
			1, 3650, func(p *Policy) *int { return &p.QueryDays }),
		choiceKey("digest_day", "The day of the weekly digest.", days, func(p *Policy) *string { return &p.DigestDay }),
		numberKey("digest_hour", "The hour of the weekly digest, 0 to 23.", 0, 23, func(p *Policy) *int { return &p.DigestHour }),
		{
			Name: "time_zone", Help: "The time zone of the weekly digest, such as Europe/Berlin.",
			Get: func(p *Policy) string { return p.TimeZone }, set: setTimeZone,
		},
	}
}

// Set changes one setting, or says why it cannot.
func (p *Policy) Set(name, value string) error {
	var names []string
	for _, key := range PolicyKeys() {
		if key.Name == name {
			if err := key.set(p, strings.TrimSpace(value)); err != nil {
				return err
			}
			return nil
		}
		names = append(names, key.Name)
	}
	return BadField(name, "There is no policy setting %q.", Clip(name, 60)).Try("Use one of %s.", strings.Join(names, ", "))
}

func choiceKey(name, help string, choices []string, field func(*Policy) *string) PolicyKey {
	return PolicyKey{
		Name: name, Help: help, Choices: choices,
		Get: func(p *Policy) string { return *field(p) },
		set: func(p *Policy, value string) *Error {
			value = strings.ToLower(value)
			if !slices.Contains(choices, value) {
				return notOneOf(name, value, choices)
			}
			*field(p) = value
			return nil
		},
	}
}

func numberKey(name, help string, least, most int, field func(*Policy) *int) PolicyKey {
	return PolicyKey{
		Name: name, Help: help,
		Get: func(p *Policy) string { return strconv.Itoa(*field(p)) },
		set: func(p *Policy, value string) *Error {
			n, err := strconv.Atoi(value)
			if err != nil || n < least || n > most {
				return BadField(name, "%s cannot be %q.", name, Clip(value, 60)).Try("Use a whole number from %d to %d.", least, most)
			}
			*field(p) = n
			return nil
		},
	}
}

func setTimeZone(p *Policy, value string) *Error {
	// "Local" would differ between servers.
	if _, err := time.LoadLocation(value); err != nil || value == "" || value == "Local" {
		return BadField("time_zone", "%q is not a time zone.", Clip(value, 60)).Try("Use an IANA name such as Europe/Berlin or UTC.")
	}
	p.TimeZone = value
	return nil
}

// Days converts a policy's count of days.
func Days(n int) time.Duration { return time.Duration(n) * 24 * time.Hour }

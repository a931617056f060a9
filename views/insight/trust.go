package insight

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"hearsay/review"
	"hearsay/review/readmodel"
	"hearsay/views"
)

func share(label string, part, whole int) Bar {
	return Bar{Label: label, Size: ratio(part, whole), Value: percent(part, whole) + " · " + outOf(part, whole)}
}

func outOf(part, whole int) string { return views.Number(part) + " of " + views.Number(whole) }

func revoked(l *readmodel.Stats) []*readmodel.ClaimTally {
	return where(l.Claims, func(c *readmodel.ClaimTally) bool { return !c.RevokedAt.IsZero() })
}

func life(c *readmodel.ClaimTally) time.Duration { return max(0, c.RevokedAt.Sub(c.CreatedAt)) }

// revocation is a measure with a bar for each of the worst revoked claims.
func revocation(m Measure, claims []*readmodel.ClaimTally, bar func(*readmodel.ClaimTally) Bar) Measure {
	slices.SortStableFunc(claims, func(a, b *readmodel.ClaimTally) int { return cmp.Compare(bar(b).Size, bar(a).Size) })
	for _, c := range claims[:min(len(claims), mostBars)] {
		m.Bars = append(m.Bars, bar(c))
	}
	m.Sample, m.Unit, m.Bars = len(claims), "revoked claim", scaled(m.Bars)
	m.Columns = []string{"Sessions reached", "Hours to revocation", "Written", "Revoked"}
	m.Rows = func() []Row {
		return claimRows(claims, func(c *readmodel.ClaimTally) []string {
			return []string{strconv.Itoa(c.Reach), hours(life(c)), stamp(c.CreatedAt), stamp(c.RevokedAt)}
		})
	}
	return m.need(1)
}

func reach(l *readmodel.Stats) Measure {
	claims := revoked(l)
	middle := median(claims, func(c *readmodel.ClaimTally) float64 { return float64(c.Reach) })
	return revocation(Measure{
		Key: "reach", Title: "Sessions reached by revoked claims",
		Definition: "For each claim revoked in the period and not reinstated: the sessions given it while it was live, its writer's aside. The chart has the widest.",
		Figure:     views.Count(sum(claims, func(c *readmodel.ClaimTally) int { return c.Reach }), "session"),
		Counts:     fmt.Sprintf("in all; the median is %g for a claim", middle),
	}, claims, func(c *readmodel.ClaimTally) Bar {
		return Bar{Claim: c.ID, Size: float64(c.Reach), Value: views.Count(c.Reach, "session")}
	})
}

func timeToRevocation(l *readmodel.Stats) Measure {
	claims := revoked(l)
	return revocation(Measure{
		Key: "revocation", Title: "Time to revocation",
		Definition: "For the same claims: the time from when each was written until it was revoked. The chart has the slowest.",
		Figure:     span(median(claims, life)), Counts: "is the median",
	}, claims, func(c *readmodel.ClaimTally) Bar {
		return Bar{Claim: c.ID, Size: life(c).Hours(), Value: span(life(c))}
	})
}

func echoes(l *readmodel.Stats) Measure {
	all := func(c *readmodel.ClaimTally) int { return c.Echoes + c.Independent }
	n, total := sum(l.Claims, func(c *readmodel.ClaimTally) int { return c.Echoes }), sum(l.Claims, all)
	m := Measure{
		Key: "echoes", Title: "Confirmations that were echoes",
		Definition: "An echo is a confirmation by a session that had already been exposed to the claim, so it adds no observation. The chart has their share in each week.",
		Figure:     percent(n, total), Counts: outOf(n, total) + " confirmations were echoes", Sample: total, Unit: "confirmation",
		Weekly: true, Columns: []string{"Echoes", "Independent"},
		Rows: func() []Row {
			return claimRows(ranked(l.Claims, all), func(c *readmodel.ClaimTally) []string { return numbers(c.Echoes, c.Independent) })
		},
	}
	for _, w := range l.Weeks {
		bar := share(w.Start.Format("2 Jan"), w.Echoes, w.Echoes+w.Independent)
		bar.Unknown = w.Echoes+w.Independent == 0
		m.Bars = append(m.Bars, bar)
	}
	m.Top = "100%"
	return m.need(leastSample)
}

func repeats(l *readmodel.Stats) Measure {
	restated, found := sum(l.Claims, func(c *readmodel.ClaimTally) int { return c.Restated }), sum(l.Claims, func(c *readmodel.ClaimTally) int { return c.Rediscovered })
	writes := totals(l).Writes
	return Measure{
		Key: "repeats", Title: "Repeated corrections",
		Definition: "Writes that show a lesson did not travel: a rejected or revoked statement written again, or a live one found anew by a session " +
			"that was never exposed to it. Blind sessions are kept from claims on purpose, and do not count as finding one anew.",
		Figure: percent(restated+found, writes), Counts: outOf(restated+found, writes) + " writes repeated a lesson", Sample: writes, Unit: "write",
		Bars: scaled([]Bar{
			{Label: "Refuted, and written again", Size: float64(restated), Value: views.Number(restated)},
			{Label: "Live, and found anew", Size: float64(found), Value: views.Number(found)},
		}),
		Columns: []string{"Written again when refuted", "Found anew"},
		Rows: func() []Row {
			return claimRows(ranked(l.Claims, func(c *readmodel.ClaimTally) int { return c.Restated + c.Rediscovered }),
				func(c *readmodel.ClaimTally) []string { return numbers(c.Restated, c.Rediscovered) })
		},
	}.need(leastSample)
}

func refutations(l *readmodel.Stats) Measure {
	claims := where(l.Claims, func(c *readmodel.ClaimTally) bool { return c.New })
	in := func(claims []*readmodel.ClaimTally, state review.State) int {
		return len(where(claims, func(c *readmodel.ClaimTally) bool { return c.State == state }))
	}
	rejected, revoked := in(claims, review.Rejected), in(claims, review.Revoked)
	m := Measure{
		Key: "agents", Title: "Rejected and revoked, by agent",
		Definition: "Of the claims that each agent wrote in the period, the share that now stands rejected or revoked. A claim that nobody reviewed counts as neither. " +
			"Imported lines are left out.",
		Figure: percent(rejected+revoked, len(claims)), Sample: len(claims), Unit: "new claim",
		Counts:  fmt.Sprintf("%s rejected and %s revoked, of %s", views.Number(rejected), views.Number(revoked), views.Number(len(claims))),
		Columns: []string{"Agent", "State", "Written"},
		Rows: func() []Row {
			rank := func(c *readmodel.ClaimTally) int { return map[bool]int{true: 2, false: 1}[c.State.Refuted()] }
			return claimRows(ranked(claims, rank), func(c *readmodel.ClaimTally) []string { return []string{c.Agent, string(c.State), stamp(c.CreatedAt)} })
		},
	}
	byAgent := map[string][]*readmodel.ClaimTally{}
	for _, c := range claims {
		byAgent[c.Agent] = append(byAgent[c.Agent], c)
	}
	agents := slices.SortedFunc(maps.Keys(byAgent), func(a, b string) int { return cmp.Or(len(byAgent[b])-len(byAgent[a]), cmp.Compare(a, b)) })
	for _, agent := range agents[:min(len(agents), 2*mostBars)] {
		own := byAgent[agent]
		rejected, revoked := in(own, review.Rejected), in(own, review.Revoked)
		bar := Bar{
			Label: agent, Size: ratio(rejected+revoked, len(own)),
			Value: fmt.Sprintf("%s rejected · %s revoked · of %s", percent(rejected, len(own)), percent(revoked, len(own)), views.Number(len(own))),
		}
		if len(own) < leastSample {
			bar.Unknown, bar.Value = true, "too few: "+outOf(rejected+revoked, len(own))
		}
		m.Bars = append(m.Bars, bar)
	}
	return m.need(leastSample)
}

func reviewWait(l *readmodel.Stats) Measure {
	wait := func(c *readmodel.ClaimTally) time.Duration { return max(0, c.DecidedAt.Sub(c.CreatedAt)) }
	claims := where(l.Claims, func(c *readmodel.ClaimTally) bool { return !c.DecidedAt.IsZero() })
	slices.SortStableFunc(claims, func(a, b *readmodel.ClaimTally) int { return cmp.Compare(wait(b), wait(a)) })
	waiting := len(where(l.Claims, func(c *readmodel.ClaimTally) bool { return c.Undecided }))
	m := Measure{
		Key: "wait", Title: "Review wait",
		Definition: "For each claim first decided in the period: the time from when it was written until a person decided. Those still waiting are not in the median.",
		Figure:     span(median(claims, wait)), Sample: len(claims), Unit: "first decision",
		Counts:  "is the median; " + views.Count(waiting, "claim") + " still waiting",
		Columns: []string{"Hours waited", "Written", "Decided"},
		Rows: func() []Row {
			return claimRows(claims, func(c *readmodel.ClaimTally) []string {
				return []string{hours(wait(c)), stamp(c.CreatedAt), stamp(c.DecidedAt)}
			})
		},
	}
	edges := []time.Duration{time.Hour, review.Days(1), readmodel.Week}
	counts := make([]int, len(edges)+1)
	for _, c := range claims {
		i, _ := slices.BinarySearch(edges, wait(c))
		counts[i]++
	}
	for i, label := range []string{"Within an hour", "Within a day", "Within a week", "Longer"} {
		m.Bars = append(m.Bars, share(label, counts[i], len(claims)))
	}
	if m = m.need(leastSample); len(claims) < leastSample && len(claims)+waiting > 0 {
		m.Counts = views.Count(waiting, "claim") + " still waiting"
	}
	return m
}

package client

import (
	"maps"
	"time"
)

// sameEventWindow is longer than all of one event's hooks can take in turn.
const sameEventWindow = 15 * time.Second

// FirstToSee reports whether a hook is the first to see an event, which a harness
// gives to the project's hook and to the user's. A hook that sees the same again
// has a new event.
func FirstToSee(session, hook string, event []byte) bool {
	type sightings struct {
		At     time.Time      `json:"at"`
		ByHook map[string]int `json:"by_hook"`
	}
	first, key := true, digest(event)[:16]
	// Where nothing can be saved, every hook answers.
	_, _ = update("session-events-"+digest([]byte(session))[:32], func(events *map[string]sightings) {
		if *events == nil {
			*events = map[string]sightings{}
		}
		maps.DeleteFunc(*events, func(_ string, s sightings) bool { return time.Since(s.At) > sameEventWindow })
		counts := map[string]int{}
		maps.Copy(counts, (*events)[key].ByHook)
		for _, n := range counts {
			first = first && n <= counts[hook]
		}
		counts[hook]++
		(*events)[key] = sightings{time.Now(), counts}
	})
	return first
}

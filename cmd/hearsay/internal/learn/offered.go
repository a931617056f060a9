package learn

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
)

// Outcome is what became of an episode in a run. It precedes the episode's keys in the history's file.
type Outcome string

// The outcomes.
const (
	// Worded episodes went to an agent that wrote something.
	Worded Outcome = ""
	// Ignored ones went to an agent that wrote nothing, which may not have been able to.
	Ignored Outcome = "?"
	// Postponed ones were asked for again, and did not fit in that run.
	Postponed Outcome = "+"
)

// History says what earlier runs did with a project's episodes. It holds only hashes, and is
// kept with the user's settings, since a cache may be emptied at any time.
type History struct {
	path              string
	worded, postponed map[string]bool
	// ignored has the place in the file at which each key was last ignored.
	ignored map[string]int
}

// OpenHistory reads a project's history, which is empty before its first run.
func OpenHistory(project client.Project) (*History, error) {
	config, err := client.ConfigPath()
	if err != nil {
		return nil, err
	}
	h := &History{filepath.Join(filepath.Dir(config), "learned", key("project", project.Key())), map[string]bool{}, map[string]bool{}, map[string]int{}}
	content, err := os.ReadFile(h.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for i, line := range strings.Fields(string(content)) {
		if key, found := strings.CutPrefix(line, string(Ignored)); found {
			h.ignored[key] = i + 1
			continue
		}
		key, postponed := strings.CutPrefix(line, string(Postponed))
		h.worded[key], h.postponed[key] = !postponed, postponed
	}
	return h, nil
}

// Unworded leaves out the episodes that an agent has worded.
func (h *History) Unworded(episodes []Episode) []Episode {
	return slices.DeleteFunc(episodes, func(e Episode) bool { return e.in(h.worded) })
}

// Next puts the episodes in the order to hand them over, so that repeating a run reaches them all:
// it finishes what was postponed before starting over, and takes ignored ones last.
func (h *History) Next(episodes []Episode) []Episode {
	if slices.ContainsFunc(episodes, func(e Episode) bool { return e.in(h.postponed) }) {
		episodes = h.Unworded(episodes)
	}
	slices.SortStableFunc(episodes, func(a, b Episode) int { return h.ignored[a.keys[0]] - h.ignored[b.keys[0]] })
	return episodes
}

func (e Episode) in(keys map[string]bool) bool {
	return slices.ContainsFunc(e.keys, func(key string) bool { return keys[key] })
}

// Record notes an outcome for later runs.
func (h *History) Record(outcome Outcome, episodes []Episode) error {
	var lines strings.Builder
	for _, e := range episodes {
		for _, key := range slices.Compact(slices.Sorted(slices.Values(e.keys))) {
			lines.WriteString(string(outcome) + key + "\n")
		}
	}
	if err := os.MkdirAll(filepath.Dir(h.path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(h.path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lines.String())
	return errors.Join(err, file.Close())
}

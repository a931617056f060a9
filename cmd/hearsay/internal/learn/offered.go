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
	// Worded episodes went to an agent that ended well, whether or not it found them worth a claim.
	Worded Outcome = ""
	// Postponed ones were asked for again, and did not fit in that run.
	Postponed Outcome = "+"
)

// History says what earlier runs did with a project's episodes. It holds only hashes, and is
// kept with the user's settings, since a cache may be emptied at any time.
type History struct {
	path              string
	worded, postponed map[string]bool
}

// OpenHistory reads a project's history, which is empty before its first run.
func OpenHistory(project client.Project) (*History, error) {
	config, err := client.ConfigPath()
	if err != nil {
		return nil, err
	}
	h := &History{filepath.Join(filepath.Dir(config), "learned", key("project", project.Key())), map[string]bool{}, map[string]bool{}}
	content, err := os.ReadFile(h.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range strings.FieldsSeq(string(content)) {
		key, postponed := strings.CutPrefix(line, string(Postponed))
		h.worded[key], h.postponed[key] = !postponed, postponed
	}
	return h, nil
}

// Unworded leaves out the episodes that an agent has worded.
func (h *History) Unworded(episodes []Episode) []Episode {
	return slices.DeleteFunc(episodes, func(e Episode) bool { return e.in(h.worded) })
}

// Next finishes what was postponed before starting over, so that repeating a run reaches every episode.
func (h *History) Next(episodes []Episode) []Episode {
	if slices.ContainsFunc(episodes, func(e Episode) bool { return e.in(h.postponed) }) {
		return h.Unworded(episodes)
	}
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

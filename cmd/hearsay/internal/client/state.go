package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"hearsay/review"
	"hearsay/web/wire"
)

// stateTTL is how long an idle session's state is kept.
const stateTTL = 30 * 24 * time.Hour

// State is what one hook call leaves for the next in the same session. Apart from
// a postponed prompt it holds ids only. Losing it is safe: the session is then registered again.
type State struct {
	Registered bool   `json:"registered,omitempty"`
	Parent     string `json:"parent,omitempty"`
	Root       string `json:"root,omitempty"`
	// Repo and Branch are what the server was last told.
	Repo   string `json:"repo,omitempty"`
	Branch string `json:"branch,omitempty"`

	// Acks are the notices that were shown and not yet acknowledged.
	Acks []review.NoticeID `json:"acks,omitempty"`

	Postponed Postponed `json:"postponed,omitzero"`

	Mark Mark `json:"mark,omitzero"`
	// Commits await the server.
	Commits []string `json:"commits,omitempty"`
	// Tree is the working tree before this turn, and RanShell says that a command may have changed it.
	Tree     string `json:"tree,omitempty"`
	RanShell bool   `json:"ran_shell,omitempty"`
	// Idle is set between turns, when what happens in the tree is a person's doing.
	Idle    bool `json:"idle,omitempty"`
	Changed bool `json:"changed,omitempty"`
	Asked   bool `json:"asked,omitempty"`
	// QuietUntil spares every tool call the wait for a server that hangs.
	QuietUntil time.Time `json:"quiet_until,omitzero"`
}

// Postponed is what waits for an event whose text the harness shows.
type Postponed struct {
	Pins bool `json:"pins,omitempty"`
	// Prompt is redacted, and Question is what the agent is asked about it.
	Prompt   string `json:"prompt,omitempty"`
	Question string `json:"question,omitempty"`
}

// Acknowledged drops the acks that a call carried, and queues the notices that
// its answer showed.
func (s *State) Acknowledged(sent []review.NoticeID, shown []wire.Notice) {
	s.Acks = slices.DeleteFunc(s.Acks, func(id review.NoticeID) bool { return slices.Contains(sent, id) })
	for _, notice := range shown {
		if !slices.Contains(s.Acks, notice.ID) && len(s.Acks) < review.MaxListItems {
			s.Acks = append(s.Acks, notice.ID)
		}
	}
}

// Health is what hooks leave for `hearsay doctor` about one project.
type Health struct {
	// Fired is when each harness last ran the hook.
	Fired    map[string]time.Time `json:"fired,omitempty"`
	Failure  string               `json:"failure,omitempty"`
	FailedAt time.Time            `json:"failed_at,omitzero"`
}

// UpdateState changes a session's state, and returns the result. Where nothing
// can be saved, change still sees an empty State.
func (c *Client) UpdateState(session string, change func(*State)) (State, error) {
	return update(c.stateName(session), change)
}

func (c *Client) stateName(session string) string {
	return "session-" + digest([]byte(c.URL + "\n" + c.Token + "\n" + session))[:32]
}

// State returns a session's state.
func (c *Client) State(session string) State {
	state, _ := c.UpdateState(session, nil) // Lost state reads as new.
	return state
}

// UpdateHealth changes the project's record; a nil change only reads it.
func (p Project) UpdateHealth(change func(*Health)) (Health, error) {
	return update("project-"+digest([]byte(p.Key()))[:32], change)
}

// StateDir returns the private folder for what hooks remember.
func StateDir() (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprint("hearsay-", os.Getuid()))
	if cache, err := os.UserCacheDir(); err == nil {
		dir = filepath.Join(cache, "hearsay")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// This fails if someone else made the folder first.
	return dir, os.Chmod(dir, 0o700)
}

// update reads, changes and writes a file under a lock, as hooks run in parallel.
func update[T any](name string, change func(*T)) (value T, err error) {
	file, err := openLocked(name, change != nil)
	if err == nil {
		defer file.Close()
		if content, err := io.ReadAll(file); err != nil || json.Unmarshal(content, &value) != nil {
			value = *new(T)
		}
	}
	if change == nil {
		return value, err
	}
	if change(&value); err != nil {
		return value, err
	}
	content, err := json.Marshal(value)
	if err != nil {
		return value, err
	}
	_, err = file.WriteAt(content, 0)
	return value, errors.Join(err, file.Truncate(int64(len(content))))
}

func openLocked(name string, create bool) (*lockedfile.File, error) {
	dir, err := StateDir()
	if err != nil {
		return nil, err
	}
	flags := os.O_RDWR
	if create {
		flags |= os.O_CREATE
	}
	return lockedfile.OpenFile(filepath.Join(dir, name+".json"), flags, 0o600)
}

// PruneStates deletes the state of sessions that are long over.
func PruneStates() {
	dir, err := StateDir()
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(dir) // What is missed now goes next time.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && (strings.HasPrefix(entry.Name(), "session-") || strings.HasPrefix(entry.Name(), "keys-")) && time.Since(info.ModTime()) > stateTTL {
			os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

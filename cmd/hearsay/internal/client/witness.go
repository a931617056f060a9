package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"hearsay/cmd/hearsay/internal/harness"
)

// WitnessVariable names the file that holds the running witness.
const WitnessVariable = "HEARSAY_WITNESS"

// witnessVariables adds the names that some harnesses need. A hook that missed
// the witness would show the agent the answers.
func witnessVariables() []string {
	names := []string{WitnessVariable}
	for _, h := range harness.All {
		if h.VariablePrefix != "" {
			names = append(names, h.VariablePrefix+WitnessVariable)
		}
	}
	return names
}

// Witness is the session that every hook, MCP server and command beneath
// `hearsay witness` or `hearsay learn` must use, whatever else is saved or set.
type Witness struct {
	URL     string `json:"url"`
	Token   string `json:"token"`
	Repo    string `json:"repo"`
	Session string `json:"session"`
	// Spoiled is set once the agent turns out to have an earlier conversation.
	Spoiled bool `json:"spoiled,omitempty"`

	path string
}

// ErrSpoiled refuses the answers of a witness that was not blind.
var ErrSpoiled = errors.New("the agent resumed an earlier conversation, so it is no blind witness; start it afresh")

// Begin saves the witness in a private folder, and returns the environment
// that puts a process under it.
func (w *Witness) Begin() ([]string, error) {
	dir, err := os.MkdirTemp("", "hearsay-witness-")
	if err != nil {
		return nil, err
	}
	w.path = filepath.Join(dir, "witness.json")
	env := []string{"HEARSAY_SESSION=" + w.Session}
	for _, name := range witnessVariables() {
		env = append(env, name+"="+w.path)
	}
	return env, w.save()
}

// End removes what Begin saved. It returns ErrSpoiled if the witness was.
func (w *Witness) End() error {
	_, err := loadWitness(w.path)
	return errors.Join(err, os.RemoveAll(filepath.Dir(w.path)))
}

// Spoil makes every later call of this witness fail.
func (w *Witness) Spoil() error {
	w.Spoiled = true
	return cmp.Or(w.save(), ErrSpoiled)
}

func (w *Witness) save() error {
	content, err := json.Marshal(w)
	if err != nil {
		return err
	}
	return WriteFile(w.path, content, 0o600)
}

func currentWitness() (*Witness, error) {
	for _, name := range witnessVariables() {
		if path := os.Getenv(name); path != "" {
			return loadWitness(path)
		}
	}
	return nil, nil
}

func loadWitness(path string) (*Witness, error) {
	w := &Witness{path: path}
	content, err := os.ReadFile(path)
	if err != nil || json.Unmarshal(content, w) != nil || w.Session == "" {
		return nil, fmt.Errorf("the witness run that %s names is over; unset it", WitnessVariable)
	}
	if w.Spoiled {
		return nil, ErrSpoiled
	}
	return w, nil
}

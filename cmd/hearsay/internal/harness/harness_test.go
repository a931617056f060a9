package harness

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// A new harness passes this before it gets a test of its own payloads.
func TestEveryHarnessIsDescribedWhole(t *testing.T) {
	for _, h := range All {
		if Find(h.Name) != h || h.NextStep == "" || h.Project.Hooks == "" || h.Project.MCP == "" || h.User.Hooks == "" || h.Settings.Timeout == 0 && h.Settings.Plugin == "" || len(h.ShellTools) == 0 || h.Result == nil {
			t.Errorf("%s lacks a name of its own, a next step, settings or tools", h.Name)
		}
		for _, moment := range []Moment{Start, Prompt, BeforeTool, AfterTool, Stop, End} {
			if !slices.ContainsFunc(h.Hooks, func(k Hook) bool { return k.Moment == moment }) {
				t.Errorf("%s has no hook for moment %d", h.Name, moment)
			}
		}
		for _, hook := range h.Hooks {
			e := Read(h.Name, Payload{h.Fields.Event: []byte(`"` + hook.Name + `"`), h.Fields.Session: []byte(`"s"`)})
			if e.Harness != h || e.Hook != hook || e.Session != "s" {
				t.Errorf("%s %s was read as %+v", h.Name, hook.Name, e)
			}
		}
		for _, a := range []Answer{{Context: "TEXT"}, {Input: []byte(`{"a":"TEXT"}`)}, {ExtraTurn: "TEXT"}, {Refusal: "TEXT"}} {
			if out, err := json.Marshal(h.Encode(&Event{}, a)); err != nil || !strings.Contains(string(out), "TEXT") {
				t.Errorf("%s encoded %+v as %s: %v", h.Name, a, out, err)
			}
		}
		if out, _ := json.Marshal(h.Encode(&Event{}, Answer{})); string(out) != "{}" {
			t.Errorf("%s encoded no answer as %s", h.Name, out)
		}
	}
}

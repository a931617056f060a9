package harness

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Payload is a JSON object as a harness wrote it.
type Payload map[string]json.RawMessage

// field returns the zero value for a field that is missing or of another type.
func field[T any](p Payload, name string) (value T) {
	_ = json.Unmarshal(p[name], &value)
	return value
}

// object is field for an object that may come as a string of JSON.
func object(p Payload, name string) Payload {
	if quoted := field[string](p, name); quoted != "" {
		p = Payload{name: json.RawMessage(quoted)}
	}
	return field[Payload](p, name)
}

// Fields names the fields of a payload.
type Fields struct {
	Event, Session, Subagent, Dir, Transcript, Source, Prompt, Tool, Input, ExtraTurn string
}

// Event is a hook's input in the same form for every harness.
type Event struct {
	Harness *Harness
	Hook
	Session, Subagent string
	// Dirs may be where the agent works, the likeliest first.
	Dirs       []string
	Transcript string
	// Source is how a session started: startup, clear, resume, fork or compact. It
	// is empty if the harness cannot be trusted to say that the session is new.
	Source       string
	Prompt, Tool string
	Input        json.RawMessage
	// Result is set after a shell command.
	Result Result
	// Waiting is set on a stop that leaves background tasks running.
	Waiting bool
	// NoExtraTurn is set on a stop that ends an extra turn, or an aborted one.
	NoExtraTurn bool

	payload Payload
}

// Read interprets a payload. It trusts the payload over the name on the command
// line, and returns nil if neither identifies a harness.
func Read(name string, p Payload) *Event {
	h := first(func(h *Harness) bool { return h.Sent != nil && h.Sent(p) })
	if h == nil {
		named := Find(name)
		if named == nil {
			return nil
		}
		h = cmp.Or(first(func(h *Harness) bool { return h.SentToName[named.Name] != nil && h.SentToName[named.Name](p) }), named)
	}
	if h.Normalize != nil {
		h.Normalize(p)
	}
	f, text := h.Fields, func(name string) string { return field[string](p, name) }
	e := &Event{
		Harness: h, Hook: h.hook(text(f.Event)), Session: text(f.Session), Subagent: text(f.Subagent), Dirs: []string{text(f.Dir)},
		Transcript: text(f.Transcript), Source: text(f.Source), Prompt: text(f.Prompt), Tool: text(f.Tool), Input: p[f.Input],
		NoExtraTurn: field[bool](p, f.ExtraTurn), payload: p,
	}
	if quoted := text(f.Input); quoted != "" {
		e.Input = json.RawMessage(quoted) // Some send the arguments as a string of JSON.
	}
	if h.Adjust != nil {
		h.Adjust(p, e)
	}
	if (e.Moment == AfterTool || e.Moment == ToolFailed) && e.RunsShell() && h.Result != nil {
		e.Result = h.Result(p, e)
	}
	return e
}

// hook finds an event by any harness's name for it, since they run each other's settings.
func (h *Harness) hook(name string) Hook {
	for _, owner := range append([]*Harness{h}, All...) {
		for _, found := range owner.Hooks {
			if found.Name != name {
				continue
			}
			if own := slices.IndexFunc(h.Hooks, func(k Hook) bool { return k.Moment == found.Moment }); own >= 0 && owner != h {
				found.Context = h.Hooks[own].Context
			}
			return found
		}
	}
	return Hook{Name: name}
}

// Edited reports whether a tool has changed a file. Like events, tools are known by any harness's names.
func (e *Event) Edited() bool {
	return e.Moment == AfterTool && slices.ContainsFunc(All, func(h *Harness) bool { return slices.Contains(h.EditTools, e.Tool) })
}

// RunsShell reports whether the tool runs a command.
func (e *Event) RunsShell() bool {
	return slices.ContainsFunc(All, func(h *Harness) bool { return slices.Contains(h.ShellTools, e.Tool) })
}

// Answer is what a hook asks of the harness. At most one field is set.
type Answer struct {
	// Message is shown to the person, and not to the model.
	Message string
	// Context is text for the model.
	Context string
	// Input replaces a tool call's arguments, whole.
	Input json.RawMessage
	// ExtraTurn is the prompt for one more turn.
	ExtraTurn string
	// Refusal keeps a tool from running, and is the reason that the model gets.
	Refusal string
}

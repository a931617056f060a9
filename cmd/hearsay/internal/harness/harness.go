// Package harness describes the programs that run agents and call hooks. Each
// has one file here, and the rest of the client reads only its description.
package harness

import (
	"os"
	"slices"
)

// Harness is all that the client knows about one such program.
type Harness struct {
	// Name is the argument of `hearsay connect` and `hearsay hook`. Alias is another that the hook accepts.
	Name, Alias string
	// NextStep is what the user must still do after connecting.
	NextStep string

	// Hooks are the events that connect installs, in order.
	Hooks []Hook
	// Fields names the payload's fields. Adjust, if set, reads what a name cannot express.
	Fields Fields
	Adjust func(Payload, *Event)
	// Normalize, if set, first gives a payload those names.
	Normalize func(Payload)
	// Result reads how a shell command ended, from the event that follows it.
	Result func(Payload, *Event) Result
	// Attended, if set, reports whether a person reads the whole conversation, given
	// the first line of its transcript. Otherwise a program may read only the last message.
	Attended func(first Payload) bool
	// ShowsMessage is set if it can show an answer's Message. It is false in a run that is known to be a script's.
	ShowsMessage func(first Payload) bool
	// Sent, if set, recognises its payloads, for when it runs another harness's hooks.
	Sent func(Payload) bool
	// SentToName does so by the name on the command line, where a payload alone leaves doubt.
	SentToName map[string]func(Payload) bool
	// Encode returns the JSON value for an answer to an event.
	Encode func(*Event, Answer) any
	// EditTools change files, and ShellTools run commands.
	EditTools, ShellTools []string

	// Project holds the settings files, from a project's root.
	Project  Files
	User     User
	Settings Settings
	// Home is its folder in the user's home.
	Home string
	// Transcripts, if set, lets `hearsay learn` read its past sessions.
	Transcripts Transcripts
	// ForkParent, if set, returns the parent session that a line of a transcript names.
	ForkParent func(line Payload) string

	// SessionVariable tells its child processes their session. ShellVariable is
	// set in a shell that may not be told.
	SessionVariable, ShellVariable string
	// SubagentsHaveOtherIDs is set if a subagent's shell is told an id that no hook is.
	SubagentsHaveOtherIDs bool
	// VariablePrefix, if set, is needed on a variable for it to reach hooks everywhere.
	VariablePrefix string
}

// Hook is one event of a harness.
type Hook struct {
	Name   string
	Moment Moment
	// Context says whether text in the answer reaches the model.
	Context Visibility
	// Matcher, if set, limits the event to some tools.
	Matcher string
}

// Moment is what an event means, whatever a harness calls it.
type Moment int

// The moments.
const (
	Other Moment = iota
	Start
	SubagentStart
	Prompt
	BeforeTool
	AfterTool
	ToolFailed
	Compact
	Stop
	End
)

// Visibility says whether the model gets a hook's text. Claims are fetched only
// if it may, since fetching logs a delivery, and notices are acknowledged only
// if it does.
type Visibility int

// The degrees of visibility.
const (
	NotShown Visibility = iota
	MaybeShown
	Shown
)

// Files are the settings for hooks and for MCP servers, which may be one file.
type Files struct{ Hooks, MCP string }

// Settings says how Hearsay's entries are written in those files.
type Settings struct {
	// Plugin, if set, is the source of a file that stands in for hooks and MCP settings.
	Plugin string
	// Timeout is in the harness's unit. The hook keeps a shorter one itself.
	Timeout int
	// Ungrouped hooks are listed directly under their event.
	Ungrouped bool
	// Version, if set, is required at the top of the hooks file.
	Version int
	// OffSwitch is the setting that stops every hook when it is OffValue.
	OffSwitch []string
	OffValue  bool
	// BashOnWindows is set if commands run in bash there, not in PowerShell.
	BashOnWindows bool
	// BlocksOnFailure is set if a program that fails would block the prompt.
	BlocksOnFailure bool

	// Permission, or else Trust, lets Hearsay's tools run without a prompt.
	Permission string
	Trust      bool
	// MCPArgs follow `hearsay mcp`.
	MCPArgs []string
	// EnvFormat, if set, formats a variable's name so that the MCP server is passed its value.
	EnvFormat string
}

// All lists the harnesses, in the order of their files.
var All []*Harness

func register(h Harness) *Harness {
	All = append(All, &h)
	return &h
}

// Find returns the harness with this name, or nil.
func Find(name string) *Harness {
	return first(func(h *Harness) bool { return name != "" && (name == h.Name || name == h.Alias) })
}

func first(match func(*Harness) bool) *Harness {
	if i := slices.IndexFunc(All, match); i >= 0 {
		return All[i]
	}
	return nil
}

// Names lists the harnesses' names.
func Names() (names []string) {
	for _, h := range All {
		names = append(names, h.Name)
	}
	return names
}

// EnclosingShell returns the harness whose shell this process runs in, of those
// that say so. It is nil if there is none.
func EnclosingShell() *Harness {
	return first(func(h *Harness) bool { return os.Getenv(h.ShellVariable) != "" })
}

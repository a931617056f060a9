package settings

import (
	"runtime"
	"slices"

	"github.com/tailscale/hujson"

	"hearsay/cmd/hearsay/internal/harness"
)

// editor brings one JSON file to hold Hearsay's entries for a program, or, with
// no program, none of them. It lists what it did.
type editor struct {
	*document
	harness *harness.Harness
	program string
	global  bool
	changes []string
}

// commands returns Hearsay's hook commands for an event.
func (e *editor) commands(event string) (ours []string) {
	for _, entry := range e.elements("hooks", event) {
		for _, h := range append(decode[group](&entry).Hooks, decode[handler](&entry)) {
			if hookProgram(e.harness, h.Command) != "" {
				ours = append(ours, h.Command)
			}
		}
	}
	return ours
}

func (e *editor) hooks() error {
	settings, command := e.harness.Settings, hookCommand(e.harness, e.program, runtime.GOOS, e.global)
	if settings.Version != 0 && e.program != "" && e.find("version") == nil {
		if err := e.set(settings.Version, "version"); err != nil {
			return err
		}
	}
	for _, hook := range e.harness.Hooks {
		event, existing := hook.Name, e.commands(hook.Name)
		if e.program != "" && len(existing) == 1 && e.updateHandler(hook, command) {
			continue
		}
		for _, old := range existing {
			e.changes = append(e.changes, "- hook "+event+": "+old)
		}
		if len(existing) > 0 {
			e.dropHandlers(e.find("hooks", event))
		}
		if e.program != "" {
			e.changes = append(e.changes, "+ hook "+event+": "+command)
			if err := e.add(hookEntry(settings, hook.Matcher, command), "hooks", event); err != nil {
				return err
			}
		} else if len(existing) > 0 && empty(e.find("hooks", event)) {
			e.remove("hooks", event)
		}
	}
	if settings.Version != 0 && e.program == "" && len(e.changes) > 0 && e.find("hooks") == nil && e.find("version") != nil {
		e.remove("version")
	}
	return nil
}

// updateHandler changes only the command of Hearsay's handler, so that a timeout
// or a comment that the user gave it stays. It reports false if the handler has
// to be written afresh, for other tools.
func (e *editor) updateHandler(hook harness.Hook, command string) bool {
	entries := e.elements("hooks", hook.Name)
	for i := range entries {
		handlers := entries[i : i+1]
		if inner, _ := member(&entries[i], "hooks"); inner != nil {
			handlers = elements(inner)
		}
		for j := range handlers {
			value, _ := member(&handlers[j], "command")
			old := decode[string](value)
			if hookProgram(e.harness, old) == "" {
				continue
			}
			if matcher, _ := member(&entries[i], "matcher"); decode[string](matcher) != hook.Matcher && hook.Matcher != "" {
				if matcher == nil || len(handlers) > 1 {
					return false
				}
				matcher.Value, e.changes = quoted(hook.Matcher), append(e.changes, "~ hook "+hook.Name+": for "+hook.Matcher)
			}
			if old != command {
				value.Value, e.changes = quoted(command), append(e.changes, "- hook "+hook.Name+": "+old, "+ hook "+hook.Name+": "+command)
			}
			return true
		}
	}
	return false
}

// dropHandlers removes Hearsay's handlers from a list, and the groups that held
// nothing else.
func (e *editor) dropHandlers(list *hujson.Value) (dropped bool) {
	for i := len(elements(list)) - 1; i >= 0; i-- {
		entry := &elements(list)[i]
		inner, _ := member(entry, "hooks")
		if hookProgram(e.harness, decode[handler](entry).Command) != "" || e.dropHandlers(inner) && empty(inner) {
			drop(list, i)
			dropped = true
		}
	}
	return dropped
}

func (e *editor) permission(rule string) error {
	path := []string{"permissions", "allow"}
	i := slices.IndexFunc(e.elements(path...), func(v hujson.Value) bool { return decode[string](&v) == rule })
	switch {
	case e.program != "" && i < 0:
		e.changes = append(e.changes, "+ permission: "+rule+" (its tools run without a prompt)")
		return e.add(rule, path...)
	case e.program == "" && i >= 0:
		e.changes = append(e.changes, "- permission: "+rule)
		if drop(e.find(path...), i); empty(e.find(path...)) {
			e.remove(path...)
		}
	}
	return nil
}

// server writes the MCP server's entry. In a file that is shared with another
// harness, it has none of this one's peculiarities.
func (e *editor) server(shared bool) error {
	settings := e.harness.Settings
	if shared {
		settings = harness.Settings{}
	}
	path := []string{"mcpServers", serverName}
	old, wanted := decode[*server](e.find(path...)), mcpServer(settings, e.program)
	switch {
	case old == nil && e.program == "":
	case old == nil:
		change := "+ MCP server: " + e.program + " mcp"
		if wanted.Trust {
			change += " (its tools run without a prompt)"
		}
		e.changes = append(e.changes, change)
		return e.set(wanted, path...)
	case !old.ours() || old.Command == e.program:
	case e.program == "":
		e.changes = append(e.changes, "- MCP server: "+old.Command+" mcp")
		e.remove(path...)
	default:
		e.changes = append(e.changes, "- MCP server: "+old.Command+" mcp", "+ MCP server: "+e.program+" mcp")
		return e.set(e.program, append(path, "command")...)
	}
	return nil
}

// ours tells the entry that connect writes from one that a person pointed at
// /mcp or at a wrapper, which is left alone.
func (s server) ours() bool { return s.Command != "" && len(s.Args) > 0 && s.Args[0] == "mcp" }

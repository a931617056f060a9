package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"hearsay/cmd/hearsay/internal/harness"
)

// Installation is what one place's settings hold of Hearsay for one harness.
type Installation struct {
	// Programs are those that the hooks and the MCP server name.
	Programs []string
	// Missing lists the events that have no hook.
	Missing    []string
	Hooks, MCP bool

	sharesMCP bool
}

// Present reports whether any of Hearsay is there for this harness.
func (i Installation) Present() bool { return i.Hooks || i.MCP && !i.sharesMCP }

// Inspect reads a harness's settings.
func Inspect(place Place, h *harness.Harness) (found Installation, err error) {
	files := place.files(h)
	if h.Settings.Plugin != "" {
		content, _, err := read(place.path(files.Hooks))
		if program := pluginProgram(h, content); program != "" {
			found = Installation{Programs: []string{program}, Hooks: true, MCP: true}
		}
		return found, err
	}
	hooks, err := place.open(files.Hooks)
	if err != nil {
		return found, err
	}
	for _, hook := range h.Hooks {
		commands := (&editor{document: hooks, harness: h}).commands(hook.Name)
		if len(commands) == 0 {
			found.Missing = append(found.Missing, hook.Name)
		}
		for _, command := range commands {
			found.Hooks, found.Programs = true, append(found.Programs, hookProgram(h, command))
		}
	}
	entry, err := place.configuredServer(files.MCP)
	if found.MCP = entry != nil; found.MCP && entry.ours() {
		found.Programs = append(found.Programs, entry.Command)
	}
	slices.Sort(found.Programs)
	found.Programs, found.sharesMCP = slices.Compact(found.Programs), len(place.sharingMCP(h)) > 0
	return found, err
}

// HooksOff names the setting that stops a harness's hooks in a project, if one
// does. The project's settings override the user's.
func HooksOff(root string, h *harness.Harness) string {
	off, set := Place{Root: root}.offSwitch(h)
	if !set {
		off, _ = Place{}.offSwitch(h)
	}
	return off
}

func (p Place) offSwitch(h *harness.Harness) (off string, set bool) {
	if len(h.Settings.OffSwitch) == 0 {
		return "", false
	}
	file, value := p.files(h).Hooks, any(nil)
	// A harness that has a TOML file keeps its settings there. Inspect reports a file that cannot be read.
	if config := p.files(h).MCP; strings.HasSuffix(config, ".toml") {
		content, _, _ := read(p.path(config))
		file, _ = config, toml.Unmarshal(content, &value)
		for _, name := range h.Settings.OffSwitch {
			table, _ := value.(map[string]any)
			value = table[name]
		}
	} else if doc, err := p.open(file); err == nil {
		value = decode[any](doc.find(h.Settings.OffSwitch...))
	}
	if value == h.Settings.OffValue {
		off = fmt.Sprintf("%s = %t in %s", strings.Join(h.Settings.OffSwitch, "."), value, file)
	}
	return off, value != nil
}

func (p Place) open(file string) (doc *document, err error) {
	content, _, err := read(p.path(file))
	if err == nil {
		doc, err = parseDocument(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return doc, nil
}

func (p Place) configuredServer(file string) (entry *server, err error) {
	if !strings.HasSuffix(file, ".toml") {
		doc, err := p.open(file)
		if err != nil {
			return nil, err
		}
		return decode[*server](doc.find("mcpServers", serverName)), nil
	}
	content, _, err := read(p.path(file))
	if err == nil {
		entry, err = tomlServer(string(content))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return entry, nil
}

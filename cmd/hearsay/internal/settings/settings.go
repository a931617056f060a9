// Package settings adds Hearsay's hooks and MCP server to a project's harness
// settings, and takes them out again. It writes no token and no server address.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
)

// Edit is a change to one file that has not been made yet.
type Edit struct {
	// File is the path from the project's root.
	File    string
	Changes []string

	root string
	// content is nil if nothing would be left in the file.
	content  []byte
	undo     bool
	original *original
}

// Plan works out what makes a harness run program; with no program, what removes
// Hearsay. Nothing is written, so a file that cannot be merged leaves all alone.
func Plan(root string, h *harness.Harness, program string) ([]Edit, error) {
	var edits []Edit
	for _, file := range slices.Compact([]string{h.Project.Hooks, h.Project.MCP}) {
		edit, err := planFile(root, h, file, program)
		if err != nil {
			return nil, fmt.Errorf("%s cannot be changed, so nothing was: %w. Correct it and run this again", file, err)
		}
		if len(edit.Changes) > 0 {
			edits = append(edits, edit)
		}
	}
	return edits, nil
}

func planFile(root string, h *harness.Harness, file, program string) (Edit, error) {
	before, mark, err := read(root, file)
	if err != nil {
		return Edit{}, err
	}
	marked := func(content []byte) []byte {
		if content == nil {
			return nil
		}
		return append(append([]byte{}, mark...), content...)
	}
	after, changes, err := merge(h, file, before, program)
	edit := Edit{File: file, Changes: changes, root: root, content: marked(after), undo: program == ""}
	if err != nil || edit.undo || before == nil {
		return edit, err
	}
	// A file that already holds some of Hearsay is no original.
	if _, present, err := merge(h, file, before, ""); err != nil || len(present) > 0 {
		return edit, err
	}
	undone, _, err := merge(h, file, after, "")
	if undone == nil || !bytes.Equal(undone, before) {
		edit.original = &original{content: marked(before), undone: marked(undone)}
	}
	return edit, err
}

// read returns a file apart from its byte-order mark. A missing file is empty.
func read(root, file string) (content, mark []byte, err error) {
	whole, err := os.ReadFile(filepath.Join(root, file))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	if bytes.IndexByte(whole, 0) >= 0 {
		return nil, nil, errors.New("it is not UTF-8")
	}
	content = bytes.TrimPrefix(whole, []byte("\uFEFF"))
	return content, whole[:len(whole)-len(content)], nil
}

func merge(h *harness.Harness, file string, content []byte, program string) ([]byte, []string, error) {
	if strings.HasSuffix(file, ".toml") {
		text, changes, err := editTOML(string(content), program)
		if blank(text) {
			return nil, changes, err
		}
		return []byte(text), changes, err
	}
	doc, err := parseDocument(content)
	if err != nil {
		return nil, nil, err
	}
	e := editor{document: doc, harness: h, program: program}
	if file == h.Project.Hooks {
		if err = e.hooks(); err == nil && h.Settings.Permission != "" {
			err = e.permission(h.Settings.Permission)
		}
	}
	if file == h.Project.MCP && err == nil {
		err = e.server()
	}
	if empty(&doc.root) && blank(doc.root.BeforeExtra) && blank(doc.root.AfterExtra) {
		return nil, e.changes, err
	}
	return doc.root.Pack(), e.changes, err
}

// Apply makes the change.
func (e Edit) Apply() error {
	path := filepath.Join(e.root, e.File)
	if e.undo {
		e.content = takeOriginal(path, e.content)
	} else if e.original != nil {
		e.original.keep(path)
	}
	if e.content == nil {
		// A linked file is emptied where it is, so that the link stays good.
		if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			if e.content = []byte("{}\n"); strings.HasSuffix(path, ".toml") {
				e.content = []byte{}
			}
			return e.Apply()
		}
		err := os.Remove(path)
		if dir := filepath.Dir(path); dir != e.root && client.RealPath(dir) == dir {
			os.Remove(dir) // Only an empty folder goes.
		}
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return client.WriteFile(path, e.content, mode)
}

// Installation is what a project's settings hold of Hearsay for one harness.
type Installation struct {
	// Programs are those that the hooks and the MCP server name.
	Programs []string
	// Missing lists the events that have no hook.
	Missing []string
	MCP     bool
	// Off names the setting that turns all hooks off, if one does.
	Off string
}

// Present reports whether any of Hearsay is there.
func (i Installation) Present() bool { return i.MCP || len(i.Programs) > 0 }

// Inspect reads a harness's settings.
func Inspect(root string, h *harness.Harness) (found Installation, err error) {
	hooks, err := open(root, h.Project.Hooks)
	if err != nil {
		return found, err
	}
	for _, hook := range h.Hooks {
		commands := (&editor{document: hooks, harness: h}).commands(hook.Name)
		if len(commands) == 0 {
			found.Missing = append(found.Missing, hook.Name)
		}
		for _, command := range commands {
			found.Programs = append(found.Programs, hookProgram(h, command))
		}
	}
	if decode[any](hooks.find(h.Settings.OffSwitch...)) == h.Settings.OffValue {
		found.Off = strings.Join(h.Settings.OffSwitch, ".") + " in " + h.Project.Hooks
	}
	entry, err := configuredServer(root, h.Project.MCP)
	if found.MCP = entry != nil; found.MCP && entry.ours() {
		found.Programs = append(found.Programs, entry.Command)
	}
	slices.Sort(found.Programs)
	found.Programs = slices.Compact(found.Programs)
	return found, err
}

func open(root, file string) (doc *document, err error) {
	content, _, err := read(root, file)
	if err == nil {
		doc, err = parseDocument(content)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return doc, nil
}

func configuredServer(root, file string) (entry *server, err error) {
	if !strings.HasSuffix(file, ".toml") {
		doc, err := open(root, file)
		if err != nil {
			return nil, err
		}
		return decode[*server](doc.find("mcpServers", serverName)), nil
	}
	content, _, err := read(root, file)
	if err == nil {
		entry, err = tomlServer(string(content))
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return entry, nil
}

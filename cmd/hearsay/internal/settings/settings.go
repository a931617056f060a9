// Package settings adds Hearsay's hooks and MCP server to a project's or a user's
// harness settings, and takes them out again. It writes no token and no server address.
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
	// File is the path from the project's root, or a whole one.
	File    string
	Changes []string

	place Place
	// uses are what the file is to each harness. Links can give it several.
	uses []use
	// content is nil if nothing would be left in the file.
	content  []byte
	undo     bool
	original *original
}

// use is a file as one harness reads it.
type use struct {
	harness    *harness.Harness
	file       string
	hooks, mcp bool
}

// Plan works out what makes harnesses run program; with no program, what removes
// Hearsay. Nothing is written, so a file that cannot be merged leaves all alone.
func Plan(place Place, harnesses []*harness.Harness, program string) ([]Edit, error) {
	var edits []Edit
	for _, h := range harnesses {
		files := place.files(h)
		keepServer := program == "" && slices.ContainsFunc(place.sharingMCP(h), func(other *harness.Harness) bool {
			found, _ := Inspect(place, other) // Hooks that cannot be read do not run.
			return found.Hooks && !slices.Contains(harnesses, other)
		})
		for _, file := range slices.Compact([]string{files.Hooks, files.MCP}) {
			target := client.LinkTarget(place.path(file))
			i := slices.IndexFunc(edits, func(e Edit) bool { return client.LinkTarget(place.path(e.File)) == target })
			if i < 0 {
				i, edits = len(edits), append(edits, Edit{File: file, place: place, undo: program == ""})
			}
			edits[i].uses = append(edits[i].uses, use{h, file, file == files.Hooks, file == files.MCP && !keepServer})
		}
	}
	for i := range edits {
		if err := edits[i].plan(program); err != nil {
			return nil, fmt.Errorf("%s cannot be changed, so nothing was: %w. Correct it and run this again", edits[i].File, err)
		}
	}
	return slices.DeleteFunc(edits, func(e Edit) bool { return len(e.Changes) == 0 }), nil
}

func (e *Edit) plan(program string) error {
	before, mark, err := read(e.place.path(e.File))
	if err != nil {
		return err
	}
	marked := func(content []byte) []byte {
		if content == nil {
			return nil
		}
		return append(append([]byte{}, mark...), content...)
	}
	after, changes, err := e.merge(before, program)
	if e.content, e.Changes = marked(after), changes; err != nil || e.undo || before == nil {
		return err
	}
	// A file that already holds some of Hearsay is no original.
	if _, present, err := e.merge(before, ""); err != nil || len(present) > 0 {
		return err
	}
	undone, _, err := e.merge(after, "")
	if undone == nil || !bytes.Equal(undone, before) {
		e.original = &original{content: marked(before), undone: marked(undone)}
	}
	return err
}

// read returns a file apart from its byte-order mark. A missing file is empty.
func read(path string) (content, mark []byte, err error) {
	whole, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	if bytes.IndexByte(whole, 0) >= 0 {
		return nil, nil, errors.New("it is not UTF-8")
	}
	content = bytes.TrimPrefix(whole, []byte("\uFEFF"))
	return content, whole[:len(whole)-len(content)], nil
}

func (e *Edit) merge(content []byte, program string) (_ []byte, changes []string, err error) {
	for _, u := range e.uses {
		var more []string
		if content, more, err = u.merge(e.place, content, program); err != nil {
			return nil, nil, err
		}
		changes = append(changes, more...)
	}
	return content, changes, nil
}

func (u use) merge(place Place, content []byte, program string) ([]byte, []string, error) {
	if u.harness.Settings.Plugin != "" {
		return editPlugin(u.harness, content, program, place.Global())
	}
	if strings.HasSuffix(u.file, ".toml") {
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
	e := editor{document: doc, harness: u.harness, program: program, global: place.Global()}
	if u.hooks {
		if err = e.hooks(); err == nil && u.harness.Settings.Permission != "" {
			err = e.permission(u.harness.Settings.Permission)
		}
	}
	if u.mcp && err == nil {
		err = e.server(len(place.sharingMCP(u.harness)) > 0)
	}
	if empty(&doc.root) && blank(doc.root.BeforeExtra) && blank(doc.root.AfterExtra) {
		return nil, e.changes, err
	}
	return doc.root.Pack(), e.changes, err
}

// Apply makes the change.
func (e Edit) Apply() error {
	path := e.place.path(e.File)
	target := client.LinkTarget(path)
	if e.undo {
		e.content = takeOriginal(target, e.content)
	} else if e.original != nil {
		e.original.keep(target)
	}
	if e.content == nil && !e.linked() {
		err := os.Remove(path)
		// Only an empty folder goes, and none that shows that a harness is installed.
		for dir := filepath.Dir(path); !e.place.Global() && dir != e.place.Root && client.RealPath(dir) == dir; dir = filepath.Dir(dir) {
			os.Remove(dir)
		}
		return err
	}
	if e.content == nil && strings.HasSuffix(path, ".json") {
		e.content = []byte("{}\n")
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	} else if e.place.Global() {
		mode = 0o600 // A harness may add its credentials to the file.
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return client.WriteFile(target, e.content, mode)
}

// linked reports whether the file is a link, or a harness's link leads to it.
// Such a file is emptied instead of removed, so that the link stays good.
func (e Edit) linked() bool {
	target := client.LinkTarget(e.place.path(e.File))
	for _, h := range harness.All {
		for _, file := range []string{e.place.files(h).Hooks, e.place.files(h).MCP} {
			if _, err := os.Readlink(e.place.path(file)); err == nil && client.LinkTarget(e.place.path(file)) == target {
				return true
			}
		}
	}
	return false
}

package harness

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Transcripts says where a harness keeps its past sessions, and how to read them.
type Transcripts struct {
	// List finds the files that may be of sessions in these folders or below them.
	List func(h *Harness, roots []string) []Transcript
	// NewReader returns a reader for one file.
	NewReader func(emit func(Entry)) RecordReader
}

// Transcript is the file of one session.
type Transcript struct {
	Path string
	// Dir is where the session worked, if the file does not say so itself.
	Dir string
	// List, if set, names the field that holds the records of a file that is one JSON object.
	List string
}

// RecordReader emits what a record says. It reports false for one that it does not know.
type RecordReader func(record []byte) bool

// Entry is one thing that a transcript tells of. Apart from At, Workdir and Result, one field is set.
type Entry struct {
	// At is the time as the harness wrote it.
	At string
	// Dir is where the session works from now on.
	Dir string
	// Prompt was submitted to the main conversation.
	Prompt  string
	Command string
	// Workdir is where the command ran, if the harness was told.
	Workdir string
	Result  Result
	// Edited is a file that a tool changed, and Patch one that names its files.
	Edited, Patch string
}

// decode reads the fields that have the expected type, and leaves the others empty.
func decode(record []byte, into any) bool {
	err := json.Unmarshal(record, into)
	_, otherType := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || otherType
}

// textParts reads a message's content, which is a string or a list of parts.
func textParts(content json.RawMessage) (texts []string) {
	if len(content) > 0 && content[0] == '"' {
		var text string
		decode(content, &text)
		return []string{text}
	}
	var parts []struct{ Text string }
	decode(content, &parts)
	for _, part := range parts {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return texts
}

func textOf(content json.RawMessage) string { return strings.Join(textParts(content), "\n") }

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

// calls holds the tool calls that await their results.
type calls map[string]Entry

func (c calls) start(id string, call Entry) {
	const most = 1000 // More than this were never answered.
	if len(c) >= most {
		clear(c)
	}
	if call.Command+call.Edited+call.Patch != "" {
		c[id] = call
	}
}

func (c calls) end(id string) (Entry, bool) {
	call, found := c[id]
	delete(c, id)
	return call, found
}

// filesUnder lists the files below a folder whose names end in one of the suffixes.
// A folder that cannot be listed is kept, so that reading it reports why.
func filesUnder(dir string, suffixes ...string) (found []Transcript) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		wanted := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
		if errors.Is(err, fs.ErrPermission) || err == nil && !entry.IsDir() && slices.ContainsFunc(suffixes, wanted) {
			found = append(found, Transcript{Path: filepath.Join(dir, name)})
		}
		return nil
	})
	return found
}

// folders names the folders in one. A harness that never ran has none.
func folders(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			names = append(names, entry.Name())
		}
	}
	return names
}

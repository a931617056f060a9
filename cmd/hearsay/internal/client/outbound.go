package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"

	"hearsay/review"
	"hearsay/review/redact"
	"hearsay/web/wire"
)

// Redacted returns a JSON body as it may leave the machine: no string holds a
// secret, and a query is cut to what the server would read.
func Redacted(body []byte) ([]byte, error) {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(redactField("", value))
	return bytes.TrimSpace(out.Bytes()), err
}

func redactField(name string, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for key, item := range value {
			value[key] = redactField(key, item)
		}
	case []any:
		for i, item := range value {
			value[i] = redactField(name, item)
		}
	case string:
		switch name {
		case "session", "parent":
			return value
		case "query":
			return review.CleanQuery(value)
		}
		return redact.Text(value)
	}
	return value
}

// Arguments are those of an MCP tool call, with the fields that the client does
// not read kept as they came.
type Arguments map[string]json.RawMessage

// ParseArguments accepts an object, or nothing.
func ParseArguments(raw []byte) (Arguments, error) {
	var args Arguments
	if len(raw) > 0 && json.Unmarshal(raw, &args) != nil {
		return nil, errors.New("the arguments are not a JSON object")
	}
	if args == nil {
		args = Arguments{}
	}
	return args, nil
}

// Text returns a field if it is a string.
func (a Arguments) Text(name string) string {
	var text string
	if json.Unmarshal(a[name], &text) != nil {
		return ""
	}
	return text
}

// Set writes a field.
func (a Arguments) Set(name string, value any) {
	a[name], _ = json.Marshal(value) // Callers pass only strings and structs of them.
}

// ResolvePaths does what only this machine can: it hashes the anchors that were
// named by path alone, makes paths relative to the repository, and drops the
// credentials of a remote. An anchor that cannot be hashed is left, and reported.
func (a Arguments) ResolvePaths(p Project) error {
	a.loosen()
	if key, err := review.RepoKey(a.Text("repo")); err == nil {
		a.Set("repo", key)
	}
	var paths []string
	if json.Unmarshal(a["paths"], &paths) == nil && len(paths) > 0 {
		for i, path := range paths {
			if inside, ok := p.Rel(path); ok && isAbs(path) {
				paths[i] = inside
			}
		}
		a.Set("paths", paths)
	}
	var anchors []json.RawMessage
	var errs []error
	if json.Unmarshal(a["anchors"], &anchors) == nil && len(anchors) > 0 {
		for i, raw := range anchors {
			var anchor review.Anchor
			if json.Unmarshal(raw, &anchor.Path) != nil && (json.Unmarshal(raw, &anchor) != nil || anchor.SHA256 != "") {
				continue
			}
			hashed, err := p.Anchor(anchor.Path)
			if errs = append(errs, err); err == nil {
				anchors[i], _ = json.Marshal(hashed) // Two strings always marshal.
			}
		}
		a.Set("anchors", anchors)
	}
	return errors.Join(errs...)
}

// loosen gives the arguments their proper types. A list that came as a string of
// JSON could otherwise be neither resolved nor redacted.
func (a Arguments) loosen() {
	raw, _ := json.Marshal(a) // It was parsed from JSON.
	for _, request := range []any{wire.WriteRequest{}, wire.RecallRequest{}} {
		raw = wire.Loosened(raw, request)
	}
	if loosened, err := ParseArguments(raw); err == nil {
		clear(a)
		maps.Copy(a, loosened)
	}
}

// Redacted returns the arguments as they may leave the machine.
func (a Arguments) Redacted() (json.RawMessage, error) {
	raw, err := json.Marshal(a)
	if err != nil {
		return nil, err
	}
	return Redacted(raw)
}

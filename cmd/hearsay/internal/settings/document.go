package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// document is a JSON settings file that is edited in place, so that its order,
// comments and layout stay the user's.
type document struct {
	root hujson.Value
	// indent is one level of it, and newline the file's line end.
	indent, newline string
}

func parseDocument(content []byte) (*document, error) {
	d := &document{indent: "  ", newline: newlineOf(content)}
	if len(bytes.TrimSpace(content)) == 0 {
		content = []byte("{}" + d.newline)
	}
	var err error
	if d.root, err = hujson.Parse(content); err != nil {
		return nil, fmt.Errorf("it is not valid JSON (%s)", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	object, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	if len(object.Members) > 0 {
		before := string(object.Members[0].Name.BeforeExtra)
		if i := strings.LastIndexByte(before, '\n'); i >= 0 && blank(before[i+1:]) {
			d.indent = before[i+1:]
		}
	}
	return d, nil
}

func newlineOf(content []byte) string {
	if bytes.Contains(content, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func blank[T ~string | ~[]byte](s T) bool { return strings.TrimSpace(string(s)) == "" }

// member returns an object's field; of duplicates, the last, as parsers do.
func member(parent *hujson.Value, name string) (*hujson.Value, int) {
	if object, ok := parent.Value.(*hujson.Object); ok {
		for i, m := range slices.Backward(object.Members) {
			if m.Name.Value.(hujson.Literal).String() == name {
				return &object.Members[i].Value, i
			}
		}
	}
	return nil, -1
}

// find returns the value at a path, or nil.
func (d *document) find(path ...string) *hujson.Value {
	value := &d.root
	for _, name := range path {
		if value, _ = member(value, name); value == nil {
			return nil
		}
	}
	return value
}

// elements returns the items of the array at a path.
func (d *document) elements(path ...string) []hujson.Value { return elements(d.find(path...)) }

func elements(value *hujson.Value) []hujson.Value {
	if value != nil {
		if array, ok := value.Value.(*hujson.Array); ok {
			return array.Elements
		}
	}
	return nil
}

// decode reads as much of a value as fits the target.
func decode[T any](value *hujson.Value) (out T) {
	if value != nil {
		plain := value.Clone()
		plain.Standardize()
		_ = json.Unmarshal(plain.Pack(), &out) // What is not ours may have any shape.
	}
	return out
}

func (d *document) margin(depth int) hujson.Extra {
	return hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
}

func (d *document) encode(value any, depth int) (hujson.Value, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(d.indent, depth), d.indent)
	if err := encoder.Encode(value); err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse([]byte(strings.ReplaceAll(strings.TrimSpace(out.String()), "\n", d.newline)))
}

// set writes the value at a path, making the objects above it.
func (d *document) set(value any, path ...string) error {
	depth := len(path)
	above, name := path[:depth-1], path[depth-1]
	if parent := d.find(above...); parent == nil || parent.Value.Kind() == 'n' {
		if err := d.set(struct{}{}, above...); err != nil {
			return err
		}
	}
	object, ok := d.find(above...).Value.(*hujson.Object)
	if !ok {
		return fmt.Errorf("%q is not an object", strings.Join(above, "."))
	}
	encoded, err := d.encode(value, depth)
	if err != nil {
		return err
	}
	if existing := d.find(path...); existing != nil {
		existing.Value = encoded.Value
		return nil
	}
	if len(object.Members) == 0 && blank(object.AfterExtra) {
		object.AfterExtra = d.margin(depth - 1)
	}
	encoded.BeforeExtra = hujson.Extra(" ")
	object.Members = append(object.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: d.margin(depth), Value: hujson.String(name)}, Value: encoded})
	return nil
}

// add appends an item to the array at a path, making the array if need be.
func (d *document) add(item any, path ...string) error {
	existing := d.find(path...)
	if existing == nil || existing.Value.Kind() == 'n' {
		return d.set([]any{item}, path...)
	}
	array, ok := existing.Value.(*hujson.Array)
	if !ok {
		return fmt.Errorf("%q is not a list", strings.Join(path, "."))
	}
	encoded, err := d.encode(item, len(path)+1)
	if err != nil {
		return err
	}
	if len(array.Elements) == 0 && blank(array.AfterExtra) {
		array.AfterExtra = d.margin(len(path))
	}
	encoded.BeforeExtra = d.margin(len(path) + 1)
	array.Elements = append(array.Elements, encoded)
	return nil
}

// drop removes an array's item. A comment before it may be about its
// neighbour, so that stays.
func drop(value *hujson.Value, i int) {
	array := value.Value.(*hujson.Array)
	before := array.Elements[i].BeforeExtra
	array.Elements = slices.Delete(array.Elements, i, i+1)
	if blank(before) {
		return
	}
	next := &array.AfterExtra
	if i < len(array.Elements) {
		next = &array.Elements[i].BeforeExtra
	}
	*next = slices.Concat(before, *next)
}

// remove deletes the field at a path, and then each object that this leaves empty.
func (d *document) remove(path ...string) {
	above := path[:len(path)-1]
	parent := d.find(above...)
	_, i := member(parent, path[len(path)-1])
	object := parent.Value.(*hujson.Object)
	before := object.Members[i].Name.BeforeExtra
	if object.Members = slices.Delete(object.Members, i, i+1); !blank(before) {
		next := &object.AfterExtra
		if i < len(object.Members) {
			next = &object.Members[i].Name.BeforeExtra
		}
		*next = slices.Concat(before, *next)
	}
	if len(above) > 0 && empty(parent) {
		d.remove(above...)
	}
}

// empty reports whether an object or array holds nothing, not even a comment.
func empty(value *hujson.Value) bool {
	return blank(bytes.Trim(hujson.Value{Value: value.Value}.Pack(), "{}[]")) && len(elements(value)) == 0
}

// quoted writes a string as people do, with < and > as they are.
func quoted(text string) hujson.Literal {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return bytes.TrimSpace(out.Bytes())
}

package wire

import (
	"bytes"
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Loosened rewrites the arguments of a tool call in the types of request's fields,
// where a model has left no doubt about what it meant: "5" for 5, a list sent as a
// string of JSON, one item for a list of one. Blank fields are dropped. What it
// cannot repair it leaves, for the decoder to name.
func Loosened(arguments []byte, request any) []byte {
	value, ok := parse(arguments)
	if !ok {
		return arguments
	}
	out, err := json.Marshal(loosen(value, reflect.TypeOf(request)))
	if err != nil {
		return arguments
	}
	return out
}

// FieldTypes maps the JSON names of a struct's fields to their types.
func FieldTypes(t reflect.Type) map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			types[name] = field.Type
		}
	}
	return types
}

// parse keeps a number's digits, so that the value 1.10 does not become 1.1.
func parse(text []byte) (value any, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	ok = json.Valid(text) && decoder.Decode(&value) == nil
	return value, ok
}

// loosen returns nil for a value that says nothing.
func loosen(value any, t reflect.Type) any {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() == reflect.String {
		return loosenString(value, t)
	}
	if text, ok := value.(string); ok {
		if text = strings.TrimSpace(text); text == "" {
			return nil
		}
		if t.Kind() == reflect.Bool {
			text = strings.ToLower(text)
		}
		if day, err := time.Parse(time.DateOnly, text); err == nil && t == reflect.TypeFor[time.Time]() {
			return day
		}
		if inner, ok := parse([]byte(text)); ok {
			value = inner
		}
	}
	switch {
	case value == nil:
	case t.Kind() == reflect.Slice:
		return loosenList(value, t.Elem())
	case t.Kind() == reflect.Struct:
		loosenFields(value, t)
	case t.Kind() == reflect.Int:
		number, _ := value.(json.Number)
		if f, err := number.Float64(); err == nil && f == math.Trunc(f) && math.Abs(f) <= math.MaxInt32 {
			return int(f)
		}
	}
	return value
}

func loosenString(value any, t reflect.Type) any {
	switch value := value.(type) {
	case json.Number:
		return value.String()
	case bool:
		return strconv.FormatBool(value)
	case string:
		if len(Values(t)) > 0 {
			return strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(strings.TrimSpace(value)))
		}
	}
	return value
}

func loosenList(value any, item reflect.Type) []any {
	items, ok := value.([]any)
	if !ok {
		items = []any{value}
	}
	kept := []any{}
	for _, each := range items {
		if each = loosen(each, item); each != nil && each != "" {
			kept = append(kept, each)
		}
	}
	return kept
}

func loosenFields(value any, t reflect.Type) {
	object, _ := value.(map[string]any)
	for name, field := range FieldTypes(t) {
		if given, ok := object[name]; ok {
			if object[name] = loosen(given, field); object[name] == nil {
				delete(object, name)
			}
		}
	}
}

package mcp

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/web/api"
	"hearsay/web/wire"
)

// harnessArguments are those that some harnesses add to the schema of every tool.
var harnessArguments = []string{"wait_for_previous", "task_progress", "explanation", "intent", "toolAction", "toolSummary", "waitForPreviousTools"}

// DecodeArguments reads a tool's arguments as a model wrote them. An unknown one
// is refused, unless a harness added it: stored without a misspelt scope, a
// private claim would be shared.
func DecodeArguments(raw []byte, into any) error {
	_, err := decodeArguments(raw, into, false)
	return err
}

// decodeArguments, for a tool that only reads, skips unknown arguments and lists them.
func decodeArguments(raw []byte, into any, readOnly bool) (skipped []string, err error) {
	raw = wire.Loosened(raw, into)
	var given map[string]json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		return nil, api.Decode(raw, into)
	}
	fields := wire.FieldTypes(reflect.TypeOf(into).Elem())
	maps.DeleteFunc(given, func(name string, _ json.RawMessage) bool {
		known, added := fields[strings.ToLower(name)] != nil, slices.Contains(harnessArguments, name) || strings.HasPrefix(name, "_")
		if !known && !added && readOnly {
			skipped = append(skipped, review.Clip(name, 40))
		}
		return !known && (added || readOnly)
	})
	if len(given) == 0 {
		return skipped, nil
	}
	if raw, err = json.Marshal(given); err != nil {
		return nil, err
	}
	slices.Sort(skipped)
	return skipped, api.Decode(raw, into)
}

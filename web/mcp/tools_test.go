package mcp

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"hearsay/web/wire"
)

// Gemini CLI fails a call over a field that the schema lacks, and the server
// over one that the route lacks.
func TestSchemasHaveTheRoutesFields(t *testing.T) {
	toolsJSON, err := json.Marshal(tools())
	if err != nil {
		t.Fatal(err)
	}
	var tools []struct {
		Name, Description string
		InputSchema       struct{ Properties map[string]json.RawMessage }
	}
	if err := json.Unmarshal(toolsJSON, &tools); err != nil || len(tools) != 5 {
		t.Fatalf("%d tools: %v", len(tools), err)
	}
	routes := map[string]any{Recall: wire.RecallRequest{}, Remember: wire.WriteRequest{}, Compare: compareArguments{}, Feedback: feedbackArguments{}, Questions: wire.Call{}}
	unlisted := map[string]string{Recall: "command recovered", Remember: "imported_from compare", Compare: "claim_id", Feedback: "claim_id", Questions: "ack"}
	for _, tool := range tools {
		var fields []string
		for _, field := range reflect.VisibleFields(reflect.TypeOf(routes[tool.Name])) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && !slices.Contains(strings.Fields(unlisted[tool.Name]), name) {
				fields = append(fields, name)
			}
		}
		slices.Sort(fields)
		if declared := slices.Sorted(maps.Keys(tool.InputSchema.Properties)); !slices.Equal(declared, fields) {
			t.Errorf("%s declares %v, and its route takes %v", tool.Name, declared, fields)
		}
		if len(tool.Description) > 2000 {
			t.Errorf("Claude Code would cut the description of %s", tool.Name)
		}
	}
}

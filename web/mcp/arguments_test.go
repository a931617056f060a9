package mcp

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"hearsay/web/api"
	"hearsay/web/wire"
)

func sameAsStrict[T any](t *testing.T, pairs map[string]string) {
	t.Helper()
	for loose, strict := range pairs {
		var got, want T
		if err := api.Decode([]byte(strict), &want); err != nil {
			t.Fatal(err)
		}
		if err := DecodeArguments([]byte(loose), &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s was read as %+v (%v)", loose, got, err)
		}
	}
}

func TestLooseArgumentsMeanWhatStrictOnesDo(t *testing.T) {
	sameAsStrict[wire.RecallRequest](t, map[string]string{
		`{"paths": "[\"lib/x.go\"]", "limit": "7"}`:  `{"paths": ["lib/x.go"], "limit": 7}`,
		`{"paths": "[id]/page.tsx", "limit": 7.0}`:   `{"paths": ["[id]/page.tsx"], "limit": 7}`,
		`{"query": 404, "limit": "", "paths": null}`: `{"query": "404"}`,
		`null`: `{}`,
	})
	sameAsStrict[wire.WriteRequest](t, map[string]string{
		`{"value": 1.10, "against_default": "True", "kind": "Dead End"}`:         `{"value": "1.10", "against_default": true, "kind": "dead_end"}`,
		`{"text": "[\"stays text\"]", "value": false, "topics": "ci"}`:           `{"text": "[\"stays text\"]", "value": "false", "topics": ["ci"]}`,
		`{"evidence": "[{\"command\": \"ls\", \"output\": 0}]"}`:                 `{"evidence": [{"command": "ls", "output": "0"}]}`,
		`{"evidence": {"quote": "q", "observed_at": " "}, "expires_at": "null"}`: `{"evidence": [{"quote": "q", "observed_at": ""}], "expires_at": ""}`,
		`{"expires_at": "2030-01-02", "wait_for_previous": true, "_trace": 1}`:   `{"expires_at": "2030-01-02T00:00:00Z"}`,
	})
}

func TestDoubtfulArgumentsAreNamed(t *testing.T) {
	for arguments, field := range map[string]string{`{"scop": "private"}`: "scop", `{"text": ["a", "b"]}`: "text", `{"expires_at": "soon"}`: "expires_at"} {
		if err := DecodeArguments([]byte(arguments), &wire.WriteRequest{}); err == nil || !strings.Contains(err.Error(), field) {
			t.Errorf("%s: %v", arguments, err)
		}
	}
	if err := DecodeArguments([]byte(`{"limit": 2.5}`), &wire.RecallRequest{}); err == nil {
		t.Error("half a claim was accepted")
	}
	if err := api.Decode([]byte(`{"limit": "7"}`), &wire.RecallRequest{}); err == nil {
		t.Error("the API is no longer strict")
	}
	skipped, err := decodeArguments([]byte(`{"query": "q", "depth": 2, "wait_for_previous": true}`), &wire.RecallRequest{}, true)
	if err != nil || !slices.Equal(skipped, []string{"depth"}) {
		t.Errorf("a recall skipped %v: %v", skipped, err)
	}
}

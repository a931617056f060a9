package main

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func writeData(t *testing.T, pairs string) string {
	t.Helper()
	dir := t.TempDir()
	for name, rows := range map[string]string{
		"pairs.jsonl":   pairs,
		"lessons.jsonl": `{"repo":"example","prompt":"Thanks"}`,
		"claims.jsonl": `{"id":"1","repo":"example","text":"Call parseConfigFile first"}
{"id":"2","repo":"example","heading":"Build","text":"The build requires JDK 17"}`,
		"queries.jsonl": `{"repo":"example","query":"config file","relevant":["1"]}
{"repo":"example","query":"which JDK does the build need?","relevant":["2"]}
{"repo":"example","query":"*","relevant":[]}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(rows), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestAMissFailsTheRun(t *testing.T) {
	const found = `{"a":"The port is 80","b":"The port is 81","label":"contradiction"}`
	for pairs, want := range map[string]bool{
		"\ufeff" + found + "\r\n\r\n": true,
		found + "\n" + `{"a":"Ask Dana","b":"The sky is blue","label":"contradiction"}`: false,
		found + "\n" + `{"a":"Ask Dana","b":"Ask Dana","label":"compatible"}`:           false,
	} {
		figures, err := (&run{mistakes: io.Discard}).measure(writeData(t, pairs), "matching")
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if met := report(&out, figures); met != want || strings.Contains(out.String(), "MISSED") == want {
			t.Errorf("%s: met is %v\n%s", pairs, met, &out)
		}
	}
}

func TestABadRowIsNamed(t *testing.T) {
	for _, pairs := range []string{"\n{", "\n" + `{"a":"x","b":"y","label":"maybe"}`} {
		if _, err := (&run{mistakes: io.Discard}).measure(writeData(t, pairs), "matching"); err == nil || !strings.Contains(err.Error(), "pairs.jsonl:2") {
			t.Errorf("%q: got %v", pairs, err)
		}
	}
}

func TestNDCG(t *testing.T) {
	// Hits at ranks 2 and 3, against the ideal of 1 and 2: (0.631 + 0.5) / (1 + 0.631).
	if got := ndcg([]string{"x", "a", "b"}, []string{"a", "b"}); math.Abs(got-0.6934) > 0.0001 {
		t.Errorf("got %f", got)
	}
}

func TestMissingDataAndUnknownSuitesAreErrors(t *testing.T) {
	for want, args := range map[string][2]string{"lessons.jsonl": {t.TempDir(), ""}, "choose one of matching": {"data", "speed"}} {
		if _, err := (&run{}).measure(args[0], args[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q in it", args, err, want)
		}
	}
}

func TestTheProjectsQueriesNameItsClaims(t *testing.T) {
	d, err := readDataset("data")
	if err != nil {
		t.Fatal(err)
	}
	repos := map[string]string{}
	for _, c := range d.claims {
		repos[c.ID] = c.Repo
	}
	for _, q := range d.queries {
		for _, id := range q.Relevant {
			if repos[id] != q.Repo {
				t.Errorf("%s wants %s, which is no claim of %s", q.ID, id, q.Repo)
			}
		}
	}
}

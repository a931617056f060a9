package search

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var repo = []Partition{"repo"}

// indexOf stores each text under itself as its ID.
func indexOf(texts ...string) *Index {
	x := New()
	for _, text := range texts {
		x.Put(Doc{ID: text, Partitions: repo, Text: text})
	}
	return x
}

func ids(hits []Hit) []string {
	var out []string
	for _, h := range hits {
		out = append(out, h.ID)
	}
	return out
}

func wantIDs(t *testing.T, hits []Hit, want ...string) {
	t.Helper()
	if got := ids(hits); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStoredTermsAreFound(t *testing.T) {
	cases := map[string][]string{
		`The label foo"bar is legal`: {`foo"bar`, `"`},
		"We don't vendor":            {"don't", "DON’T"},
		"Start reading at a/b.go":    {"a/b.go", "b.go"},
		"Spell it a::b":              {"a::b", "::"},
		"Columns are NOT NULL":       {"NOT"},
		"Avoid SELECT *":             {"*"},
		"Escape % signs":             {"%"},
		"The build requires JDK 17":  {"which JDK does the build need?", "jdk17", "building"},
		"Call parseConfigFile first": {"config file", "parseconfigfile", "parse_config_file"},
		"Raise DB_READ_TIMEOUT":      {"read timeout", "db_read_timeout", "dbReadTimeout"},
		"HTTPServer owns its URLs":   {"http server", "url"},
		"The engine is in C++":       {"c++"},
		"缓存目录必须手动清理":                 {"缓存", "清", "怎么清理缓存？"},
		"デプロイ前にマイグレーションを実行":          {"マイグレーション", "ﾃﾞﾌﾟﾛｲ"},
		"배포 전에 캐시를 비운다":              {"캐시"},
		"Die Prüfung dauert lange":   {"Pru\u0308fung", "PRÜFUNG", "prufung"},
		"The cafe\u0301 opens early": {"café", "cafe"},
		"Straße bleibt gesperrt":     {"strasse"},
		"Очистите КЭШ":               {"кэш"},
		"Dana bought two kayaks":     {"what did she buy?", "Dana's kayak"},
	}
	x := New()
	for text := range cases {
		x.Put(Doc{ID: text, Partitions: repo, Text: text})
	}
	for text, queries := range cases {
		for _, q := range queries {
			got := ids(x.Search(Query{Text: q, Partitions: repo}))
			if i := slices.Index(got, text); i < 0 || i > 0 && q != "::" {
				t.Errorf("%q found %q, want %q first", q, got, text)
			}
		}
	}
	for _, q := range []string{"zebra", "^", "OR", "数据库"} {
		wantIDs(t, x.Search(Query{Text: q, Partitions: repo}))
	}
}

func TestASmallStorePushesOnlyAClearMatch(t *testing.T) {
	claims := []string{"The build requires JDK 17", "Run database migrations before deploying to staging", "缓存目录必须手动清理"}
	padding := strings.Repeat("The customer wrote again this morning about her invoice and sounded upset. ", 4)
	matches := [][]string{
		{"which JDK does the build need?", "set up the JDK", "how do I install the JDK?", "the build fails with an unsupported JDK error on my laptop", padding + "Then fix the JDK in the build."},
		{"deploy this to staging", "add a migration for the orders database"},
		{"缓存目录要怎么清理"},
	}
	noise := []string{"", "thanks, that looks good", "git status", "git log", "what is the capital of Peru?", "run it again",
		"build a dropdown menu for the settings page", "how does a database index work internally?", "今天天气怎么样", "the", "*", padding}
	for size := 1; size <= len(claims); size++ {
		x := indexOf(claims[:size]...)
		for i, claim := range claims[:size] {
			for _, q := range matches[i] {
				if got := ids(x.Search(Query{Text: q, Partitions: repo, Push: true})); !slices.Equal(got, []string{claim}) {
					t.Errorf("%d claims: %q pushed %q", size, q, got)
				}
				if !pushes(Doc{Text: claim}, q) {
					t.Errorf("%q does not match %q", q, claim)
				}
			}
			for _, q := range noise {
				if pushes(Doc{Text: claim}, q) {
					t.Errorf("%q matches %q", q, claim)
				}
			}
		}
		for _, q := range noise {
			if got := x.Search(Query{Text: q, Partitions: repo, Push: true}); got != nil {
				t.Errorf("%d claims: %q pushed %v", size, q, got)
			}
		}
	}
}

func TestAPushSurvivesManyClaimsOnOneTopic(t *testing.T) {
	x := New()
	for i := range 500 {
		x.Put(Doc{ID: fmt.Sprint(i), Partitions: repo, Text: fmt.Sprintf("Deploy step %d needs the staging lock held by worker%d", i, i)})
	}
	for _, q := range []string{"deploy", "deploy to staging", "please deploy the new checkout page to staging"} {
		if got := x.Search(Query{Text: q, Partitions: repo, Push: true, Limit: 60}); len(got) != 60 {
			t.Errorf("%q pushed %d claims, want 60", q, len(got))
		}
	}
}

func TestRanking(t *testing.T) {
	x := indexOf("read timeout applies per request socket", "timeout applies per request socket read")
	wantIDs(t, x.Search(Query{Text: "read timeout", Partitions: repo, Limit: 1}), "read timeout applies per request socket")

	x = New()
	x.Put(Doc{ID: "subject", Partitions: repo, Text: "Flush the cache nightly", Subject: "cache"})
	x.Put(Doc{ID: "text", Partitions: repo, Text: "Flush the cache nightly", Subject: "jobs"})
	x.Put(Doc{ID: "reason", Partitions: repo, Text: "Flush the queue nightly", Subject: "jobs", Why: "cache"})
	wantIDs(t, x.Search(Query{Text: "cache", Partitions: repo}), "subject", "text", "reason")
}

func TestAToolLeadsToItsRivalAndItsJob(t *testing.T) {
	const manager, style = "Packages come from pnpm", "Formatting is checked on every push"
	x := indexOf(manager, style)
	for i := range 40 {
		x.Put(Doc{ID: fmt.Sprint(i), Partitions: repo, Text: fmt.Sprintf("Invoice batch %d goes out on Mondays", i)})
	}
	for prompt, want := range map[string]string{"yarn add chalk": manager, "rustfmt main.rs": style} {
		for _, push := range []bool{false, true} {
			wantIDs(t, x.Search(Query{Text: prompt, Partitions: repo, Push: push}), want)
		}
	}
	wantIDs(t, x.Search(Query{Text: "why was yarn created at a social network company?", Partitions: repo, Push: true}))

	// Where the word itself is known, its rival is only a footnote.
	const own = "The old site still builds with yarn"
	x.Put(Doc{ID: own, Partitions: repo, Text: own})
	wantIDs(t, x.Search(Query{Text: "yarn add chalk", Partitions: repo}), own, manager)
	wantIDs(t, x.Search(Query{Text: "yarn add chalk", Partitions: repo, Push: true}), own)
}

func TestPathsLiftButDoNotFind(t *testing.T) {
	x := New()
	x.Put(Doc{ID: "web", Partitions: repo, Text: "Lint before pushing", Paths: []string{"web/**"}})
	x.Put(Doc{ID: "api", Partitions: repo, Text: "Lint before pushing", Paths: []string{"api/**"}})
	x.Put(Doc{ID: "other", Partitions: repo, Text: "The web page is static"})
	wantIDs(t, x.Search(Query{Text: "lint", Partitions: repo}), "api", "web")
	wantIDs(t, x.Search(Query{Text: "lint", Partitions: repo, Paths: []string{"web/page.ts"}}), "web", "api")
}

func TestPartitionsAndTags(t *testing.T) {
	x := New()
	x.Put(Doc{ID: "1", Partitions: []Partition{"a", "b", "a"}, Text: "cache", Tags: []string{"fact", "live"}})
	x.Put(Doc{ID: "2", Partitions: []Partition{"b"}, Text: "cache", Tags: []string{"rule", "live"}})
	x.Put(Doc{ID: "3", Partitions: []Partition{"c"}, Text: "cache"})
	all := []Partition{"a", "b", "b", "c", "unknown"}
	for _, text := range []string{"cache", ""} {
		wantIDs(t, x.Search(Query{Text: text, Partitions: all}), "3", "2", "1")
		wantIDs(t, x.Search(Query{Text: text, Partitions: all, Limit: 2}), "3", "2")
		wantIDs(t, x.Search(Query{Text: text, Partitions: all[:1]}), "1")
		wantIDs(t, x.Search(Query{Text: text}))
		wantIDs(t, x.Search(Query{Text: text, Partitions: all, Require: [][]string{{"fact", "rule"}, {"live"}}}), "2", "1")
		wantIDs(t, x.Search(Query{Text: text, Partitions: all, Require: [][]string{{"fact"}, {"live"}}, Limit: 1}), "1")
	}
	x.Put(Doc{ID: "1", Partitions: []Partition{"c"}, Text: "queue"})
	x.Put(Doc{ID: "2"})
	wantIDs(t, x.Search(Query{Text: "cache", Partitions: all}), "3")
	wantIDs(t, x.Search(Query{Partitions: all}), "3", "1")
	if x.Len() != 2 {
		t.Errorf("Len is %d, want 2", x.Len())
	}
}

func TestOtherPartitionsDoNotChangeScores(t *testing.T) {
	x := indexOf("The build requires JDK 17", "The build is slow")
	q := Query{Text: "build jdk", Partitions: repo}
	before := x.Search(q)
	for i := range 50 {
		x.Put(Doc{ID: fmt.Sprint(i), Partitions: []Partition{"other team"}, Text: "jdk jdk"})
	}
	if after := x.Search(q); len(before) != 2 || !slices.Equal(before, after) {
		t.Errorf("got %v, then %v", before, after)
	}
}

func TestSimilarSurfacesRepeatsAndContradictions(t *testing.T) {
	pairs := map[string]string{
		"The build requires JDK 17": "The build requires JDK 21",
		"Use pnpm":                  "Use yarn",
		"It is on":                  "It is off",
		"Do it":                     "Do not do it",
		"It is 17":                  "It is 21",
		"* %":                       "* % !",
		"构建需要 JDK 17":               "构建需要 JDK 21",
		"Always squash commits":     "Never squash commits",
	}
	x := New()
	for stored := range pairs {
		x.Put(Doc{ID: stored, Partitions: repo, Text: stored, Why: "a long reason that shares nothing with any other statement here"})
	}
	for i := range 300 {
		x.Put(Doc{ID: fmt.Sprint(i), Partitions: repo, Text: fmt.Sprintf("Use it: the build of module%d requires commits that it is on, JDK 21 and yarn", i)})
	}
	for stored, rival := range pairs {
		wantIDs(t, x.Similar(stored, repo, 1), stored)
		if got := ids(x.Similar(rival, repo, 30)); !slices.Contains(got, stored) {
			t.Errorf("%q did not surface %q", rival, stored)
		}
	}
}

func FuzzSearch(f *testing.F) {
	for _, seed := range []string{"", `foo"bar`, "a::b/c.go", "don't", "HTTPServer2Go", "缓存デプロイ", "Pru\u0308fung", "\xff'", "C++ *"} {
		f.Add(seed, "which JDK?")
	}
	f.Fuzz(func(t *testing.T, text, query string) {
		x := indexOf("The build requires JDK 17")
		x.Put(Doc{ID: "fuzzed", Partitions: repo, Text: text, Paths: []string{query}})
		if !slices.Contains(ids(x.Search(Query{Text: text, Partitions: repo})), "fuzzed") {
			t.Errorf("%q does not find itself", text)
		}
		found := ids(x.Search(Query{Text: query, Partitions: repo, Paths: []string{text}}))
		for _, id := range ids(x.Search(Query{Text: query, Partitions: repo, Push: true})) {
			if !slices.Contains(found, id) {
				t.Errorf("%q pushes %q but does not find it", query, id)
			}
		}
		x.Similar(query, repo, 30)
		x.Put(Doc{ID: "fuzzed"})
		if slices.Contains(ids(x.Search(Query{Text: text, Partitions: repo})), "fuzzed") {
			t.Errorf("%q is found after its removal", text)
		}
	})
}

// pushes reports whether the query would push the document if it were the only one in the index.
func pushes(d Doc, query string) bool {
	d.Partitions = []Partition{""}
	x := New()
	x.Put(d)
	return len(x.Search(Query{Text: query, Partitions: d.Partitions, Push: true})) > 0
}

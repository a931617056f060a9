package store_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hearsay/migrations"
	"hearsay/review"
	"hearsay/store"
	"hearsay/store/backup"
	"hearsay/store/storetest"
)

var freeze = flag.Bool("freeze", false, "write the fixtures of the current schema, which must have none yet")

// expected is what a fixture's store is known to hold.
type expected struct {
	// BobsToken is an example, good only for the fixture.
	BobsToken string
	Revoked   review.ClaimID
	Hops      map[string]int
	// Rows counts each table's rows.
	Rows map[string]int
	// Words has the text of every claim.
	Words []string
}

func countRows(t *testing.T, s *store.Store) map[string]int {
	t.Helper()
	rows := map[string]int{}
	for line := range strings.Lines(string(exported(t, s))) {
		var l struct{ Table string }
		equal(t, "an exported line", json.Unmarshal([]byte(line), &l), nil)
		rows[l.Table]++
	}
	return rows
}

const everyText = `SELECT state || ' ' || scope || ' ' || text FROM claims ORDER BY seq`

// TestEveryReleasedFormatOpensWhole holds each schema's database, backup and
// export as that version wrote them. They are never regenerated.
func TestEveryReleasedFormatOpensWhole(t *testing.T) {
	all, err := migrations.All()
	equal(t, "migrations", err, nil)
	// A release can add several migrations, and only its last schema is ever stored.
	latest := fmt.Sprint("testdata/schema-", all[len(all)-1].Version)
	if _, err := os.Stat(latest); err != nil && *freeze {
		writeFixtures(t, latest)
	} else if err != nil && os.Getenv("CI") != "" {
		t.Errorf("%s is missing. Write it with: go test ./store -run ReleasedFormat -freeze", latest)
	}
	dirs, err := filepath.Glob("testdata/schema-*")
	equal(t, "the first release's fixtures", err == nil && slices.Contains(dirs, filepath.FromSlash("testdata/schema-1")), true)
	for _, dir := range dirs {
		var want expected
		equal(t, "expected", json.Unmarshal(unpacked(t, dir, "expected.json"), &want), nil)

		inPlace := store.Options{Dir: t.TempDir()}
		equal(t, "copy", os.WriteFile(filepath.Join(inPlace.Dir, store.FileName), unpacked(t, dir, "hearsay.db"), 0o600), nil)
		want.check(t, inPlace)
		for _, name := range []string{"backup.db", "export.jsonl"} {
			o := storetest.Options(t)
			equal(t, name, backup.Restore(t.Context(), o, bytes.NewReader(unpacked(t, dir, name))), nil)
			want.check(t, o)
		}
	}
}

func (k expected) check(t *testing.T, o store.Options) {
	t.Helper()
	w := &storetest.World{T: t, Clock: storetest.NewClock()}
	o.Now = w.Clock.Now
	w.Store = storetest.Open(t, o)
	rows := countRows(t, w.Store)
	for table, n := range k.Rows {
		equal(t, "rows of "+table, rows[table], n)
	}
	equal(t, "claims", w.Store.Column(t, everyText), k.Words)

	person := func(name, token string) *storetest.Person {
		return &storetest.Person{World: w, ID: w.Directory().Emails[name+"@example.com"].ID, Token: token}
	}
	w.Admin = person("admin", "")
	equal(t, "trace", hopsOf(t, w, k.Revoked), k.Hops)
	bob := person("bob", k.BobsToken).Unseen("b", billing)
	mentions(t, bob.Recall("缓存").Context, "RETRACTION", "because of revoke", "is 21", "Größe: 缓存", "suspect")
	person("owner", "").Decide(k.Revoked, review.DecisionInput{Action: review.ActionReinstate, KeepCorrection: true})
	flagged(t, w.Claim(k.Revoked), review.Disputed)
	told(t, bob, review.NoticeReinstatement)
}

func unpacked(t *testing.T, dir, name string) []byte {
	t.Helper()
	packed, err := os.ReadFile(filepath.Join(dir, name+".gz"))
	equal(t, name, err, nil)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	equal(t, name, err, nil)
	content, err := io.ReadAll(r)
	equal(t, name, err, nil)
	return content
}

// lessonsAndDeadEnds adds a fold, a dead end, a guard's stop, a checked commit, a sweep and a chat message to a fixture.
func lessonsAndDeadEnds(w *storetest.World) {
	ctx := w.T.Context()
	w.Must(second(w.Store.Outbox.AddWebhook(ctx, review.Operator(), w.Payments, review.FormatJSON, "https://chat.example.com/hook", "example")))
	ann, cat := w.Ann.Begin("lessons", ledger), w.Cat.Begin("lessons", ledger)
	ann.Write(firstWords)
	answered(cat, otherWords, review.RelationSame)
	guarded := portLesson()
	guarded.Guards = []review.Guard{{Command: "make test"}}
	w.Owner.Decide(ann.Write(guarded).ID, review.DecisionInput{Action: review.ActionApprove, Guards: new(true)})
	cat.Ask(store.Recall{Trigger: review.TriggerCommand, Query: "make test"})
	fail(ann, refusedLine)
	fail(cat, refusedLine)

	runaway := w.Ann.Begin("runaway", ledger)
	wrong := runaway.Write(says("Postings may be edited in place")).ID
	cat.Recall("postings edited")
	commitIn(cat, "abc1234")
	w.Must(second(w.Store.Sweep(ctx, w.Owner.ID, store.Writes{Session: w.Claim(wrong).Session}, "It ran away")))
	w.Must(w.Store.CheckCommits(ctx, w.Cat.ID, wrong, []string{"abc1234"}))
}

func writeFixtures(t *testing.T, dir string) {
	t.Helper()
	w := storetest.NewWorld(t)
	k := expected{BobsToken: w.Bob.Token, Revoked: lively(w)}
	lessonsAndDeadEnds(w)
	k.Hops, k.Rows, k.Words = hopsOf(t, w, k.Revoked), countRows(t, w.Store), w.Store.Column(t, everyText)
	w.Must(w.Store.Backups.Backup(t.Context(), filepath.Join(w.Options.Dir, "backup.db")))
	w.Must(w.Store.Backups.ExportAll(t.Context(), filepath.Join(w.Options.Dir, "export.jsonl")))
	w.Must(w.Store.Close())
	described, err := json.Marshal(k)
	w.Must(err)
	w.Must(os.WriteFile(filepath.Join(w.Options.Dir, "expected.json"), described, 0o600))

	w.Must(os.MkdirAll(dir, 0o755))
	for _, name := range []string{store.FileName, "backup.db", "export.jsonl", "expected.json"} {
		content, err := os.ReadFile(filepath.Join(w.Options.Dir, name))
		w.Must(err)
		var packed bytes.Buffer
		z := gzip.NewWriter(&packed)
		w.Must(second(z.Write(content)))
		w.Must(z.Close())
		w.Must(os.WriteFile(filepath.Join(dir, name+".gz"), packed.Bytes(), 0o644))
	}
}

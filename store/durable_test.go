package store_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"hearsay/review"
	"hearsay/store"
	"hearsay/store/account"
	"hearsay/store/backup"
	"hearsay/store/storetest"
)

// lively leaves a row in most tables, and returns a revoked claim.
func lively(w *storetest.World) review.ClaimID {
	ann, bob := w.Ann.Begin("a", billing), w.Bob.Unseen("b", billing).Register(review.Registration{Commits: []string{"abc1234"}})
	id := ann.Write(jdk("21")).ID
	bob.Recall("jdk")
	bob.Write(jdk("21"))
	bob.Write(basedOn(id, says("Größe: 缓存 \"quoted\" <b>\\u0000 and a real \x00 and \xff\ttoo")))
	bob.Report(id, review.SignalFollowed)
	w.Cat.Begin("c", billing).Write(jdk("17"))
	importLines(ann, "AGENTS.md", "Prefer named exports")
	w.Owner.Do(review.ActionRevoke, id)
	return id
}

func exported(t *testing.T, s *store.Store) []byte {
	t.Helper()
	var out bytes.Buffer
	equal(t, "export", s.Backups.ExportAllTo(t.Context(), &out), nil)
	return out.Bytes()
}

// rowsOf leaves out the header and the counter, which restoring moves.
func rowsOf(export []byte) []string {
	return slices.Sorted(slices.Values(strings.Split(string(export), "\n")[2:]))
}

func backedUp(t *testing.T, w *storetest.World) []byte {
	t.Helper()
	// A backup is of SQLite, whichever engine the test runs on.
	o := store.Options{Dir: t.TempDir()}
	w.Must(backup.Restore(t.Context(), o, bytes.NewReader(exported(t, w.Store))))
	path := filepath.Join(t.TempDir(), "it's a backup.db")
	w.Must(storetest.Open(t, o).Backups.Backup(t.Context(), path))
	copied, err := os.ReadFile(path)
	w.Must(err)
	return copied
}

func TestARestoredStoreIsTheSame(t *testing.T) {
	w := newWorld(t)
	id := lively(w)
	export := exported(t, w.Store)
	mentions(t, string(export), `{"format":"hearsay-export","version":1`)
	files := map[string][]byte{
		"export": export, "backup": backedUp(t, w),
		"export saved on Windows": append([]byte("\uFEFF"), bytes.ReplaceAll(export, []byte("\n"), []byte("\r\n\r\n"))...),
	}
	hops, context := hopsOf(t, w, id), w.Bob.Unseen("b", billing).Recall("jdk 缓存").Context
	for name, file := range files {
		o := storetest.Options(t)
		o.Now = w.Clock.Now
		w.Must(backup.Restore(t.Context(), o, bytes.NewReader(file)))
		w.Store = storetest.Open(t, o)
		equal(t, name, rowsOf(exported(t, w.Store)), rowsOf(export))
		equal(t, name+": trace", hopsOf(t, w, id), hops)
		equal(t, name+": recall", w.Bob.Unseen("b", billing).Recall("jdk 缓存").Context, context)
		refused(t, backup.Restore(t.Context(), o, bytes.NewReader(file)), review.Invalid, "")
	}
}

func TestABadFileRestoresNothing(t *testing.T) {
	w := newWorld(t)
	lively(w)
	export, copied := exported(t, w.Store), backedUp(t, w)
	lines := bytes.SplitAfter(export, []byte("\n"))
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"empty":              {nil, "empty"},
		"prose":              {[]byte("Dear diary"), "neither"},
		"cut inside a line":  {export[:len(export)/2], "truncated"},
		"cut between lines":  {bytes.Join(lines[:len(lines)-2], nil), "truncated"},
		"a line missing":     {bytes.Join(slices.Delete(slices.Clone(lines), len(lines)-4, len(lines)-3), nil), "count"},
		"twice":              {bytes.Repeat(export, 2), "more follows"},
		"newer":              {bytes.Replace(export, []byte(`"schema":`), []byte(`"schema":9`), 1), "newer"},
		"half a backup":      {copied[:len(copied)/2], "truncated"},
		"a backup, less one": {copied[:len(copied)-1], "truncated"},
	} {
		dir := filepath.Join(t.TempDir(), "data")
		err := backup.Restore(t.Context(), store.Options{Dir: dir}, bytes.NewReader(c.file))
		mentions(t, fmt.Sprint(name, ": ", err), name, "nothing was restored", c.want)
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("%s left a data folder behind", name)
		}
	}
}

func FuzzRestore(f *testing.F) {
	header := `{"format":"hearsay-export","version":1,"schema":1}` + "\n"
	counter := `{"table":"counter","row":{"id":1,"seq":5,"claims_seq":0,"directory_seq":0,"base_url":""}}` + "\n"
	f.Add([]byte(header + counter + `{"end":{"rows":1}}`))
	f.Add([]byte(header + counter + `{"table":"roles","row":{"team_id":1,"person_id":2,"role":"owner"}}` + "\n" + `{"end":{"rows":2}}`))
	f.Add([]byte(header + `{"table":"people; DROP TABLE claims","row":{}}`))
	f.Add(append([]byte("SQLite format 3\x00"), make([]byte, 600)...))
	f.Fuzz(func(t *testing.T, file []byte) {
		o := store.Options{Dir: filepath.Join(t.TempDir(), "data")}
		if backup.Restore(context.Background(), o, bytes.NewReader(file)) == nil {
			equal(t, "a restored store is ready", storetest.Open(t, o).Ready(t.Context()), nil)
		} else if _, err := os.Stat(o.Dir); err == nil {
			t.Error("a refused file left a data folder behind")
		}
	})
}

// everythingStored is the export and, on SQLite, the bytes of its files.
func everythingStored(t *testing.T, w *storetest.World) string {
	t.Helper()
	all := exported(t, w.Store)
	// Opening the live files would drop this process's locks on them, so they
	// are read once the store is closed.
	w.Must(w.Store.Close())
	files, _ := filepath.Glob(filepath.Join(w.Options.Dir, "*"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		w.Must(err)
		all = append(all, content...)
	}
	return string(all)
}

func TestSecretsAreNeverStored(t *testing.T) {
	w := newWorld(t)
	const secret = "s3cr3tValue9xQ"
	url := "postgres://app:" + secret + "@db.example.com/app"
	s := w.Ann.Begin("a", "https://ann:"+secret+"@example.com/acme/billing.git").Register(review.Registration{Branch: url, Environment: url})
	d := observed("database", "password", secret)
	d.Text, d.Why, d.Except, d.Topics, d.Evidence = "Connect with "+url, url, url, []string{url}, []review.Evidence{{Command: "env", Output: "DB_PASSWORD=" + secret}}
	id := s.Write(d).ID
	s.Recall("why does " + url + " time out")
	w.Must(second(w.Store.Feedback(t.Context(), store.Feedback{Call: s.Call(), Claim: id, Signal: review.SignalWrong, Note: url})))
	w.Owner.Do(review.ActionReinstate, id)
	w.Owner.Decide(id, review.DecisionInput{Action: review.ActionRevoke, Reason: url, Correction: "Not " + url})
	link, err := w.Store.Accounts.AddLink(t.Context(), review.Operator(), w.Ann.ID)
	w.Must(err)

	stored := everythingStored(t, w)
	mentions(t, stored, "db.example.com")
	for _, s := range []string{secret, w.Ann.Token, link} {
		if strings.Contains(stored, s) {
			t.Errorf("%s is stored", s)
		}
	}
}

func TestEraseRemovesTheWordsAndKeepsTheHistory(t *testing.T) {
	w := newWorld(t)
	const word = "Zanzibarova"
	ann, bob := w.Ann.Begin("a", billing), w.Bob.Begin("b", billing)
	d := observed("the customer "+word, "address", "unknown")
	d.Paths, d.ExceptPaths = []string{"customers/" + word + "/**"}, []string{"customers/" + word + "/old.csv"}
	first := ann.Write(d).ID
	bob.Recall(word)
	bob.Write(d)
	w.Must(second(w.Store.Feedback(t.Context(), store.Feedback{Call: bob.Call(), Claim: first, Signal: review.SignalWrong, Note: word})))
	id := w.Owner.Decide(first, review.DecisionInput{Action: review.ActionReword, Text: word + " moved", Reason: "about " + word}).Next
	w.Outsider.Begin("o", infra).Recall("is it true that " + word + " moved?")

	refused(t, w.Store.Eraser.Erase(t.Context(), review.As(w.Owner.ID), id), review.Forbidden, "")
	w.Must(w.Store.Eraser.Erase(t.Context(), review.As(w.Admin.ID), id))
	got := bob.Recall("customer address moved")
	omits(t, got.Context, word)
	equal(t, "claims", len(got.Claims), 0)
	equal(t, "history", hopsOf(t, w, id), map[string]int{"a": 1, "b": 1})
	refused(t, second(w.Admin.TryDecide(id, review.DecisionInput{Action: review.ActionUndo})), review.Invalid, "action")
	if strings.Contains(strings.ToLower(everythingStored(t, w)), strings.ToLower(word)) {
		t.Error("the erased words are still stored")
	}
}

func TestEraseReachesWhatDecisionsCopied(t *testing.T) {
	w := newWorld(t)
	const word = "Zanzibarova"
	d := observed("the customer "+word, "address", "unknown")
	d.Topics = []string{word}
	id := w.Ann.Begin("a", billing).Write(d).ID
	rival := w.Bob.Begin("b", billing).Write(superseding(id, says("No customer is named here")))
	w.Must(w.Store.Resolve(t.Context(), w.Owner.ID, rival.Conflicts[0].Conflict, review.Settlement{
		Resolution: review.ResolveBoth, Reason: "both about " + word, VersionA: w.Claim(id).Version, VersionB: w.Claim(rival.ID).Version,
	}))
	correction := w.Owner.Decide(id, review.DecisionInput{Action: review.ActionRevoke, Reason: "it names " + word, Correction: "Addresses live in the CRM"}).Next

	w.Must(w.Store.Eraser.Erase(t.Context(), review.As(w.Admin.ID), id))
	standing(t, w.Claim(correction), review.Approved, review.ScopeRepo)
	got := w.Cat.Begin("c", billing).Recall("addresses CRM")
	mentions(t, got.Context, "Addresses live in the CRM")
	omits(t, got.Context, word)
	if strings.Contains(strings.ToLower(everythingStored(t, w)), strings.ToLower(word)) {
		t.Error("the erased words are still stored")
	}
}

func TestWritersReadersAdminsAndBackupsGetAlong(t *testing.T) {
	w := newWorld(t)
	var wg sync.WaitGroup
	check := func(err error) {
		if err != nil {
			t.Error(err)
		}
	}
	const writers, each = 16, 5
	for i := range writers {
		call := w.Ann.Unseen(fmt.Sprint(i), billing).Call()
		wg.Go(func() {
			for j := range each {
				name := fmt.Sprintf("job%dx%d", i, j)
				check(second(w.Store.Write(t.Context(), store.Write{Call: call, Draft: observed(name, name, name)})))
				check(second(w.Store.Recall(t.Context(), store.Recall{Call: call, Query: name})))
				// This fails after it has written, and must not take its batch with it.
				_, err := w.Store.Accounts.AddPerson(t.Context(), review.Operator(), account.NewPerson{Email: name + "@example.com", Team: w.Payments, Role: "king"})
				if review.CodeOf(err) != review.Invalid {
					t.Errorf("a bad role: %v", err)
				}
			}
		})
	}
	for i := range 3 {
		wg.Go(func() {
			admin, err := store.Open(t.Context(), w.Options)
			if check(err); err != nil {
				return
			}
			check(second(admin.Accounts.AddTeam(t.Context(), review.Operator(), fmt.Sprint("team", i))))
			check(admin.Backups.ExportAll(t.Context(), filepath.Join(t.TempDir(), "export")))
			if !storetest.OnPostgres() {
				check(admin.Backups.Backup(t.Context(), filepath.Join(t.TempDir(), "backup")))
			}
			check(admin.Close())
		})
	}
	wg.Wait()
	equal(t, "claims", len(w.Store.Column(t, `SELECT id FROM claims`)), writers*each)
	equal(t, "teams and people", []int{len(w.Directory().Teams), len(w.Directory().People)}, []int{5, 6})
}

func TestProcessesCanCreateAStoreAtOnce(t *testing.T) {
	t.Parallel()
	o := storetest.Options(t)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			s, err := store.Open(t.Context(), o)
			if err == nil {
				err = s.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestANewerSchemaIsRefused(t *testing.T) {
	w := newWorld(t)
	w.Store.Break(t, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
	mentions(t, fmt.Sprint(second(store.Open(t.Context(), w.Options))), "schema 999", "newer Hearsay")
}

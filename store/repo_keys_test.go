package store_test

import (
	"strings"
	"testing"

	"hearsay/migrations"
	"hearsay/review"
	"hearsay/store/storetest"
)

// upgraded reopens the world's store as if the migration had just listed its keys.
func upgraded(t *testing.T, w *storetest.World) {
	t.Helper()
	all, err := migrations.All()
	w.Must(err)
	for _, m := range all {
		if _, rest, found := strings.Cut(m.SQL, "INSERT INTO old_repo_keys"); found {
			rest, _, _ = strings.Cut(rest, ";")
			w.Store.Break(t, "INSERT INTO old_repo_keys"+rest)
		}
	}
	w.Store = storetest.Open(t, w.Options)
}

func TestClaimsUnderAnOldKeyStayReachable(t *testing.T) {
	w := newWorld(t)
	for _, c := range []struct{ old, remote, split string }{
		{"git.example.com/scm/pay/cards", "https://git.example.com/scm/pay/cards.git", ""},
		{"git.example.com/scm/pay/loans", "https://git.example.com/scm/pay/loans.git", "git.example.com/pay/loans"},
		{"review.example.com/a/tools", "ssh://ann@review.example.com:29418/tools", ""},
		{"example.com-work/acme/billing", "git@example.com:acme/billing.git", billing},
	} {
		for _, key := range []string{c.old, c.split} {
			if key != "" {
				_, err := w.Store.Repos.Add(t.Context(), review.Operator(), key, w.Payments, "")
				w.Must(err)
			}
		}
		ids := []review.ClaimID{w.Ann.Begin("old "+c.old, c.old).Write(says("The build needs a warm cache")).ID}
		if c.split != "" {
			ids = append(ids, w.Cat.Begin("split "+c.old, c.split).Write(says("The build signs its jars")).ID)
		}
		upgraded(t, w)
		for _, name := range []string{c.remote, c.old} {
			for _, id := range ids {
				equal(t, "reached through "+name, w.Bob.Begin(name+string(id), name).Gets(id, "build cache jars"), true)
			}
		}
		want, _ := review.RepoKey(c.remote)
		equal(t, "the key", w.Directory().Keys[c.old].Key, want)
	}
	equal(t, "keys left to do", len(w.Store.Column(t, `SELECT key FROM old_repo_keys`)), 0)
}

func TestAnUpgradeHandsNoClaimToAnotherTeam(t *testing.T) {
	w := newWorld(t)
	const old, current = "git.example.com/scm/pay/cards", "git.example.com/pay/cards"
	w.AddTeam("others", current)
	_, err := w.Store.Repos.Add(t.Context(), review.Operator(), old, w.Payments, "")
	w.Must(err)
	id := w.Ann.Begin("a", old).Write(says("The build needs a warm cache")).ID
	upgraded(t, w)
	equal(t, "still apart", w.Directory().Keys[old] != w.Directory().Keys[current], true)
	equal(t, "reached by its old key", w.Bob.Begin("b", old).Gets(id, "build cache"), true)
}

package main

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"hearsay/review"
	"hearsay/web/wire"
)

// bulkOperations are timed in this order, each on what the one before left.
var bulkOperations = []string{"import", "approval of a file", "sweep", "undo of a sweep"}

// bulk times the operations on many claims at two sizes, and how long each keeps other writers out.
func (b *bench) bulk() error {
	const small, large = review.MaxImportClaims / 10, review.MaxImportClaims
	var took, held [2][]time.Duration
	for i, n := range []int{small, large} {
		err := with(b.hearsay(b.backup(b.medium)))(func(s *server) (err error) {
			took[i], held[i], err = b.bulkOf(s, n)
			return err
		})
		if err != nil {
			return err
		}
	}
	for i, name := range bulkOperations {
		b.note(fmt.Sprintf("%s, %d claims, s", name, large), took[1][i].Seconds())
		b.atMost(fmt.Sprintf("  as a multiple of %d claims", small), took[1][i].Seconds()/took[0][i].Seconds(), 15)
		b.atMost("  longest hold of the write lock, ms", max(held[0][i], held[1][i]).Seconds()*1000, 100)
	}
	return nil
}

func (b *bench) bulkOf(s *server, n int) (took, held []time.Duration, err error) {
	db, err := s.openDatabase()
	if err != nil {
		return nil, nil, err
	}
	defer db.Close()
	importer, runaway := b.agent("importer", n), b.agent("runaway", n)
	importer.moveTo(reposPerTeam)
	runaway.moveTo(2 * reposPerTeam)
	file := wire.ImportRequest{Call: importer.call, Path: "AGENTS.md"}
	for range n {
		file.Claims = append(file.Claims, wire.ClaimBody{Text: importer.sentence(90)})
		if err := s.call(http.MethodPost, "/claims", runaway.token, wire.WriteRequest{Call: runaway.call, ClaimBody: wire.ClaimBody{Text: runaway.claim()}}, nil); err != nil {
			return nil, nil, err
		}
	}
	var token string
	if err := errors.Join(s.signIn(admin), db.QueryRow("SELECT token_id FROM claims ORDER BY seq DESC LIMIT 1").Scan(&token)); err != nil {
		return nil, nil, err
	}
	// Each operation is given the id of the one before it, and the position that the store has reached.
	for _, operation := range []func(last, seq string) error{
		func(_, _ string) error { return s.call(http.MethodPost, "/imports", importer.token, file, nil) },
		func(last, seq string) error {
			return s.post("/queue/bulk", url.Values{"item": {"import:" + last}, "seen": {seq}, "action": {"approve"}})
		},
		func(_, _ string) error {
			return s.post("/tokens/"+token+"/sweep", url.Values{"reason": {"It ran away"}})
		},
		func(last, _ string) error { return s.post("/undo", url.Values{"done": {"bulk-" + last}}) },
	} {
		var last, seq string
		err := db.QueryRow("SELECT (SELECT max(id) FROM (SELECT 0 AS id UNION SELECT id FROM imports UNION SELECT id FROM bulk_decisions)), seq FROM counter").Scan(&last, &seq)
		if err != nil {
			return nil, nil, err
		}
		total, longest, err := watchLock(db, func() error { return operation(last, seq) })
		if err != nil {
			return nil, nil, err
		}
		took, held = append(took, total), append(held, longest)
	}
	return took, held, nil
}

func watchLock(db *sql.DB, work func() error) (took, held time.Duration, err error) {
	var finished atomic.Bool
	result := make(chan error, 1)
	began := time.Now()
	go func() {
		result <- work()
		finished.Store(true)
	}()
	held, err = longestLock(db, func() (bool, error) { return finished.Load(), nil })
	return time.Since(began), held, errors.Join(err, <-result)
}

func (s *server) post(path string, form url.Values) error {
	req, err := http.NewRequest(http.MethodPost, s.url+path, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return s.do(req, nil)
}

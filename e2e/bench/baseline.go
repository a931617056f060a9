package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"hearsay/store"
	"hearsay/web/wire"
)

// serveBaseline runs this program as one of the servers that Hearsay is compared
// with. Each answers POST /api/v1/recall from a copy of the same database.
func serveBaseline(name string, argv []string) error {
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	dir, listen := flags.String("data", "", ""), flags.String("listen", "", "")
	if err := flags.Parse(argv); err != nil {
		return err
	}
	// These are the settings of Hearsay's own write connection.
	db, err := sql.Open("sqlite", "file:"+filepath.Join(*dir, store.FileName)+"?_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=journal_mode(WAL)"+
		"&_pragma=synchronous(FULL)&_pragma=cache_size(-24576)&_pragma=wal_autocheckpoint(8192)")
	if err != nil {
		return err
	}
	prepare := map[string]func(*sql.DB) (recaller, error){"fts5": newFTS5, "ceiling": newCeiling}[name]
	recall, err := prepare(db)
	if err != nil {
		return err
	}
	http.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("POST /api/v1/recall", func(w http.ResponseWriter, r *http.Request) {
		var req wire.RecallRequest
		var texts []string
		err := json.NewDecoder(r.Body).Decode(&req)
		if err == nil {
			texts, err = recall(req)
		}
		if err == nil {
			err = json.NewEncoder(w).Encode(texts)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
		}
	})
	return http.ListenAndServe(*listen, nil)
}

type recaller func(wire.RecallRequest) ([]string, error)

func scan(rows *sql.Rows, err error) func(each func(), targets ...any) error {
	return func(each func(), targets ...any) error {
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			each()
		}
		return rows.Err()
	}
}

// newFTS5 ranks with SQLite's full-text search, the repository being an indexed
// token, and logs nothing.
func newFTS5(db *sql.DB) (recaller, error) {
	db.SetMaxOpenConns(4)
	db.SetMaxIdleConns(4)
	_, err := db.Exec(`CREATE VIRTUAL TABLE fts USING fts5(repo, text, tokenize = 'porter');
		INSERT INTO fts SELECT 'r' || substr(r.key, instr(r.key, '-') + 1), c.text || ' ' || c.why FROM claims c JOIN repos r ON r.id = c.repo_id;
		INSERT INTO fts (fts) VALUES ('optimize')`)
	return func(req wire.RecallRequest) (texts []string, err error) {
		_, number, _ := strings.Cut(req.Repo, "-")
		match := fmt.Sprintf(`repo:r%s AND text:("%s")`, number, strings.Join(strings.Fields(req.Query), `" OR "`))
		var text string
		err = scan(db.Query(`SELECT text FROM fts WHERE fts MATCH ? ORDER BY bm25(fts) LIMIT 10`, match))(func() { texts = append(texts, text) }, &text)
		return texts, err
	}, err
}

// ceiling only writes a recall's log: one response and ten deliveries, with the
// requests that wait together sharing a commit.
type ceiling struct {
	writer  *sql.Conn
	claims  map[string][]string
	seq     int64
	waiting chan logged
}

type logged struct {
	wire.RecallRequest
	done chan error
}

func newCeiling(db *sql.DB) (recaller, error) {
	writer, err := db.Conn(context.Background())
	if err != nil {
		return nil, err
	}
	c := &ceiling{writer: writer, claims: map[string][]string{}, waiting: make(chan logged, 2*clients)}
	var repo, id string
	err = scan(db.Query(`SELECT r.key, c.id FROM claims c JOIN repos r ON r.id = c.repo_id`))(func() { c.claims[repo] = append(c.claims[repo], id) }, &repo, &id)
	if err != nil {
		return nil, err
	}
	if err := db.QueryRow(`SELECT seq FROM counter`).Scan(&c.seq); err != nil {
		return nil, err
	}
	response, err := db.Prepare(`INSERT INTO responses (seq, session_id, repo_id, channel, at, query) VALUES (?, ?, 0, 'pull', ?, ?)`)
	if err != nil {
		return nil, err
	}
	deliveries, err := db.Prepare(`INSERT OR IGNORE INTO deliveries (session_id, claim_id, seq, is_first, live, doubtful) VALUES ` + strings.Repeat(",(?, ?, ?, TRUE, TRUE, FALSE)", deliveriesEach)[1:])
	if err != nil {
		return nil, err
	}
	// Hearsay too folds the write-ahead log back beside its writer.
	go func() {
		for range time.Tick(400 * time.Millisecond) {
			_, _ = db.Exec(`PRAGMA wal_checkpoint(PASSIVE)`) // The next one makes up for it.
		}
	}()
	go func() {
		for first := range c.waiting {
			batch, err := c.commit(first, response, deliveries)
			for _, l := range batch {
				l.done <- err
			}
		}
	}()
	return func(req wire.RecallRequest) ([]string, error) {
		l := logged{req, make(chan error, 1)}
		c.waiting <- l
		return nil, <-l.done
	}, nil
}

func (c *ceiling) commit(first logged, response, deliveries *sql.Stmt) ([]logged, error) {
	batch := []logged{first}
	tx, err := c.writer.BeginTx(context.Background(), nil)
	if err != nil {
		return batch, err
	}
	defer tx.Rollback()
	response, deliveries = tx.Stmt(response), tx.Stmt(deliveries)
	for i := 0; i < len(batch); i++ {
		c.seq++
		session, claims := c.seq-c.seq%recallsPerSession, c.claims[batch[i].Repo]
		var values []any
		for range deliveriesEach {
			values = append(values, session, claims[rand.IntN(len(claims))], c.seq)
		}
		if _, err := response.Exec(c.seq, session, time.Now().UnixMilli(), batch[i].Query); err != nil {
			return batch, err
		}
		if _, err := deliveries.Exec(values...); err != nil {
			return batch, err
		}
		if len(c.waiting) > 0 && len(batch) < 2*clients {
			batch = append(batch, <-c.waiting)
		}
	}
	return batch, tx.Commit()
}

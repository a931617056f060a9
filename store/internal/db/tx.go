package db

import (
	"context"
	"database/sql"
	"strings"
	"sync"
	"time"

	"hearsay/review"
)

// Tx is one transaction, with one reading of the clock. Once a statement has
// failed, it runs no other and returns that failure.
//
// Statements use ? for each argument. A time is stored as Unix milliseconds, a
// slice goes with "IN (?)" or "NOT IN (?)", and JSON stores a value as JSON.
type Tx struct {
	Now time.Time
	// Writes counts a job's changing statements, to tell whether a refusal left any.
	Writes int

	engine *engine
	ctx    context.Context
	on     executor
	failed error
}

// Querier is a Tx, or a type that embeds one.
type Querier interface {
	Each(query string, values Args, fn func(), targets ...any) error
}

// Context is that of the transaction's caller.
func (t *Tx) Context() context.Context { return t.ctx }

// Changing is for a query that also writes, such as an UPDATE with RETURNING.
func (t *Tx) Changing() *Tx {
	t.Writes++
	return t
}

// UpdateVerb starts an UPDATE whose failure ends the transaction anyway, which can be quicker.
func (t *Tx) UpdateVerb() string { return t.engine.update }

type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// Args lists a statement's arguments where scan targets follow them.
type Args = []any

// Exec runs a statement that returns no rows.
func (t *Tx) Exec(query string, values ...any) error {
	_, err := t.Affected(query, values...)
	return err
}

// Statement is some SQL with its arguments.
type Statement struct {
	Query  string
	Values Args
}

// Stmt makes a Statement.
func Stmt(query string, values Args) Statement { return Statement{query, values} }

// ExecAll stops at the first statement that fails.
func (t *Tx) ExecAll(all ...Statement) error {
	for _, s := range all {
		if err := t.Exec(s.Query, s.Values...); err != nil {
			return err
		}
	}
	return nil
}

// Affected is Exec that counts the rows changed.
func (t *Tx) Affected(query string, values ...any) (int64, error) {
	query, values, err := t.engine.bind(query, values)
	if err := review.FirstError(t.failed, err); err != nil {
		return 0, err
	}
	t.Writes++
	res, err := t.on.ExecContext(t.ctx, query, values...)
	if t.failed = err; err != nil {
		return 0, err
	}
	return res.RowsAffected()
}

// Each calls fn after scanning each row into the same targets. fn must not use
// the transaction, whose connection is still reading.
func (t *Tx) Each(query string, values Args, fn func(), targets ...any) error {
	return t.Rows(query, values, func(r Row) error {
		if err := r.scan(targets...); err != nil {
			return err
		}
		fn()
		return nil
	})
}

// One scans the first row, and reports whether there was one.
func (t *Tx) One(query string, values Args, targets ...any) (found bool, err error) {
	err = t.Rows(query, values, func(r Row) error {
		if found {
			return nil
		}
		found = true
		return r.scan(targets...)
	})
	return found, err
}

// List returns a value for each row. fields points at where its columns go.
func List[T any](t Querier, fields func(*T) Args, query string, values ...any) ([]T, error) {
	var all []T
	var item, zero T
	err := t.Each(query, values, func() { all, item = append(all, item), zero }, fields(&item)...)
	return all, err
}

// Column returns the only column of each row.
func Column[T any](t Querier, query string, values ...any) ([]T, error) {
	return List(t, func(v *T) Args { return Args{v} }, query, values...)
}

// Rows calls fn with each row of a query.
func (t *Tx) Rows(query string, values Args, fn func(Row) error) error {
	query, values, err := t.engine.bind(query, values)
	if err := review.FirstError(t.failed, err); err != nil {
		return err
	}
	rows, err := t.on.QueryContext(t.ctx, query, values...)
	if t.failed = err; err != nil {
		return err
	}
	defer rows.Close()
	for t.failed == nil && rows.Next() {
		t.failed = fn(Row{rows})
	}
	t.failed = review.FirstError(t.failed, rows.Err())
	return t.failed
}

// Columns describes a table's columns.
func (t *Tx) Columns(table string) ([]*sql.ColumnType, error) {
	rows, err := t.on.QueryContext(t.ctx, `SELECT * FROM `+table+` LIMIT 0`)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	return columns, review.FirstError(err, rows.Err())
}

// Insert adds rows of equal width to "table (columns)", then applies the tail,
// such as an ON CONFLICT clause.
func (t *Tx) Insert(into string, rows []Args, tail string) error {
	_, err := t.InsertCounted(into, rows, tail)
	return err
}

// InsertCounted is Insert that counts the rows added.
func (t *Tx) InsertCounted(into string, rows []Args, tail string) (added int64, err error) {
	const rowsAtOnce = 32
	for len(rows) > 0 {
		n := min(len(rows), rowsAtOnce)
		values := make(Args, 0, n*len(rows[0]))
		for _, r := range rows[:n] {
			values = append(values, r...)
		}
		some, err := t.Affected(t.engine.insert+into+" VALUES "+Placeholders(n, len(rows[0]))+" "+tail, values...)
		if err != nil {
			return 0, err
		}
		rows, added = rows[n:], added+some
	}
	return added, nil
}

// Placeholders writes the VALUES of some rows.
func Placeholders(rows, width int) string {
	return strings.Repeat(",("+strings.Repeat(",?", width)[1:]+")", rows)[1:]
}

// statements keeps each statement prepared, on one connection or on a pool.
type statements struct {
	on interface {
		PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	}
	prepared sync.Map
}

func (s *statements) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := s.prepared.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := s.on.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	if first, raced := s.prepared.LoadOrStore(query, stmt); raced {
		return first.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

func (s *statements) ExecContext(ctx context.Context, query string, values ...any) (sql.Result, error) {
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(ctx, values...)
}

func (s *statements) QueryContext(ctx context.Context, query string, values ...any) (*sql.Rows, error) {
	stmt, err := s.prepare(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(ctx, values...)
}

func (s *statements) close() {
	for _, stmt := range s.prepared.Range {
		stmt.(*sql.Stmt).Close()
	}
}

package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"hearsay/review"
)

// tx is one transaction, with one reading of the clock and of the directory.
//
// Statements use ? for each argument. A time is stored as Unix milliseconds, a
// slice goes with "IN (?)" or "NOT IN (?)", and asJSON stores a value as JSON.
type tx struct {
	s   *Store
	ctx context.Context
	on  executor
	now time.Time
	dir *review.Directory

	seq, claimsSeq, directorySeq review.Seq

	// The rest belongs to write transactions.
	w *writer
	// writes counts changing statements, to tell whether a failure left any.
	writes      int
	rowsChanged int64
	book        logbook
	// bumped holds the claims whose version this piece of work has raised.
	bumped map[review.ClaimID]bool
	owed   []transition
}

type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// args lists a statement's arguments where scan targets follow them.
type args = []any

// next takes the next position in the server-wide sequence.
func (t *tx) next() review.Seq {
	t.seq++
	return t.seq
}

func (t *tx) exec(query string, values ...any) error {
	_, err := t.affected(query, values...)
	return err
}

type statement struct {
	query  string
	values args
}

// execAll stops at the first statement that fails.
func (t *tx) execAll(all ...statement) error {
	for _, s := range all {
		if err := t.exec(s.query, s.values...); err != nil {
			return err
		}
	}
	return nil
}

// affected is exec that counts the rows changed.
func (t *tx) affected(query string, values ...any) (int64, error) {
	query, values, err := t.s.engine.bind(query, values)
	if err != nil {
		return 0, err
	}
	t.writes++
	res, err := t.on.ExecContext(t.ctx, query, values...)
	if err != nil {
		return 0, err
	}
	n, err := res.RowsAffected()
	t.rowsChanged += n
	return n, err
}

// each calls fn after scanning each row into the same targets. fn must not use
// the transaction, whose connection is still reading.
func (t *tx) each(query string, values args, fn func(), targets ...any) error {
	return t.rows(query, values, func(r row) error {
		if err := r.scan(targets...); err != nil {
			return err
		}
		fn()
		return nil
	})
}

// one scans the first row, and reports whether there was one.
func (t *tx) one(query string, values args, targets ...any) (found bool, err error) {
	err = t.rows(query, values, func(r row) error {
		if found {
			return nil
		}
		found = true
		return r.scan(targets...)
	})
	return found, err
}

// list returns a value for each row. fields points at where its columns go.
func list[T any](t *tx, fields func(*T) args, query string, values ...any) ([]T, error) {
	var all []T
	var item, zero T
	err := t.each(query, values, func() { all, item = append(all, item), zero }, fields(&item)...)
	return all, err
}

// column returns the only column of each row.
func column[T any](t *tx, query string, values ...any) ([]T, error) {
	return list(t, func(v *T) args { return args{v} }, query, values...)
}

func (t *tx) rows(query string, values args, fn func(row) error) error {
	if !strings.HasPrefix(query, "SELECT") {
		t.writes++
	}
	query, values, err := t.s.engine.bind(query, values)
	if err != nil {
		return err
	}
	rows, err := t.on.QueryContext(t.ctx, query, values...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := fn(row{rows}); err != nil {
			return err
		}
	}
	return rows.Err()
}

// insert adds rows of equal width to "table (columns)", then applies the tail,
// such as an ON CONFLICT clause.
func (t *tx) insert(into string, rows []args, tail string) error {
	const rowsAtOnce = 32
	for len(rows) > 0 {
		n := min(len(rows), rowsAtOnce)
		values := make(args, 0, n*len(rows[0]))
		for _, r := range rows[:n] {
			values = append(values, r...)
		}
		if err := t.exec(t.s.engine.insert+into+" VALUES "+placeholders(n, len(rows[0]))+" "+tail, values...); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

func placeholders(rows, width int) string {
	return strings.Repeat(",("+strings.Repeat(",?", width)[1:]+")", rows)[1:]
}

type row struct{ *sql.Rows }

func (r row) scan(targets ...any) error {
	for i, target := range targets {
		switch target := target.(type) {
		case *time.Time:
			targets[i] = millis{target}
		case sql.Scanner, *string, *int64, *bool:
		default:
			if v := reflect.ValueOf(target).Elem(); v.CanInt() {
				targets[i] = integer{v}
			}
		}
	}
	return r.Scan(targets...)
}

// integer scans into a named integer type, which database/sql would do by way
// of a string.
type integer struct{ into reflect.Value }

func (n integer) Scan(src any) error {
	var value sql.NullInt64
	if v, ok := src.(int64); ok {
		value.Int64 = v
	} else if err := value.Scan(src); err != nil {
		return err
	}
	n.into.SetInt(value.Int64)
	return nil
}

type millis struct{ into *time.Time }

func (m millis) Scan(src any) error {
	var ms int64
	err := integer{reflect.ValueOf(&ms).Elem()}.Scan(src)
	if *m.into = (time.Time{}); ms != 0 {
		*m.into = time.UnixMilli(ms).UTC()
	}
	return err
}

// jsonColumn is stored as JSON text, or as "" when it is empty.
type jsonColumn struct{ value any }

// asJSON wraps a value to store, or a pointer to scan into.
func asJSON(value any) jsonColumn { return jsonColumn{value} }

func (j jsonColumn) Scan(src any) error {
	text, _ := src.(string)
	if text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), j.value)
}

func (j jsonColumn) text() (string, error) {
	text, err := json.Marshal(j.value)
	if s := string(text); s != "null" && s != "{}" && s != "[]" {
		return s, err
	}
	return "", err
}

// bind rewrites a statement and its arguments for the engine. The text does
// not depend on a list's length, so it can stay prepared.
func (e *engine) bind(query string, values args) (string, args, error) {
	bound := make(args, len(values))
	lists := false
	for i, value := range values {
		var err error
		switch value := value.(type) {
		case time.Time:
			if bound[i] = int64(0); !value.IsZero() {
				bound[i] = value.UnixMilli()
			}
		case jsonColumn:
			bound[i], err = value.text()
		default:
			v := reflect.ValueOf(value)
			if bound[i] = plain(v); v.Kind() == reflect.Slice {
				bound[i], err = e.list(plainList(v))
				lists = true
			}
		}
		if err != nil {
			return "", nil, fmt.Errorf("argument %d: %w", i+1, err)
		}
	}
	if lists {
		query = strings.ReplaceAll(strings.ReplaceAll(query, "NOT IN (?)", e.notIn), "IN (?)", e.in)
	}
	if e.numbered {
		query = number(query)
	}
	return query, bound, nil
}

func plain(v reflect.Value) any {
	switch {
	case v.Kind() == reflect.String:
		return review.Storable(v.String())
	case v.CanInt():
		return v.Int()
	}
	return v.Interface()
}

func plainList(v reflect.Value) any {
	if v.Type().Elem().Kind() == reflect.String {
		texts := make([]string, v.Len())
		for i := range texts {
			texts[i] = review.Storable(v.Index(i).String())
		}
		return texts
	}
	numbers := make([]int64, v.Len())
	for i := range numbers {
		numbers[i] = v.Index(i).Int()
	}
	return numbers
}

func number(query string) string {
	var b strings.Builder
	for n := 1; ; n++ {
		before, after, found := strings.Cut(query, "?")
		b.WriteString(before)
		if query = after; !found {
			return b.String()
		}
		b.WriteString("$" + strconv.Itoa(n))
	}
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

package report

import (
	"slices"

	"hearsay/review/readmodel"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
)

// matching adds a filter's terms, but for its team, on columns with a prefix.
func matching(w db.Where, f readmodel.Filter, prefix string) db.Where {
	if f.Repo != 0 {
		w = w.And(prefix+`repo_id = ?`, f.Repo)
	}
	if f.Author != 0 {
		w = w.And(prefix+`author_id = ?`, f.Author)
	}
	if f.Agent != "" {
		w = w.And(prefix+`agent = ?`, f.Agent)
	}
	return w
}

// pageOf makes a page of rows that were read with one to spare.
func pageOf[T any](rows []T, number, size int) readmodel.Page[T] {
	return readmodel.Page[T]{Rows: rows[:min(len(rows), size)], Number: number, More: len(rows) > size}
}

// paged reads one page of a query's rows. Pages count from one.
func paged[T any](t *claims.Tx, number, size int, fields func(*T) db.Args, query string, values ...any) (readmodel.Page[T], error) {
	number = max(number, 1)
	rows, err := db.List(t, fields, query+` LIMIT ? OFFSET ?`, slices.Concat(values, db.Args{size + 1, (number - 1) * size})...)
	return pageOf(rows, number, size), err
}

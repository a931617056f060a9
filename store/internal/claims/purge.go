package claims

import (
	"context"
	"slices"

	"hearsay/store/internal/db"
)

// rowsPerPurge bounds one statement of a purge.
const rowsPerPurge = 100

// Purge runs a statement, whose first argument is a list of keys, over all of the keys.
func Purge[K any](ctx context.Context, d *DB, keys []K, query string, values ...any) error {
	return db.InBatches(ctx, d.Write, slices.Collect(slices.Chunk(keys, rowsPerPurge)), func(t *Tx, chunk []K) error {
		return t.Exec(query, append(db.Args{chunk}, values...)...)
	})
}

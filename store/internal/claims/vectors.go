package claims

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"hearsay/review"
	"hearsay/review/partition"
	"hearsay/review/search"
	"hearsay/store/internal/db"
)

const (
	// vectorsAtOnce is how many claims are read between two commits.
	vectorsAtOnce = 16
	// followEvery is how often an idle server looks for other servers' claims.
	followEvery = time.Second
)

// RunModel makes searches use a model, and keeps every claim's vectors up to
// date until ctx ends. Vectors are derived data: a row that is missing, damaged
// or another model's is made again.
func (d *DB) RunModel(ctx context.Context, name string, model Model) {
	defer d.model.ready.Store(nil)
	tick := time.NewTicker(followEvery)
	defer tick.Stop()
	for failing := false; ctx.Err() == nil; {
		err := d.followOthers(ctx)
		if err == nil && d.model.ready.Load() == nil {
			if err = d.startModel(ctx, model); err == nil {
				d.model.ready.Store(&model)
				d.SetModelStatus(review.ModelStatus{Name: name, State: review.ModelReady})
				d.Log.Info("the model is ready", "model", name, "claims_to_read", d.Index.Pending())
			}
		}
		for more := true; err == nil && more; {
			more, err = d.readClaims(ctx, model)
		}
		if err != nil && !failing && ctx.Err() == nil {
			d.Log.Warn("cannot keep the model's vectors, and will try again", "error", err)
		}
		written := d.model.written
		if failing = err != nil; failing {
			written = nil
		}
		select {
		case <-written:
		case <-tick.C:
		case <-ctx.Done():
		}
	}
}

// startModel gives the index all that it needs before the first query.
func (d *DB) startModel(ctx context.Context, model Model) error {
	example, err := model.Query(ctx, []string{"an example"})
	if err != nil {
		return err
	}
	if example != nil {
		d.Index.SetModel(example.Vectors[0], example.Chance)
	}
	return d.loadVectors(ctx, `model = ?`, model.ID())
}

// followOthers brings the index up to date with the database.
func (d *DB) followOthers(ctx context.Context) error {
	var seq review.Seq
	if _, err := d.Lookup(ctx, `SELECT claims_seq FROM counter`, nil, &seq); err != nil {
		return err
	}
	return d.CatchUp(ctx, seq)
}

// loadVectors gives the index the stored vectors that meet a condition.
func (d *DB) loadVectors(ctx context.Context, where string, values ...any) error {
	return d.Snapshot(ctx, func(t *db.Tx) error {
		var id, stored string
		var source int64
		return t.Each(`SELECT claim_id, source, vectors FROM vectors WHERE `+where, values, func() {
			if vectors, err := decodeVectors(stored); err == nil {
				d.Index.SetVectors(id, search.Source(source), vectors)
			}
		}, &id, &source, &stored)
	})
}

// readClaims gives vectors to the newest few claims that lack them, and reports whether it got anywhere.
func (d *DB) readClaims(ctx context.Context, model Model) (bool, error) {
	ids := d.Index.Unread(vectorsAtOnce)
	if len(ids) == 0 {
		return false, nil
	}
	// Another server may have done the work.
	if err := d.loadVectors(ctx, `model = ? AND claim_id IN (?)`, model.ID(), ids); err != nil {
		return false, err
	}
	var unread []review.ClaimID
	for _, id := range ids {
		if !d.Index.HasVectors(id) {
			unread = append(unread, review.ClaimID(id))
		}
	}
	if len(unread) == 0 {
		return true, nil
	}
	// A claim is indexed before its commit, so it may not be found yet. The commit wakes the reader.
	found, err := View(ctx, d, func(t *Tx) ([]*review.Claim, error) { return t.ClaimList(unread) })
	if err != nil || len(found) == 0 {
		return false, err
	}
	docs, vectors := make([]search.Doc, len(found)), make([]search.Vectors, len(found))
	var reading errgroup.Group
	reading.SetLimit(cap(d.model.slots))
	for i, c := range found {
		docs[i] = partition.Doc(c)
		reading.Go(func() (err error) {
			vectors[i], err = model.Document(ctx, docs[i].Passages())
			return err
		})
	}
	if err := reading.Wait(); err != nil {
		return false, err
	}
	return d.saveVectors(ctx, model, docs, vectors)
}

// saveVectors skips a claim that was erased or changed while the model read it.
func (d *DB) saveVectors(ctx context.Context, model Model, docs []search.Doc, vectors []search.Vectors) (bool, error) {
	saved, err := Update(ctx, d, func(t *Tx) (bool, error) {
		var rows []db.Args
		for i, doc := range docs {
			if source := doc.Source(); d.Index.HasSource(doc.ID, source) {
				rows = append(rows, db.Args{doc.ID, model.ID(), int64(source), encodeVectors(vectors[i])})
			}
		}
		return len(rows) > 0, t.Insert(`vectors (claim_id, model, source, vectors)`, rows,
			`ON CONFLICT (claim_id) DO UPDATE SET model = excluded.model, source = excluded.source, vectors = excluded.vectors`)
	})
	// Even if they could not be stored, they serve until a restart.
	for i, doc := range docs {
		d.Index.SetVectors(doc.ID, doc.Source(), vectors[i])
	}
	return saved, err
}

func encodeVectors(vectors search.Vectors) string {
	var data []byte
	for _, word := range vectors {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return base64.StdEncoding.EncodeToString(data)
}

func decodeVectors(stored string) (search.Vectors, error) {
	data, err := base64.StdEncoding.DecodeString(stored)
	if err != nil || len(data)%8 != 0 {
		return nil, errors.New("the stored vectors are damaged")
	}
	vectors := make(search.Vectors, len(data)/8)
	for i := range vectors {
		vectors[i] = binary.LittleEndian.Uint64(data[8*i:])
	}
	return vectors, nil
}

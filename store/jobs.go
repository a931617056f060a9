package store

import (
	"context"
	"time"

	"hearsay/review"
)

// A job's transaction ends after jobSlice, and the next waits for jobPause, in
// which requests and other processes get the write lock.
const (
	jobSlice = 15 * time.Millisecond
	jobPause = 3 * time.Millisecond
)

// JobLease is one server's turn at a job.
type JobLease struct{ name, holder string }

// TakeJob leases a job to this server, unless it has been done since the given
// time or another server is at it. It must be renewed within each Lease.
func (s *Store) TakeJob(ctx context.Context, name string, since time.Time) (lease JobLease, taken bool, err error) {
	busy, err := s.lookup(ctx, `SELECT name FROM jobs WHERE name = ? AND (done_at >= ? OR leased_until > ?)`, args{name, since, s.Now()}, new(string))
	if err != nil || busy {
		return lease, false, err
	}
	lease = JobLease{name: name, holder: randomText(12)}
	taken, err = update(ctx, s, func(t *tx) (bool, error) {
		n, err := t.affected(`INSERT INTO jobs (name, holder, leased_until) VALUES (?, ?, ?) ON CONFLICT (name)
			DO UPDATE SET holder = excluded.holder, leased_until = excluded.leased_until WHERE jobs.done_at < ? AND jobs.leased_until <= ?`,
			name, lease.holder, t.now.Add(Lease), since, t.now)
		return n > 0, err
	})
	return lease, taken, err
}

// ExtendJob keeps a job from other servers for a while longer.
func (s *Store) ExtendJob(ctx context.Context, lease JobLease, d time.Duration) error {
	return s.write(ctx, func(t *tx) error {
		return t.exec(`UPDATE jobs SET leased_until = ? WHERE name = ? AND holder = ?`, t.now.Add(d), lease.name, lease.holder)
	})
}

// FinishJob records that a job ran to its end.
func (s *Store) FinishJob(ctx context.Context, lease JobLease) error {
	return s.write(ctx, func(t *tx) error {
		return t.exec(`UPDATE jobs SET done_at = ?, leased_until = 0 WHERE name = ? AND holder = ?`, t.now, lease.name, lease.holder)
	})
}

func (t *tx) progress(name string) (seq review.Seq, err error) {
	_, err = t.one(`SELECT progress FROM jobs WHERE name = ?`, args{name}, &seq)
	return seq, err
}

func (t *tx) setProgress(name string, seq review.Seq) error {
	return t.exec(`INSERT INTO jobs (name, progress) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET progress = excluded.progress`, name, seq)
}

// inBatches applies fn to each item, over as many short write transactions as
// that takes. The items were chosen earlier, so fn must look again.
func inBatches[T any](ctx context.Context, s *Store, items []T, fn func(*tx, T) error) error {
	return inSlices(len(items), func(from int) (int, error) {
		return update(ctx, s, func(t *tx) (int, error) {
			return forOneSlice(from, len(items), func(i int) error { return fn(t, items[i]) })
		})
	})
}

// inSlices calls slice, which returns how far it got, until n steps are done.
func inSlices(n int, slice func(from int) (int, error)) (err error) {
	for done := 0; err == nil && done < n; {
		if done > 0 {
			time.Sleep(jobPause)
		}
		done, err = slice(done)
	}
	return err
}

// forOneSlice takes at least one step, and further ones until jobSlice has passed.
func forOneSlice(from, n int, step func(i int) error) (done int, err error) {
	started := time.Now()
	for done = from; err == nil && done < n && (done == from || time.Since(started) < jobSlice); done++ {
		err = step(done)
	}
	return done, err
}

// interruptedAfter is how long an import or a bulk decision is left to the server that began it.
const interruptedAfter = 30 * time.Second

// FinishInterrupted completes the imports and bulk decisions whose server may have stopped.
func (s *Store) FinishInterrupted(ctx context.Context) error {
	var imports []pendingImport
	var bulks []review.Bulk
	err := s.read(ctx, func(t *tx) (err error) {
		before := t.now.Add(-interruptedAfter)
		imports, err = list(t, func(p *pendingImport) args { return args{&p.file, &p.seq, asJSON(&p.Import)} },
			`SELECT import_id, seq, request FROM pending_imports WHERE at < ?`, before)
		if err == nil {
			bulks, err = t.unfinishedBulks(before)
		}
		return err
	})
	for i := 0; err == nil && i < len(imports); i++ {
		_, err = s.finishImport(ctx, imports[i])
	}
	for i := 0; err == nil && i < len(bulks); i++ {
		err = s.finishBulk(ctx, &bulks[i])
	}
	return err
}

package store

import (
	"context"
	"time"

	"hearsay/review"
	"hearsay/store/internal/db"
	"hearsay/store/notify"
)

// JobLease is one server's turn at a job.
type JobLease struct{ name, holder string }

// TakeJob leases a job to this server, unless it has been done since the given
// time or another server is at it. It must be renewed within each Lease.
func (s *Store) TakeJob(ctx context.Context, name string, since time.Time) (lease JobLease, taken bool, err error) {
	busy, err := s.data.Lookup(ctx, `SELECT name FROM jobs WHERE name = ? AND (done_at >= ? OR leased_until > ?)`, db.Args{name, since, s.Now()}, new(string))
	if err != nil || busy {
		return lease, false, err
	}
	lease = JobLease{name: name, holder: db.RandomText(12)}
	taken, err = update(ctx, s, func(t *tx) (bool, error) {
		n, err := t.Affected(`INSERT INTO jobs (name, holder, leased_until) VALUES (?, ?, ?) ON CONFLICT (name)
			DO UPDATE SET holder = excluded.holder, leased_until = excluded.leased_until WHERE jobs.done_at < ? AND jobs.leased_until <= ?`,
			name, lease.holder, t.Now.Add(notify.Lease), since, t.Now)
		return n > 0, err
	})
	return lease, taken, err
}

// ExtendJob keeps a job from other servers for a while longer.
func (s *Store) ExtendJob(ctx context.Context, lease JobLease, d time.Duration) error {
	return s.write(ctx, func(t *tx) error {
		return t.Exec(`UPDATE jobs SET leased_until = ? WHERE name = ? AND holder = ?`, t.Now.Add(d), lease.name, lease.holder)
	})
}

// FinishJob records that a job ran to its end.
func (s *Store) FinishJob(ctx context.Context, lease JobLease) error {
	return s.write(ctx, func(t *tx) error {
		return t.Exec(`UPDATE jobs SET done_at = ?, leased_until = 0 WHERE name = ? AND holder = ?`, t.Now, lease.name, lease.holder)
	})
}

// interruptedAfter is how long an import or a bulk decision is left to the server that began it.
const interruptedAfter = 30 * time.Second

// FinishInterrupted completes the imports and bulk decisions whose server may have stopped.
func (s *Store) FinishInterrupted(ctx context.Context) error {
	var imports []pendingImport
	var bulks []review.Bulk
	err := s.read(ctx, func(t *tx) (err error) {
		before := t.Now.Add(-interruptedAfter)
		imports, err = db.List(t, func(p *pendingImport) db.Args { return db.Args{&p.file, &p.seq, db.JSON(&p.Import)} },
			`SELECT import_id, seq, request FROM pending_imports WHERE at < ?`, before)
		if err == nil {
			bulks, err = t.UnfinishedBulks(before)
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

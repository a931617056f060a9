package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// FileName is the SQLite file inside the data folder.
const FileName = "hearsay.db"

const readConnections = 8

// engine holds everything that differs between SQLite and PostgreSQL.
type engine struct {
	dialect goose.Dialect
	// file is the SQLite file, or "".
	file  string
	begin string
	// insert and update start statements whose failure ends the transaction anyway.
	insert, update string
	snapshot       sql.IsolationLevel
	// timeout bounds a write transaction where a lost peer could hang it.
	timeout time.Duration
	schema  *strings.Replacer
	// in and notIn stand for "IN (?)" and "NOT IN (?)" with a list for the ?.
	in, notIn string
	list      func(items any) (any, error)
	// numbered placeholders are $1, $2 and so on.
	numbered bool
	// passing reports whether a failure may go away by itself.
	temporary func(error) bool
	// checkpoint, if set, folds the write-ahead log back without blocking writes.
	checkpoint string
	// scrub leaves no deleted text in the database's files.
	scrub []string
}

// connect opens a pool for the one writer and another for readers.
func connect(ctx context.Context, o Options) (e *engine, writers, readers *sql.DB, err error) {
	if o.URL != "" {
		e, writers, readers, err = connectPostgres(ctx, o.URL)
	} else {
		e, writers, readers, err = connectSQLite(ctx, o.Dir)
	}
	if err == nil {
		readers.SetMaxOpenConns(readConnections)
		readers.SetMaxIdleConns(readConnections)
	}
	return e, writers, readers, err
}

func connectSQLite(ctx context.Context, dir string) (e *engine, writers, readers *sql.DB, err error) {
	file, err := filepath.Abs(filepath.Join(dir, FileName))
	if err == nil {
		err = createPrivately(file)
	}
	if err != nil {
		return nil, nil, nil, fmt.Errorf("cannot use %s as the data folder: %w; give --data a folder that you can write to", dir, err)
	}
	e = &engine{
		dialect: goose.DialectSQLite3, file: file, begin: "BEGIN IMMEDIATE",
		// OR FAIL spares SQLite a copy of each page for undoing the statement.
		insert: "INSERT OR FAIL INTO ", update: "UPDATE OR FAIL ",
		schema: strings.NewReplacer("BIGINT PRIMARY KEY", "INTEGER PRIMARY KEY", "/* clustered */", "WITHOUT ROWID"),
		in:     "IN (SELECT value FROM json_each(?))", notIn: "NOT IN (SELECT value FROM json_each(?))",
		list: func(items any) (any, error) {
			text, err := json.Marshal(items)
			return string(text), err
		},
		temporary: sqliteTemporary, checkpoint: "PRAGMA wal_checkpoint(PASSIVE)",
		scrub: []string{"VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"},
	}
	if writers, err = OpenSQLite(file, "_txlock=immediate&_pragma=foreign_keys(1)&_pragma=synchronous(FULL)&_pragma=cache_size(-24576)"+
		"&_pragma=wal_autocheckpoint(8192)&_pragma=journal_size_limit(67108864)"); err != nil {
		return nil, nil, nil, err
	}
	if err = useWAL(ctx, writers); err == nil {
		readers, err = OpenSQLite(file, "_pragma=query_only(1)&_pragma=cache_size(-4096)")
	}
	if err != nil {
		writers.Close()
		if OutOfSpace(err) {
			return nil, nil, nil, fmt.Errorf("cannot open %s: the disk is full (%w); free some space", file, err)
		}
		return nil, nil, nil, fmt.Errorf("cannot open %s: %w; check --data, or restore a backup into an empty folder", file, err)
	}
	return e, writers, readers, nil
}

// createPrivately makes the file unreadable to others; SQLite gives its side
// files the same mode. An existing file is not opened, since closing it would
// drop the locks that this process holds on it.
func createPrivately(file string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	f, err := os.OpenFile(file, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return f.Close()
}

// OpenSQLite opens a file as it is, without migrating it.
func OpenSQLite(file, settings string) (*sql.DB, error) {
	path := "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=busy_timeout(30000)&" + settings}
	return sql.Open("sqlite", dsn.String())
}

// useWAL retries by hand, because SQLite does not wait for this lock when two
// processes open a new file at once.
func useWAL(ctx context.Context, db *sql.DB) (err error) {
	for range 100 {
		if _, err = db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); sqliteCode(err) != sqlite3.SQLITE_BUSY {
			break
		}
		time.Sleep(20 * time.Millisecond)
	}
	return err
}

func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

// OutOfSpace reports whether a failure came from a full disk.
func OutOfSpace(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	return errors.Is(err, syscall.ENOSPC) || ok && (e.Code() == sqlite3.SQLITE_FULL || e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE)
}

func sqliteTemporary(err error) bool {
	return connectionLost(err) || slices.Contains([]int{
		sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR,
		sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_INTERRUPT,
	}, sqliteCode(err))
}

func connectPostgres(ctx context.Context, dsn string) (e *engine, writers, readers *sql.DB, err error) {
	config, err := pgx.ParseConfig(dsn)
	if err != nil || !strings.HasPrefix(dsn, "postgres://") && !strings.HasPrefix(dsn, "postgresql://") {
		// The parser's error can repeat the password.
		return nil, nil, nil, errors.New("--database is not a valid PostgreSQL URL; write it as postgres://user:password@host:5432/name, " +
			"percent-encode special characters in the password, and check the port and sslmode")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 5 * time.Second
	}
	e = &engine{
		dialect: goose.DialectPostgres, snapshot: sql.LevelRepeatableRead, timeout: 30 * time.Second,
		begin: "BEGIN ISOLATION LEVEL READ COMMITTED", insert: "INSERT INTO ", update: "UPDATE ",
		schema: strings.NewReplacer(" TEXT", ` TEXT COLLATE "C"`),
		in:     "= ANY(?)", notIn: "<> ALL(?)", numbered: true,
		list:      func(items any) (any, error) { return items, nil },
		temporary: postgresTemporary,
	}
	readers = stdlib.OpenDB(*config, session("SET jit = off"))
	// The writer's statements all go by key, so one plan serves each. The
	// timeout frees the counter if this server dies while holding it.
	writers = stdlib.OpenDB(*config, session("SET jit = off; SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off; "+
		"SET idle_in_transaction_session_timeout = '20s'"))
	if err := writers.PingContext(ctx); err != nil {
		writers.Close()
		readers.Close()
		return nil, nil, nil, fmt.Errorf("cannot connect to PostgreSQL: %w; check the host, database, user and password in --database", err)
	}
	return e, writers, readers, nil
}

func session(settings string) stdlib.OptionOpenDB {
	return stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, settings)
		return err
	})
}

func postgresTemporary(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		// Connection, read-only standby, rollback, resources, lock, shutdown, system.
		return slices.Contains([]string{"08", "25", "40", "53", "55", "57", "58"}, e.Code[:2])
	}
	_, network := errors.AsType[net.Error](err)
	return network || connectionLost(err) || pgconn.SafeToRetry(err) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

func connectionLost(err error) bool {
	return errors.Is(err, driver.ErrBadConn) || errors.Is(err, sql.ErrConnDone) || errors.Is(err, sql.ErrTxDone) ||
		errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

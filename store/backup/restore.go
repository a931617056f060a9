package backup

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hearsay/migrations"
	"hearsay/review"
	"hearsay/store/internal/db"
)

const sqliteMagic = "SQLite format 3\x00"

// Restore fills an empty store, on either engine, from a backup or an export of
// this or any earlier version. The file is first made into a SQLite database
// of its own and migrated there, so a bad file never touches the store.
func Restore(ctx context.Context, o db.Options, file io.Reader) error {
	dir, err := os.MkdirTemp("", "hearsay-restore-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	in := bufio.NewReaderSize(file, 1<<16)
	if magic, _ := in.Peek(len(sqliteMagic)); string(magic) == sqliteMagic {
		err = stageBackup(ctx, dir, in)
	} else {
		err = stageExport(ctx, dir, in)
	}
	if err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	staged, err := db.Open(ctx, db.Options{Dir: dir})
	if err != nil {
		return fmt.Errorf("nothing was restored: %w", err)
	}
	defer staged.Close()
	_, absent := os.Stat(o.Dir)
	err = staged.Snapshot(ctx, func(from *db.Tx) error {
		target, err := db.Open(ctx, o)
		if err != nil {
			return err
		}
		return errors.Join(copyInto(ctx, target, from), target.Close())
	})
	if !db.OutOfSpace(err) {
		return err
	}
	full := errors.New("nothing was restored, because the disk is full; free some space, or give --data a folder on another disk")
	if o.URL == "" && errors.Is(absent, os.ErrNotExist) {
		return errors.Join(full, os.RemoveAll(o.Dir))
	}
	return full
}

func damaged(format string, values ...any) error {
	return fmt.Errorf("the file is truncated or damaged (%s); copy it again, or make a new backup or export", fmt.Sprintf(format, values...))
}

func stageBackup(ctx context.Context, dir string, in *bufio.Reader) error {
	header, err := in.Peek(100)
	if err != nil {
		return damaged("it ends inside its header")
	}
	// A page size of 1 stands for 65,536.
	pageSize := int64(binary.BigEndian.Uint16(header[16:]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	want := pageSize * int64(binary.BigEndian.Uint32(header[28:]))
	file := filepath.Join(dir, db.FileName)
	err = db.WriteWhole(file, func(f *os.File) error {
		n, err := io.Copy(f, in)
		if err == nil && n < want {
			return damaged("it has %d of %d bytes", n, want)
		}
		return err
	})
	if err != nil {
		return err
	}
	copied, err := db.OpenSQLite(file, "")
	if err != nil {
		return err
	}
	defer copied.Close()
	var answer string
	if err := copied.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&answer); err != nil || answer != "ok" {
		return damaged("SQLite's integrity check fails")
	}
	if copied.QueryRowContext(ctx, "SELECT base_url FROM counter, goose_db_version").Scan(&answer) != nil {
		return errors.New("the file is a SQLite database, but not Hearsay's; give a file from `hearsay admin backup`")
	}
	return nil
}

func stageExport(ctx context.Context, dir string, in io.Reader) error {
	lines := bufio.NewScanner(transform.NewReader(in, unicode.BOMOverride(encoding.Nop.NewDecoder())))
	lines.Buffer(nil, 16<<20)
	steps, err := readHeader(lines)
	if err != nil {
		return err
	}
	staged, err := db.OpenAt(ctx, db.Options{Dir: dir}, steps)
	if err != nil {
		return err
	}
	defer staged.Close()
	return staged.WriteAlone(ctx, func(t *db.Tx) error { return loadExport(t, lines, migrations.Tables(steps)) })
}

func nextLine(lines *bufio.Scanner) []byte {
	for lines.Scan() {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			return line
		}
	}
	return nil
}

// readHeader returns the migrations that make the export's schema.
func readHeader(lines *bufio.Scanner) ([]migrations.Migration, error) {
	all, err := migrations.All()
	if err != nil {
		return nil, err
	}
	var header exportHeader
	if json.Unmarshal(nextLine(lines), &header) != nil || header.Format != exportFormat || header.Schema < 1 {
		return nil, errors.Join(lines.Err(), errors.New("the file is empty, truncated, or neither a backup nor an export; "+
			"give one from `hearsay admin backup` or `hearsay admin export`, uncompressed"))
	}
	if header.Version > exportVersion || header.Schema > all[len(all)-1].Version {
		return nil, fmt.Errorf("the export has format version %d and schema %d, from a newer Hearsay; restore it with that version", header.Version, header.Schema)
	}
	return slices.DeleteFunc(all, func(m migrations.Migration) bool { return m.Version > header.Schema }), nil
}

func loadExport(t *db.Tx, lines *bufio.Scanner, tables []string) error {
	if err := emptyTables(t, tables); err != nil {
		return err
	}
	load := &loader{t: t, table: &table{}}
	for rows := 0; ; rows++ {
		text := nextLine(lines)
		var line exportLine
		switch {
		case lines.Err() != nil:
			return damaged("%v", lines.Err())
		case text == nil:
			return damaged("it ends after %d rows, without its last line", rows)
		case json.Unmarshal(text, &line) != nil:
			return damaged("row %d is not JSON", rows+1)
		case line.End != nil:
			return finishExport(t, load, line.End.Rows-rows, nextLine(lines) != nil)
		case !slices.Contains(tables, line.Table):
			return damaged("row %d names no table", rows+1)
		}
		if err := load.addExported(line); err != nil {
			return damaged("near row %d: %v", rows+1, err)
		}
	}
}

func (l *loader) addExported(line exportLine) (err error) {
	if line.Table != l.table.name {
		if err := l.flush(); err != nil {
			return err
		}
		if l.table, err = describeTable(l.t, line.Table); err != nil {
			return err
		}
	}
	values, err := l.table.values(line.Row)
	if err != nil {
		return err
	}
	return l.add(values)
}

func finishExport(t *db.Tx, load *loader, missing int, more bool) error {
	switch {
	case missing != 0:
		return damaged("its count of rows is off by %d", missing)
	case more:
		return damaged("more follows its last line")
	}
	if err := load.flush(); err != nil {
		return damaged("%v", err)
	}
	if found, err := t.One(`SELECT seq FROM counter`, nil, new(int64)); err != nil || !found {
		return damaged("it has no counter")
	}
	return nil
}

func emptyTables(t *db.Tx, tables []string) error {
	for _, name := range slices.Backward(tables) {
		if err := t.Exec(`DELETE FROM ` + name); err != nil {
			return err
		}
	}
	return nil
}

// copyInto replaces the contents of a store in which nothing has happened yet.
func copyInto(ctx context.Context, target *db.DB, from *db.Tx) error {
	all, err := migrations.All()
	if err != nil {
		return err
	}
	// The counter's row stays, because it is the lock.
	tables := slices.DeleteFunc(migrations.Tables(all), func(name string) bool { return name == "counter" })
	return target.WriteAlone(ctx, func(t *db.Tx) error {
		var used bool
		var own, seq, claimsSeq, directorySeq int64
		if _, err := t.One(`UPDATE counter SET seq = seq + 1 RETURNING seq, claims_seq + directory_seq > 0`, nil, &own, &used); err != nil {
			return err
		}
		if used {
			return review.Refuse(review.Invalid, "Nothing was restored, because this store is not empty.").Try("Restore into a new --data folder or an empty database.")
		}
		if err := emptyTables(t, tables); err != nil {
			return err
		}
		for _, name := range tables {
			table, err := describeTable(from, name)
			if err != nil {
				return err
			}
			load := &loader{t: t, table: table}
			if err := eachRow(from, table, load.add); err != nil {
				return err
			}
			if err := load.flush(); err != nil {
				return err
			}
		}
		var url string
		if _, err := from.One(`SELECT seq, claims_seq, directory_seq, base_url FROM counter`, nil, &seq, &claimsSeq, &directorySeq, &url); err != nil {
			return err
		}
		return t.Exec(`UPDATE counter SET seq = ?, claims_seq = ?, directory_seq = ?, base_url = coalesce(nullif(base_url, ''), ?)`,
			max(own, seq), claimsSeq, directorySeq, url)
	})
}

package backup

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"os"
	"time"

	"hearsay/migrations"
	"hearsay/store/internal/db"
)

// An export is JSON Lines: a header, a line for each row of each table, and a
// trailer that shows the file to be whole. The version changes only with this
// framing; the rows follow the schema that the header names.
const (
	exportFormat  = "hearsay-export"
	exportVersion = 1
)

type exportHeader struct {
	Format     string    `json:"format"`
	Version    int       `json:"version"`
	Schema     int64     `json:"schema"`
	ExportedAt time.Time `json:"exported_at"`
}

type exportLine struct {
	Table string                     `json:"table,omitempty"`
	Row   map[string]json.RawMessage `json:"row,omitempty"`
	End   *exportTrailer             `json:"end,omitempty"`
}

type exportTrailer struct {
	Rows int `json:"rows"`
}

// ExportAll writes the whole store, as of one moment, to a file.
func (s *Service) ExportAll(ctx context.Context, path string) error {
	if err := s.mayOverwrite(path); err != nil {
		return err
	}
	return db.WriteWhole(path, func(f *os.File) error { return s.ExportAllTo(ctx, f) })
}

// ExportAllTo is ExportAll for a stream.
func (s *Service) ExportAllTo(ctx context.Context, w io.Writer) error {
	all, err := migrations.All()
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(w, 1<<16)
	out := json.NewEncoder(buffered)
	out.SetEscapeHTML(false)
	return s.data.Snapshot(ctx, func(t *db.Tx) error {
		if err := out.Encode(exportHeader{exportFormat, exportVersion, all[len(all)-1].Version, t.Now}); err != nil {
			return err
		}
		var end exportTrailer
		for _, name := range migrations.Tables(all) {
			table, err := describeTable(t, name)
			if err != nil {
				return err
			}
			line := exportLine{Table: name, Row: map[string]json.RawMessage{}}
			err = eachRow(t, table, func(values db.Args) (err error) {
				for i, value := range values {
					if withheld(name, table.columns[i]) {
						value = ""
					}
					if line.Row[table.columns[i]], err = json.Marshal(value); err != nil {
						return err
					}
				}
				end.Rows++
				return out.Encode(line)
			})
			if err != nil {
				return err
			}
		}
		if err := out.Encode(exportLine{End: &end}); err != nil {
			return err
		}
		return buffered.Flush()
	})
}

// withheld reports whether a column holds a secret of another system's. An export
// is text that gets read and passed on, so it has such a column empty.
func withheld(table, column string) bool {
	return table == "webhooks" && (column == "url" || column == "secret")
}

package backup

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	"hearsay/store/internal/db"
)

// table is what export and restore need to know of any table.
type table struct {
	name    string
	columns []string
	types   []reflect.Type
}

func describeTable(t *db.Tx, name string) (*table, error) {
	columns, err := t.Columns(name)
	if err != nil {
		return nil, err
	}
	described := &table{name: name}
	for _, column := range columns {
		var kind reflect.Type
		switch declared := column.DatabaseTypeName(); declared {
		case "BOOL", "BOOLEAN":
			kind = reflect.TypeFor[bool]()
		case "INT8", "BIGINT", "INTEGER":
			kind = reflect.TypeFor[int64]()
		case "TEXT":
			kind = reflect.TypeFor[string]()
		default:
			return nil, fmt.Errorf("%s.%s has the type %s, which an export cannot hold", name, column.Name(), declared)
		}
		described.columns, described.types = append(described.columns, column.Name()), append(described.types, kind)
	}
	return described, nil
}

// eachRow gives fn a new slice for each row.
func eachRow(t *db.Tx, tb *table, fn func(db.Args) error) error {
	targets := make(db.Args, len(tb.types))
	for i, kind := range tb.types {
		targets[i] = reflect.New(kind).Interface()
	}
	return t.Rows(`SELECT `+strings.Join(tb.columns, ", ")+` FROM `+tb.name, nil, func(r db.Row) error {
		if err := r.Scan(targets...); err != nil {
			return err
		}
		values := make(db.Args, len(targets))
		for i, target := range targets {
			values[i] = reflect.ValueOf(target).Elem().Interface()
		}
		return fn(values)
	})
}

// values reads an exported row, which must have exactly the table's columns.
func (tb *table) values(row map[string]json.RawMessage) (db.Args, error) {
	if len(row) != len(tb.columns) {
		return nil, fmt.Errorf("a row of %s has %d fields, not %d", tb.name, len(row), len(tb.columns))
	}
	values := make(db.Args, len(tb.columns))
	for i, column := range tb.columns {
		value := reflect.New(tb.types[i])
		if raw := row[column]; string(raw) == "null" || json.Unmarshal(raw, value.Interface()) != nil {
			return nil, fmt.Errorf("%s.%s is missing or is no %s", tb.name, column, tb.types[i])
		}
		values[i] = value.Elem().Interface()
	}
	return values, nil
}

// loader inserts a table's rows in batches.
type loader struct {
	t     *db.Tx
	table *table
	rows  []db.Args
}

func (l *loader) add(values db.Args) error {
	if l.rows = append(l.rows, values); len(l.rows) < 256 {
		return nil
	}
	return l.flush()
}

func (l *loader) flush() error {
	if len(l.rows) == 0 {
		return nil
	}
	rows := l.rows
	l.rows = nil
	return l.t.Insert(l.table.name+" ("+strings.Join(l.table.columns, ", ")+")", rows, "")
}

package db

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"hearsay/review"
)

// Row is one row of a query.
type Row struct{ *sql.Rows }

func (r Row) scan(targets ...any) error {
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

// JSONColumn is stored as JSON text, or as "" when it is empty.
type JSONColumn struct{ value any }

// JSON wraps a value to store, or a pointer to scan into.
func JSON(value any) JSONColumn { return JSONColumn{value} }

// Scan reads a stored text into the value.
func (j JSONColumn) Scan(src any) error {
	text, _ := src.(string)
	if text == "" {
		return nil
	}
	return json.Unmarshal([]byte(text), j.value)
}

func (j JSONColumn) text() (string, error) {
	text, err := json.Marshal(j.value)
	if s := string(text); s != "null" && s != "{}" && s != "[]" {
		return s, err
	}
	return "", err
}

// bind rewrites a statement and its arguments for the engine. The text does
// not depend on a list's length, so it can stay prepared.
func (e *engine) bind(query string, values Args) (string, Args, error) {
	bound := make(Args, len(values))
	lists := false
	for i, value := range values {
		var err error
		switch value := value.(type) {
		case time.Time:
			if bound[i] = int64(0); !value.IsZero() {
				bound[i] = value.UnixMilli()
			}
		case JSONColumn:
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

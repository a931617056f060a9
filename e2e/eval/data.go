package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A dataset is the labelled rows of one folder. data/README.md describes them.
type dataset struct {
	pairs   []pair
	claims  []claim
	queries []query
	lessons []lesson
}

func readDataset(dir string) (*dataset, error) {
	pairs, pairsErr := readRows[pair](filepath.Join(dir, "pairs.jsonl"))
	claims, claimsErr := readRows[claim](filepath.Join(dir, "claims.jsonl"))
	queries, queriesErr := readRows[query](filepath.Join(dir, "queries.jsonl"))
	lessons, lessonsErr := readRows[lesson](filepath.Join(dir, "lessons.jsonl"))
	return &dataset{pairs, claims, queries, lessons}, errors.Join(pairsErr, claimsErr, queriesErr, lessonsErr)
}

// A row is one line of a data file.
type row interface{ check() error }

func readRows[T row](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewScanner(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	lines.Buffer(nil, len(data)+1)
	var rows []T
	for n := 1; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var r T
		if err = json.Unmarshal(lines.Bytes(), &r); err == nil {
			err = r.check()
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: want one JSON object a line, in UTF-8: %w", path, n, err)
		}
		rows = append(rows, r)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s has no rows", path)
	}
	return rows, lines.Err()
}

package search

import (
	"slices"
	"strings"
)

// LongQueryBytes is the most that is read as one passage.
const LongQueryBytes = 600

// Passages returns the parts of a query that say what it asks. People put a
// request before or after what they paste, so for a long query these are its
// last and its first words.
func Passages(query string) []string {
	const passageBytes = 300
	if query = strings.TrimSpace(query); len(query) <= LongQueryBytes {
		return []string{query}
	}
	first, _, _ := strings.Cut(query[:passageBytes], "\n")
	last := query[len(query)-passageBytes:]
	if at := strings.LastIndexByte(last, '\n'); at >= 0 {
		last = last[at+1:]
	} else if at := strings.LastIndex(last, ". "); at >= 0 {
		last = last[at+2:]
	}
	return []string{strings.ToValidUTF8(last, ""), strings.ToValidUTF8(first, "")}
}

// interleave takes the best hit of each list in turn, each document once.
func interleave(lists [][]Hit, limit int) (hits []Hit) {
	seen := map[string]bool{}
	for rank := 0; slices.ContainsFunc(lists, func(list []Hit) bool { return rank < len(list) }); rank++ {
		for _, list := range lists {
			if rank < len(list) && !seen[list[rank].ID] && (limit == 0 || len(hits) < limit) {
				hits, seen[list[rank].ID] = append(hits, list[rank]), true
			}
		}
	}
	return hits
}

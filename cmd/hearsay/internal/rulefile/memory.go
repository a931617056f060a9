package rulefile

import "slices"

// MemoryIndex is the file that lists the others in a harness's memory folder.
const MemoryIndex = "MEMORY.md"

// withoutIndexEntries drops whatever points to another file. Such an entry sums
// up a memory that is imported by itself, or that is personal and must not be.
func withoutIndexEntries(blocks []block) []block {
	var kept []block
	for _, b := range blocks {
		switch b.kind {
		case list:
			var items [][]block
			for _, item := range b.items {
				// An entry's sub-items go with it.
				if rest := withoutIndexEntries(item); len(rest) > 0 && !indexEntry().MatchString(item[0].text) {
					items = append(items, rest)
				}
			}
			b.items = items
		case table:
			b.rows = slices.DeleteFunc(b.rows, indexEntry().MatchString)
		case paragraph:
			if indexEntry().MatchString(b.text) {
				continue
			}
		case heading, code:
		}
		if b.text != "" || len(b.items)+len(b.rows) > 0 {
			kept = append(kept, b)
		}
	}
	return kept
}

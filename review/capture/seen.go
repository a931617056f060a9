package capture

import (
	"crypto/sha256"
	"encoding/binary"
	"hash/fnv"
	"slices"
	"strings"

	"hearsay/review/failure"
	"hearsay/review/shell"
)

const (
	maxRuns = 40
	// maxPhrases bounds what is kept of one output: its error, its end and its start.
	maxPhrases = 600
	// phraseWords is the length of the phrases that are hashed, so that a part of a line can be recognised.
	phraseWords = 3
)

// Seen holds hashes of a session's latest commands and of what they printed.
// It holds no text, and can be kept as JSON.
type Seen struct {
	Runs []run `json:"runs,omitempty"`
}

// run packs its hashes, of four bytes each.
type run struct {
	Commands []byte `json:"commands"`
	Phrases  []byte `json:"phrases,omitempty"`
}

// Add notes a command, its whole output, and the error lines that were taken from it.
func (s *Seen) Add(command, output, errorLines string) {
	var r run
	line, _ := shell.Parse(command) // Without commands, the text alone is known.
	for _, text := range spellings(command, line) {
		r.Commands = append(r.Commands, commandHash(text)...)
	}
	lines := failure.Clean(output)
	known := map[uint32]bool{}
	add := func(text string) {
		for _, hash := range phrases(text) {
			if !known[hash] && len(known) < maxPhrases {
				known[hash], r.Phrases = true, binary.BigEndian.AppendUint32(r.Phrases, hash)
			}
		}
	}
	for text := range strings.Lines(errorLines) {
		add(text)
	}
	for i := 0; i < (len(lines)+1)/2 && len(known) < maxPhrases; i++ {
		add(lines[len(lines)-1-i])
		add(lines[i])
	}
	s.Runs = last(append(s.Runs, r), maxRuns)
}

// spellings are the ways to quote a line: whole, or one of its commands.
func spellings(command string, line shell.Line) []string {
	all := []string{command, shorten(line.Text)}
	for _, c := range last(line.Commands, 2*maxFixes) {
		all = append(all, c.String())
	}
	return all
}

// Has reports whether one run of the command printed all of the output.
func (s *Seen) Has(command, output string) bool {
	var wanted []uint32
	for _, text := range failure.Clean(output) {
		if text = strings.TrimSpace(text); text != "..." && text != "…" {
			wanted = append(wanted, phrases(text)...)
		}
	}
	line, _ := shell.Parse(command)
	return strings.TrimSpace(command) != "" && slices.ContainsFunc(s.Runs, func(r run) bool {
		ran := func(text string) bool { return holds(r.Commands, commandHash(text)) }
		each := len(line.Commands) > 0 && !slices.ContainsFunc(line.Commands, func(c shell.Command) bool { return !ran(c.String()) })
		return (ran(command) || each) && (len(wanted) > 0 || len(r.Phrases) == 0) &&
			!slices.ContainsFunc(wanted, func(hash uint32) bool { return !holds(r.Phrases, binary.BigEndian.AppendUint32(nil, hash)) })
	})
}

func holds(packed, hash []byte) bool {
	for item := range slices.Chunk(packed, len(hash)) {
		if slices.Equal(item, hash) {
			return true
		}
	}
	return false
}

func commandHash(text string) []byte {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(text), " ")))
	return sum[:4]
}

// phrases hashes each run of words in a line, or the whole of a shorter line.
func phrases(text string) (hashes []uint32) {
	words := strings.Fields(text)
	for i := 0; i < len(words) && (i == 0 || i+phraseWords <= len(words)); i++ {
		h := fnv.New32a()
		h.Write([]byte(strings.Join(words[i:min(len(words), i+phraseWords)], " ")))
		hashes = append(hashes, h.Sum32())
	}
	return hashes
}

package search

import (
	"math/bits"
	"slices"

	"hearsay/review/internal/words"
)

// A partition is an inverted index of its own, so a search costs nothing for the
// partitions that it does not ask. All its posting lists share one array: most
// hold one posting, and a slice each would take six times the room.
type partition struct {
	name     Partition
	entries  []*entry  // by slot; nil where free
	lengths  []float32 // by slot
	sizes    []float32 // by slot: the evidence in the text alone
	free     []uint32
	length   float64 // of all entries
	lists    map[words.Term]list
	postings []posting
	foreign  int // entries with stems in other languages
	garbage  int // postings that belong to no list
}

// A list is a stretch of partition.postings with room for the next power of two.
type list struct{ start, n uint32 }

func (l list) room() uint32 {
	if l.n == 0 {
		return 0
	}
	return 1 << bits.Len32(l.n-1)
}

// A posting is a slot above the term's weighted frequency there.
type posting uint32

const (
	frequencyBits = 6
	maxFrequency  = 1<<frequencyBits - 1
)

func (p posting) slot() uint32      { return uint32(p) >> frequencyBits }
func (p posting) frequency() uint32 { return uint32(p) & maxFrequency }

func (s *partition) size() int { return len(s.entries) - len(s.free) }

func (s *partition) at(l list) []posting { return s.postings[l.start : l.start+l.n] }

// take gives e a slot.
func (s *partition) take(e *entry) uint32 {
	slot := uint32(len(s.entries))
	if n := len(s.free); n > 0 {
		slot, s.free = s.free[n-1], s.free[:n-1]
	} else {
		s.entries, s.lengths, s.sizes = append(s.entries, nil), append(s.lengths, 0), append(s.sizes, 0)
	}
	s.entries[slot], s.lengths[slot], s.sizes[slot] = e, e.length(), e.size()
	s.length += float64(e.length())
	if int(e.ownEnd) < len(e.terms) {
		s.foreign++
	}
	return slot
}

// index adds the postings of the entry in a slot.
func (s *partition) index(slot uint32) {
	s.post(slot)
	s.tidy()
}

func (s *partition) indexAll(slots []uint32) {
	for _, slot := range slots {
		s.post(slot)
	}
	if s.garbage > len(s.postings)/8 {
		s.compact()
	}
}

func (s *partition) post(slot uint32) {
	e := s.entries[slot]
	for i, t := range e.terms {
		l := s.lists[t]
		if l.n > 0 {
			if last := &s.postings[l.start+l.n-1]; last.slot() == slot {
				*last += posting(min(e.weightAt(i), maxFrequency-last.frequency()))
				continue
			}
		}
		if l.n == l.room() {
			l = s.move(l)
		}
		s.postings[l.start+l.n] = posting(slot<<frequencyBits | e.weightAt(i))
		l.n++
		s.lists[t] = l
	}
}

// move copies a full list to the end of the array, with twice the room.
func (s *partition) move(l list) list {
	moved := list{uint32(len(s.postings)), l.n}
	s.postings = append(s.postings, make([]posting, max(1, 2*l.n))...)
	copy(s.at(moved), s.at(l))
	s.garbage += int(l.n)
	return moved
}

func (s *partition) remove(slot uint32) {
	e := s.entries[slot]
	for _, t := range e.terms {
		l := s.lists[t]
		postings := s.at(l)
		i := slices.IndexFunc(postings, func(p posting) bool { return p.slot() == slot })
		if i < 0 {
			continue // the term occurs twice
		}
		postings[i] = postings[l.n-1]
		shorter := list{l.start, l.n - 1}
		s.garbage += int(l.room() - shorter.room())
		if shorter.n == 0 {
			delete(s.lists, t)
		} else {
			s.lists[t] = shorter
		}
	}
	s.length -= float64(s.lengths[slot])
	if int(e.ownEnd) < len(e.terms) {
		s.foreign--
	}
	s.entries[slot] = nil
	s.free = append(s.free, slot)
	s.tidy()
}

func (s *partition) tidy() {
	const notWorthIt = 256
	if s.garbage > len(s.postings)/3+notWorthIt {
		s.compact()
	}
}

func (s *partition) compact() {
	packed := make([]posting, len(s.postings)-s.garbage)
	var next uint32
	for t, l := range s.lists {
		copy(packed[next:], s.at(l))
		s.lists[t] = list{next, l.n}
		next += l.room()
	}
	s.postings, s.garbage = packed, 0
}

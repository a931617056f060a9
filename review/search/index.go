// Package search is the in-memory index behind recall: BM25, and vectors if a model gives them. It does no I/O
// and knows nothing of who may read what: it only proposes.
package search

import (
	"runtime"
	"slices"
	"sync"
	"unique"

	"hearsay/review/internal/words"
)

// A Partition is an opaque partition of the index, such as one repository's live claims.
type Partition string

// A Doc is what the index is told about one claim.
type Doc struct {
	ID                                  string
	Partitions                          []Partition
	Text, Why, Subject, Property, Value string
	Topics, Cues, Paths                 []string
	Errors                              []string // error lines from its evidence
	Tags                                []string // opaque, for Query.Require
}

// An Index is safe for concurrent use.
type Index struct {
	mu         sync.RWMutex
	entries    map[string]*entry
	partitions map[Partition]*partition
	added      uint64
	// read counts the entries that have been given vectors. unread lists the
	// others, and some that have gone since; it is nil until Unread is first called.
	read   int
	unread []string
	// These describe the model that the vectors are from.
	vectorLength int
	chance       float32
}

// An entry is an analysed Doc. Its terms run: the text; then the subject,
// property, value, topics and cues; then the reason, paths and errors, which count for
// less; then its stems in other languages, if it is not in English.
type entry struct {
	id                       string
	terms                    []words.Term
	textEnd, nameEnd, ownEnd uint32
	read                     bool // it has been given its vectors, which may be none
	source                   Source
	vectors                  Vectors
	marks                    marks
	order                    uint64
	places                   []place
	tags                     []unique.Handle[string]
	paths                    *[]string // a pointer, since most have none
}

// A place is where an entry stands on one partition.
type place struct {
	partition *partition
	slot      uint32
}

// New returns an empty index.
func New() *Index {
	return &Index{entries: map[string]*entry{}, partitions: map[Partition]*partition{}}
}

// Len returns the number of documents.
func (x *Index) Len() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.entries)
}

// Put adds a document or replaces the one with its ID, which keeps its place
// in the order of addition. A document on no partitions is removed.
func (x *Index) Put(d Doc) {
	var a analyzer
	e := a.entry(d)
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, p := range x.place(e, d.Partitions) {
		p.partition.index(p.slot)
	}
}

// PutAll is Put for each document in turn, done on all processors.
func (x *Index) PutAll(docs []Doc) {
	entries := make([]*entry, len(docs))
	inParallel(len(docs), func(from, to int) {
		var a analyzer
		for i := from; i < to; i++ {
			entries[i] = a.entry(docs[i])
		}
	})
	x.mu.Lock()
	defer x.mu.Unlock()
	slots := map[*partition][]uint32{}
	var touched []*partition
	for _, i := range lastOfEach(docs) {
		for _, p := range x.place(entries[i], docs[i].Partitions) {
			if slots[p.partition] == nil {
				touched = append(touched, p.partition)
			}
			slots[p.partition] = append(slots[p.partition], p.slot)
		}
	}
	inParallel(len(touched), func(from, to int) {
		for _, s := range touched[from:to] {
			s.indexAll(slots[s])
		}
	})
}

// lastOfEach returns the position of each ID's last version, in the order that the IDs first appear.
func lastOfEach(docs []Doc) []int {
	seen := make(map[string]int, len(docs))
	last := make([]int, 0, len(docs))
	for i, d := range docs {
		if at, ok := seen[d.ID]; ok {
			last[at] = i
			continue
		}
		seen[d.ID] = len(last)
		last = append(last, i)
	}
	return last
}

func inParallel(n int, work func(from, to int)) {
	workers := min(n, runtime.GOMAXPROCS(0))
	var wg sync.WaitGroup
	for w := range workers {
		wg.Go(func() { work(n*w/workers, n*(w+1)/workers) })
	}
	wg.Wait()
}

// place puts e where its former version was and gives it a slot on each
// partition. The caller indexes those slots.
func (x *Index) place(e *entry, partitions []Partition) []place {
	old := x.entries[e.id]
	if old != nil {
		e.order = old.order
		x.remove(old)
	} else {
		x.added++
		e.order = x.added
	}
	for i, name := range partitions {
		if slices.Contains(partitions[:i], name) {
			continue
		}
		s := x.partitions[name]
		if s == nil {
			s = &partition{name: name, lists: map[words.Term]list{}}
			x.partitions[name] = s
		}
		e.places = append(e.places, place{s, s.take(e)})
	}
	if len(e.places) > 0 {
		x.entries[e.id] = e
		x.inherit(e, old)
	}
	return e.places
}

func (x *Index) remove(e *entry) {
	if delete(x.entries, e.id); e.read {
		x.read--
	}
	for _, p := range e.places {
		p.partition.remove(p.slot)
		if p.partition.size() == 0 {
			delete(x.partitions, p.partition.name)
		}
	}
}

func (a *analyzer) entry(d Doc) *entry {
	e := &entry{id: d.ID}
	if len(d.Partitions) == 0 {
		return e
	}
	a.reset()
	a.add(d.Text)
	e.textEnd = uint32(len(a.terms))
	a.add(d.Subject)
	a.add(d.Property)
	a.add(d.Value)
	for _, topic := range slices.Concat(d.Topics, d.Cues) {
		a.add(topic)
	}
	e.nameEnd = uint32(len(a.terms))
	a.add(d.Why)
	e.marks = a.marks // before the paths, whose stars are not text
	for _, path := range slices.Concat(d.Paths, d.Errors) {
		a.add(path)
	}
	e.ownEnd = uint32(len(a.terms))
	a.addForeignStems(&d)
	e.terms, e.source = slices.Clone(a.terms), d.Source()
	e.tags = handles(d.Tags)
	if len(d.Paths) > 0 {
		e.paths = new(slices.Clone(d.Paths))
	}
	return e
}

func handles(tags []string) []unique.Handle[string] {
	out := make([]unique.Handle[string], len(tags))
	for i, tag := range tags {
		out[i] = unique.Make(tag)
	}
	return out
}

// fullWeight is what one occurrence in the text or the naming fields counts for.
const fullWeight = 2

// weightAt is what the i-th term counts for.
func (e *entry) weightAt(i int) uint32 {
	if uint32(i) < e.nameEnd || uint32(i) >= e.ownEnd {
		return fullWeight
	}
	return fullWeight / 2
}

// length leaves out most of the reason, so that explaining a claim well does not sink it.
func (e *entry) length() float32 {
	return float32(e.nameEnd) + float32(e.ownEnd-e.nameEnd)/4
}

// size is the evidence in the text.
func (e *entry) size() float32 {
	var size float32
	for _, t := range e.terms[:e.textEnd] {
		size += evidence(t)
	}
	return size
}

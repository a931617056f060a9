package search

import (
	"cmp"
	"hash/crc64"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A Source identifies the passages that a document's vectors were made from.
type Source int64

var sourceTable = sync.OnceValue(func() *crc64.Table { return crc64.MakeTable(crc64.ECMA) })

// Source changes whenever the document's passages do.
func (d *Doc) Source() Source {
	return Source(crc64.Checksum([]byte(strings.Join(d.Passages(), "\x00")), sourceTable()))
}

// Passages lists what a model reads of a document: its text, and then its cues.
// A cue is read by itself, since a prompt is like one of them and unlike the rest.
func (d *Doc) Passages() []string {
	const mostCues = 6
	if len(d.Cues) <= mostCues {
		return slices.Concat([]string{d.Text}, d.Cues)
	}
	return slices.Concat([]string{d.Text}, d.Cues[:mostCues-1], []string{strings.Join(d.Cues[mostCues-1:], "; ")})
}

// SetVectors gives a document its vectors, and reports whether the document is
// there and still has the passages that they were made from.
func (x *Index) SetVectors(id string, source Source, vectors Vectors) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	e := x.entries[id]
	if e == nil || e.source != source {
		return false
	}
	if !e.read {
		x.read++
	}
	e.vectors, e.read = vectors, true
	return true
}

// ForgetVectors makes a document unread again.
func (x *Index) ForgetVectors(id string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if e := x.entries[id]; e != nil && e.read {
		e.vectors, e.read = nil, false
		x.read--
		x.inherit(e, nil)
	}
}

// HasSource reports whether a document is there, with these passages.
func (x *Index) HasSource(id string, source Source) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.entries[id] != nil && x.entries[id].source == source
}

// HasVectors reports whether a document has been given its vectors.
func (x *Index) HasVectors(id string) bool {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return x.entries[id] != nil && x.entries[id].read
}

// Pending counts the documents that have not been given vectors.
func (x *Index) Pending() int {
	x.mu.RLock()
	defer x.mu.RUnlock()
	return len(x.entries) - x.read
}

// Unread lists some documents that have not been given vectors, the newest
// first. They are listed again until SetVectors takes theirs.
func (x *Index) Unread(most int) []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	// An index that no model reads never pays for the list.
	if x.unread == nil {
		x.unread = make([]string, 0, len(x.entries)-x.read)
		for _, e := range slices.SortedFunc(maps.Values(x.entries), func(a, b *entry) int { return cmp.Compare(a.order, b.order) }) {
			if !e.read {
				x.unread = append(x.unread, e.id)
			}
		}
	}
	var ids []string
	for len(ids) < most && len(x.unread) > 0 {
		id := x.unread[len(x.unread)-1]
		x.unread = x.unread[:len(x.unread)-1]
		if e := x.entries[id]; e != nil && !e.read && !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	for _, id := range slices.Backward(ids) {
		x.unread = append(x.unread, id)
	}
	return ids
}

// inherit gives a new version of a document the old one's vectors, if they still hold.
func (x *Index) inherit(e, old *entry) {
	switch {
	case old != nil && old.read && old.source == e.source:
		e.vectors, e.read = old.vectors, true
		x.read++
	case x.unread != nil:
		x.unread = append(x.unread, e.id)
	}
}

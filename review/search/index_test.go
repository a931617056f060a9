package search

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A writer makes seeded prose whose words follow Zipf's law, the commonest being grammar.
type writer struct {
	*rand.Rand
	zipf *rand.Zipf
}

var grammar = strings.Fields("the to a of and in is for with it not on that be as or are when this from by if all you at an before do we should")

func newWriter(seed uint64) writer {
	r := rand.New(rand.NewPCG(seed, 1))
	return writer{r, rand.NewZipf(r, 1.1, 2, 50_000)}
}

func (w writer) prose(words int) string {
	var b strings.Builder
	for range words {
		if n := w.zipf.Uint64(); n < uint64(len(grammar)) {
			b.WriteString(grammar[n])
		} else {
			for ; n > 0; n /= 60 {
				b.WriteByte("bcdfgklmnprt"[n%12])
				b.WriteByte("aeiou"[n/12%5])
			}
			b.WriteByte('x')
		}
		b.WriteByte(' ')
	}
	return b.String()
}

func partitionNumber(n int) Partition { return Partition(fmt.Sprint("repo", n)) }

func (w writer) docs(n, partitions int) []Doc {
	docs := make([]Doc, n)
	for i := range docs {
		docs[i] = Doc{ID: fmt.Sprint("c", i), Partitions: []Partition{partitionNumber(i % partitions)},
			Text: w.prose(10 + w.IntN(20)), Why: w.prose(w.IntN(12)), Tags: []string{"fact", "live"}}
	}
	return docs
}

func TestAChurnedIndexEqualsOneBuiltAtOnce(t *testing.T) {
	w := newWriter(1)
	partitions := []Partition{"a", "b", "c"}
	churned := New()
	var history []Doc
	for range 4000 {
		from := w.IntN(len(partitions))
		d := Doc{ID: fmt.Sprint(w.IntN(300)), Partitions: partitions[from : from+1+w.IntN(len(partitions)-from)], Text: w.prose(12), Why: w.prose(4)}
		churned.Put(d)
		history = append(history, d)
	}
	for i := range 50 {
		d := Doc{ID: fmt.Sprint(i)}
		churned.Put(d)
		history = append(history, d)
	}
	built := New()
	built.PutAll(history[:1000])
	built.PutAll(history[1000:])
	for i := range 200 {
		q := Query{Text: w.prose(20), Partitions: partitions[i%3:], Limit: 100}
		got, want := churned.Search(q), built.Search(q)
		if len(want) == 0 || !slices.Equal(got, want) {
			t.Fatalf("%q: got %v, want %v", q.Text, got, want)
		}
		q.Limit = 5
		if first := churned.Search(q); !slices.Equal(first, got[:min(5, len(got))]) {
			t.Fatalf("%q: the first five are %v, but %v of a hundred", q.Text, first, got)
		}
	}
}

func heapInUse() float64 {
	runtime.GC()
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc)
}

func TestMemoryDoesNotGrowWithRepeatedPuts(t *testing.T) {
	w := newWriter(2)
	empty := heapInUse()
	x := New()
	churn := func(rounds int) float64 {
		for range rounds {
			for _, d := range w.docs(1000, 1) {
				d.Partitions = []Partition{partitionNumber(w.IntN(3))}
				x.Put(d)
			}
		}
		return heapInUse() - empty
	}
	settled, later := churn(5), churn(50)
	if later > 1.5*settled || x.Len() != 1000 {
		t.Errorf("%d documents grew from %.0f to %.0f bytes", x.Len(), settled, later)
	}
}

func TestReadersAlwaysSeeADocumentThatIsMoving(t *testing.T) {
	x := New()
	move := func(i int) { x.Put(Doc{ID: "1", Partitions: []Partition{partitionNumber(i % 2)}, Text: "cache"}) }
	move(0)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for range 2000 {
				wantIDs(t, x.Search(Query{Text: "cache", Partitions: []Partition{partitionNumber(0), partitionNumber(1)}}), "1")
			}
		})
	}
	for i := range 2000 {
		move(i)
	}
	wg.Wait()
}

func BenchmarkBuild(b *testing.B) {
	docs := newWriter(3).docs(100_000, 200)
	empty := heapInUse()
	var x *Index
	for b.Loop() {
		x = New()
		x.PutAll(docs)
	}
	b.ReportMetric((heapInUse()-empty)/1e6, "MB")
	runtime.KeepAlive(x)
	runtime.KeepAlive(docs)
}

// BenchmarkSearch asks six partitions of 500 documents, alone and among 200.
func BenchmarkSearch(b *testing.B) {
	for _, stored := range []int{6, 200} {
		w := newWriter(4)
		x := New()
		x.PutAll(w.docs(500*stored, stored))
		var partitions []Partition
		for i := range stored {
			partitions = append(partitions, partitionNumber(i))
		}
		prompts := make([]string, 200)
		for i := range prompts {
			prompts[i] = w.prose(60)
		}
		run := func(name string, ask func(prompt string)) {
			b.Run(fmt.Sprintf("%s/stored=%d", name, stored), func(b *testing.B) {
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					ask(prompts[i%len(prompts)])
				}
			})
		}
		run("pull", func(p string) { x.Search(Query{Text: p, Partitions: partitions[:6], Limit: 60}) })
		run("push", func(p string) { x.Search(Query{Text: p, Partitions: partitions[:6], Limit: 60, Push: true}) })
		run("similar", func(p string) { x.Similar(p[:100], partitions[:6], 30) })
		run("library", func(p string) { x.Search(Query{Text: p[:30], Partitions: partitions, Limit: 60}) })
		run("newest", func(string) { x.Search(Query{Partitions: partitions, Limit: 60}) })
	}
}

// BenchmarkLength reports bytes a second, which stays level if time is linear.
func BenchmarkLength(b *testing.B) {
	w := newWriter(5)
	x := New()
	x.PutAll(w.docs(3000, 1))
	partitions := []Partition{partitionNumber(0)}
	for _, unit := range []string{w.prose(1000), "aB", "a.", "缓存目录", "e\u0301", "1"} {
		for _, size := range []int{1000, 4000} {
			text := strings.Repeat(unit, size/len(unit)+1)[:size]
			b.Run(fmt.Sprintf("%.4s/%d", unit, size), func(b *testing.B) {
				b.SetBytes(int64(size))
				for b.Loop() {
					x.Put(Doc{ID: "long", Partitions: partitions, Text: text})
					x.Search(Query{Text: text, Partitions: partitions, Limit: 60})
				}
			})
		}
	}
}

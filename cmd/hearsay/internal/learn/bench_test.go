//go:build unix

package learn

import (
	"bufio"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

var megabytes = flag.Int("megabytes", 1000, "the larger size of BenchmarkTranscripts")

// workday is a session of about 2 MB in which most bytes are files that were read and output of commands.
func workday(n int) (turns []turn) {
	source := strings.Repeat("\tif err := store.Save(ctx, \"invoice\", invoice); err != nil {\n\t\treturn fmt.Errorf(\"save: %w\", err)\n\t}\n", 80)
	log := strings.Repeat("ok  \texample.com/app/internal/billing\t0.412s\n=== RUN   TestInvoiceTotals\n    seeding the ledger with 40 accounts\n", 13)
	for i := range 80 {
		turns = append(turns,
			turn{prompt: fmt.Sprint("Now handle case ", i, " of the invoice export")}, turn{command: "cat internal/billing/invoice.go", output: source},
			turn{command: "rg -n Save internal | head -80", output: source}, turn{edited: "internal/billing/invoice.go"},
			turn{command: "go test ./... 2>&1 | tail -40", output: log}, turn{command: "git diff", output: source[:3000]})
		if i%4 == 0 {
			turns = append(turns, turn{command: "make check", output: log + fmt.Sprint("invoice_test.go:31: error: got ", i, ", want 42\n"), code: 1}, turn{command: "make check", output: log})
		}
	}
	return append(turns, turnsOf(fmt.Sprintf("%s> No, we never change table t%d by hand", strings.Replace(recovery, "ledger", fmt.Sprint("ledger", n), 1), n))...)
}

// BenchmarkTranscripts reads on one core, against decoding the same lines as JSON.
func BenchmarkTranscripts(b *testing.B) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	m, names := newMachine(b), slices.Sorted(maps.Keys(formats))
	var paths []string
	size, perByte := 0, 0.0
	for _, want := range []int{*megabytes / 10, *megabytes} {
		for size < want*1e6 {
			path, content := m.session(names[len(paths)%len(names)], m.repo, workday(len(paths)))
			paths, size = append(paths, path), size+len(content)
		}
		b.Run(fmt.Sprint(want, "MB"), func(b *testing.B) {
			start := cpuTime(b)
			decodeAll(b, paths)
			decoding, peak := cpuTime(b)-start, watchMemory()
			start = cpuTime(b)
			for b.Loop() {
				if r := m.learn(); r.Read != len(paths) || len(r.Episodes) < len(paths) {
					b.Fatalf("read %d of %d, and found %d", r.Read, len(paths), len(r.Episodes))
				}
			}
			took := (cpuTime(b) - start).Seconds() / float64(b.N)
			b.ReportMetric(peak()/1e6, "peak-MB")
			b.ReportMetric(took/decoding.Seconds(), "x-decoding")
			if perByte > 0 {
				b.ReportMetric(10*took/float64(size)/perByte, "x-a-tenth")
			}
			perByte = took / float64(size)
		})
	}
}

// cpuTime is not stretched by other programs on the same cores.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func decodeAll(b *testing.B, paths []string) {
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			b.Fatal(err)
		}
		for lines := bufio.NewScanner(file); lines.Scan(); {
			if err := json.Unmarshal(lines.Bytes(), new(any)); err != nil {
				b.Fatal(err)
			}
		}
		file.Close()
	}
}

// watchMemory samples what the process holds, until the function that it returns gives the most.
func watchMemory() func() float64 {
	debug.FreeOSMemory()
	samples, most := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}, make(chan float64)
	go func() {
		for peak := 0.0; ; {
			metrics.Read(samples)
			select {
			case most <- peak:
				return
			case <-time.After(10 * time.Millisecond):
				peak = max(peak, float64(samples[0].Value.Uint64()-samples[1].Value.Uint64()))
			}
		}
	}()
	return func() float64 { return <-most }
}

// Command eval measures matching and relevance on labelled data and exits 1
// when a figure misses its target.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"hearsay/store/model"
)

// A suite is a group of figures that -only can name.
type suite struct {
	name    string
	measure func(*run) ([]figure, error)
}

var suites = []suite{
	{"matching", measureMatching},
	{"compare", measureCompare},
	{"queries", measureQueries},
	{"prompts", measurePrompts},
	{"failures", measureFailures},
}

// A run is what the suites share.
type run struct {
	data *dataset
	// model is the --model of the servers that have one.
	model string
	// mistakes takes each row that was judged wrongly.
	mistakes io.Writer
	// work is a temporary folder, and binary is built there by the first suite that serves.
	work, binary string
}

func main() {
	dir := flag.String("data", "e2e/eval/data", "the `folder` that holds pairs.jsonl, claims.jsonl, queries.jsonl and lessons.jsonl")
	only := flag.String("only", "", "measure only the suite of this `name`: "+suiteNames())
	embedding := flag.String("model", model.Default, "the embedding model: a `name`, a folder or none")
	verbose := flag.Bool("v", false, "also print each row that was judged wrongly")
	flag.Parse()
	if flag.NArg() > 0 {
		fmt.Fprintf(os.Stderr, "eval: unexpected argument %q; name the folder with -data\n", flag.Arg(0))
		os.Exit(2)
	}
	r := &run{mistakes: io.Discard, model: *embedding}
	if *verbose {
		r.mistakes = os.Stdout
	}
	figures, err := r.measure(*dir, *only)
	if err != nil {
		fmt.Fprintln(os.Stderr, "eval:", err)
		os.Exit(2)
	}
	if !report(os.Stdout, figures) {
		os.Exit(1)
	}
}

func suiteNames() string {
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}

// A figure is one line of the report. One without a target is only for information.
type figure struct {
	name, value, baseline, target string
	// byWords is the value on a server without the model, where that was measured too.
	byWords string
	met     bool
}

// measure runs the suite that only names, or all of them, on the data in dir.
func (r *run) measure(dir, only string) (figures []figure, err error) {
	chosen := slices.DeleteFunc(slices.Clone(suites), func(s suite) bool { return only != "" && s.name != only })
	if len(chosen) == 0 {
		return nil, fmt.Errorf("no suite is named %q; choose one of %s", only, suiteNames())
	}
	if r.data, err = readDataset(dir); err != nil {
		return nil, err
	}
	if r.work, err = os.MkdirTemp("", "hearsay-eval-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(r.work)
	for _, s := range chosen {
		more, err := s.measure(r)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.name, err)
		}
		figures = append(figures, more...)
	}
	return figures, nil
}

// report prints the figures and reports whether every target was met.
func report(out io.Writer, figures []figure) bool {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, "measure\tHearsay\twithout the model\tSQLite FTS5\ttarget\t")
	allMet := true
	for _, f := range figures {
		result := ""
		if f.target != "" && f.met {
			result = "ok"
		} else if f.target != "" {
			result, allMet = "MISSED", false
		}
		_, _ = fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", f.name, f.value, f.byWords, f.baseline, f.target, result)
	}
	_ = table.Flush()
	return allMet
}

// A share is so many out of so many.
type share struct{ part, whole int }

func (s *share) count(yes bool) {
	s.whole++
	if yes {
		s.part++
	}
}

func (s share) percent() float64 { return 100 * float64(s.part) / float64(max(s.whole, 1)) }

func (s share) String() string { return fmt.Sprintf("%.1f%% (%d/%d)", s.percent(), s.part, s.whole) }

func (s share) atLeast(name string, percent float64) figure {
	return figure{name: name, value: s.String(), target: fmt.Sprintf("at least %g%%", percent), met: s.percent() >= percent}
}

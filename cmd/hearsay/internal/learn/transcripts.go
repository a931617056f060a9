package learn

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/cmd/hearsay/internal/hook"
	"hearsay/review/capture"
)

const (
	// maxReaders bounds the files that are read at once, and so the memory.
	maxReaders = 4
	// headRecords is how far into a file it must say where its session worked.
	headRecords = 100
)

// Report is what reading found, and what it passed over.
type Report struct {
	Episodes []Episode
	// Read counts transcripts or comments, and Skipped the records that are unknown or damaged.
	Read, Skipped int
	// Foreign counts the comments on other repositories.
	Foreign    int
	Unreadable []error
}

type transcript struct {
	harness.Transcript
	harness *harness.Harness
}

// scan is one reading of a project's transcripts.
type scan struct {
	project client.Project
	// trees holds a folder's working tree, or nil if that is another project's.
	trees sync.Map

	mu          sync.Mutex
	report      Report
	seen        []sighting
	done, total int64
}

// Transcripts reads the sessions that worked in the project or one of its linked
// worktrees. It calls progress with counts of bytes, one call at a time.
func Transcripts(ctx context.Context, project client.Project, progress func(done, total int64)) (Report, error) {
	s := &scan{project: project}
	files := s.list(ctx)
	queue := make(chan transcript, len(files))
	for _, t := range files {
		queue <- t
	}
	close(queue)
	advance := func(n int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.done += int64(n)
		progress(min(s.done, s.total), s.total)
	}
	var readers sync.WaitGroup
	for range min(maxReaders, runtime.GOMAXPROCS(0)) {
		readers.Go(func() {
			lines := bufio.NewReaderSize(nil, longLine)
			for t := range queue {
				s.read(ctx, t, lines, advance)
			}
		})
	}
	readers.Wait()
	if ctx.Err() != nil {
		return Report{}, errors.New("it was interrupted, and nothing was sent")
	}
	s.report.Read, s.report.Episodes = len(files), episodesOf(s.seen)
	return s.report, nil
}

func (s *scan) list(ctx context.Context) (files []transcript) {
	roots, lines := s.project.Roots(ctx), bufio.NewReaderSize(nil, 16<<10)
	for _, h := range harness.All {
		if h.Transcripts.List == nil || h.UserPath(h.Home) == "" {
			continue
		}
		for _, found := range h.Transcripts.List(h, roots) {
			t := transcript{found, h}
			if t.Dir == "" && ctx.Err() == nil {
				t.Dir = s.startDir(t, lines)
			}
			info, err := os.Stat(t.Path)
			if _, noLink := os.Lstat(t.Path); errors.Is(err, fs.ErrNotExist) && noLink == nil && (t.Dir == "" || s.tree(t.Dir) != nil) {
				s.fail(t, errors.New("it is a link to a file that is gone"))
			}
			if err == nil && s.tree(t.Dir) != nil {
				files, s.total = append(files, t), s.total+info.Size()
			}
		}
	}
	return files
}

// startDir reads no further than the record that says where the session began.
func (s *scan) startDir(t transcript, lines *bufio.Reader) (dir string) {
	left := headRecords
	read := t.harness.Transcripts.NewReader(func(e harness.Entry) {
		if dir == "" {
			dir = e.Dir
		}
	})
	s.fail(t, eachRecord(t.Transcript, lines, func(int) {}, func(record []byte) bool {
		read(record)
		left--
		return dir == "" && left > 0
	}))
	return dir
}

// tree returns the project's working tree that holds a folder, or nil. A clone inside it is another project.
func (s *scan) tree(dir string) *client.Project {
	known, found := s.trees.Load(dir)
	if !found {
		tree := new(client.FindProject(dir))
		_, inside := s.project.Rel(dir)
		if !s.project.IsRepo() && !tree.IsRepo() && inside {
			tree = &s.project
		}
		if !filepath.IsAbs(dir) || tree.Key() != s.project.Key() {
			tree = nil
		}
		known, _ = s.trees.LoadOrStore(dir, tree)
	}
	return known.(*client.Project)
}

func (s *scan) fail(t transcript, err error) {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.report.Unreadable = append(s.report.Unreadable, fmt.Errorf("%s: %w", t.Path, err))
}

func (s *scan) read(ctx context.Context, t transcript, lines *bufio.Reader, advance func(int)) {
	var tracker capture.Tracker
	var seen []sighting
	dir, tree, skipped := t.Dir, s.tree(t.Dir), 0
	// away is set while the agent's last step was in another project, which a prompt is then about too.
	var ours, away bool
	read := t.harness.Transcripts.NewReader(func(e harness.Entry) {
		if e.Dir != "" {
			dir, tree = e.Dir, s.tree(e.Dir)
		}
		// A session that worded episodes would give them all again.
		if ours = ours || strings.Contains(e.Prompt, taskLead); ours || tree == nil {
			return
		}
		for _, step := range hook.Steps(e) {
			if step.Prompt == "" {
				away = s.elsewhere(step, resolve(dir, e.Workdir))
			}
			if away {
				continue
			}
			r := tracker.Add(step)
			if r.Revised != nil {
				revised := portable(*r.Revised, *tree)
				if i := slices.IndexFunc(seen, func(s sighting) bool { return revised.Replaces(s.Finding) }); i >= 0 {
					seen[i].Finding = revised
				}
			}
			if r.Finding != nil {
				at, _ := time.Parse(time.RFC3339, e.At) // Without a time it counts as the oldest.
				seen = append(seen, sighting{portable(*r.Finding, *tree), t.harness.Name, t.Path, at.UTC()})
			}
		}
	})
	s.fail(t, eachRecord(t.Transcript, lines, advance, func(record []byte) bool {
		if !read(record) {
			skipped++
		}
		return !ours && ctx.Err() == nil
	}))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen, s.report.Skipped = append(s.seen, seen...), s.report.Skipped+skipped
}

// portable takes this machine's folders out of a finding. It copies each text,
// which would otherwise keep the whole of a command's output in memory.
func portable(f capture.Finding, tree client.Project) capture.Finding {
	clean := func(text string) string {
		for _, cd := range []string{tree.Root, `"` + tree.Root + `"`, "'" + tree.Root + "'"} {
			text = strings.TrimPrefix(text, "cd "+cd+" && ")
		}
		return strings.Clone(hook.WithoutLocalFolders(text, tree))
	}
	f.Fixes = slices.Clone(f.Fixes)
	for i, fix := range f.Fixes {
		f.Fixes[i] = clean(fix)
	}
	f.Failed, f.Error, f.Passed, f.Prompt, f.After = clean(f.Failed), clean(f.Error), clean(f.Passed), clean(f.Prompt), clean(f.After)
	return f
}

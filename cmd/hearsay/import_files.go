package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/cmd/hearsay/internal/rulefile"
	"hearsay/review"
)

const (
	maxRuleFileBytes = 4 << 20
	// maxIncludeHops is how far Claude Code follows @path references.
	maxIncludeHops = 4
)

// ruleReader gathers the files of one import, each once.
type ruleReader struct {
	project  client.Project
	files    []rulefile.File
	failures []error
	memories memories
	// skipped counts the memory files of other projects.
	skipped int
	// read maps a file's name in the repository to its place on disk.
	read map[string]string
}

// readRuleFiles reads the named files and those that they include. A failure
// names its file and stops no other. Neither a read nor the parser can be
// cancelled, so on a signal it returns without them.
func readRuleFiles(ctx context.Context, project client.Project, repoNamed bool, args []string) (*ruleReader, error) {
	r, done := &ruleReader{project: project, read: map[string]string{}}, make(chan struct{})
	r.memories = memories{project: project, roots: project.Roots(ctx), adopts: repoNamed || !project.IsRepo()}
	go func() {
		defer close(done)
		r.addAll(args)
	}()
	select {
	case <-done:
		return r, nil
	case <-ctx.Done():
		return nil, errors.New("it was interrupted, and nothing was sent")
	}
}

func (r *ruleReader) addAll(args []string) {
	for _, arg := range args {
		paths := expand(arg)
		if len(paths) == 0 {
			r.failures = append(r.failures, fmt.Errorf("%s: the folder holds no .md or .mdc file", arg))
		}
		paths, skipped, err := r.memories.choose(arg, paths)
		if r.skipped += skipped; err != nil {
			r.failures = append(r.failures, fmt.Errorf("%s: %w", arg, err))
		}
		for _, path := range paths {
			if err := r.add(path, nil, 0); err != nil {
				r.failures = append(r.failures, fmt.Errorf("%s: %w", path, err))
			}
		}
	}
}

// expand lists a folder's Markdown files, and matches the wildcards that a
// Windows shell leaves alone.
func expand(arg string) (paths []string) {
	info, err := os.Stat(arg)
	if matches, _ := filepath.Glob(arg); err != nil && len(matches) > 0 {
		return matches
	}
	if err != nil || !info.IsDir() {
		return []string{arg}
	}
	// What cannot be listed is kept, so that reading it reports why.
	_ = fs.WalkDir(os.DirFS(arg), ".", func(name string, entry fs.DirEntry, failure error) error {
		if failure == nil && entry.IsDir() && slices.Contains([]string{".git", "node_modules", "vendor"}, entry.Name()) {
			return fs.SkipDir
		}
		if skill := filepath.Join(arg, name, rulefile.SkillFile); failure == nil && entry.IsDir() && exists(skill) {
			paths = append(paths, skill)
			return fs.SkipDir
		}
		if ext := strings.ToLower(filepath.Ext(name)); failure != nil || !entry.IsDir() && (ext == ".md" || ext == ".mdc") {
			paths = append(paths, filepath.Join(arg, name))
		}
		return nil
	})
	return paths
}

func (r *ruleReader) add(path string, includer *rulefile.File, hops int) error {
	name, home, err := r.locate(path)
	if err != nil {
		return err
	}
	onDisk := client.RealPath(path)
	if earlier, seen := r.read[name]; seen {
		if earlier != onDisk {
			return fmt.Errorf("it would be imported as %s, as %s was; import each from its own repository", name, earlier)
		}
		return nil
	}
	content, err := readRuleFile(path)
	if err != nil {
		return err
	}
	file, err := rulefile.Parse(name, content)
	if err != nil {
		return err
	}
	file.Personal = file.Personal || r.memories.forAllProjects(onDisk)
	if includer != nil {
		file.Inherit(includer)
	}
	r.read[name], r.files = onDisk, append(r.files, file)
	for _, include := range file.Includes {
		// Like the harness, pass over a reference to nothing; unlike it, stay in the repository.
		target := filepath.Join(filepath.Dir(onDisk), include)
		if _, inside := home.Rel(target); hops < maxIncludeHops && inside && !filepath.IsAbs(include) && exists(target) {
			if other := r.memories.otherProject(target); other != r.memories.otherProject(onDisk) && other != "" {
				r.skipped++
			} else if err := r.add(target, &file, hops+1); err != nil {
				r.failures = append(r.failures, fmt.Errorf("%s: %w", target, err))
			}
		}
	}
	return nil
}

// locate returns a file's path in the project that holds it. A file in none is
// known by its name alone.
func (r *ruleReader) locate(path string) (string, client.Project, error) {
	dir := client.RealPath(filepath.Dir(path))
	home := r.project
	if _, inside := home.Rel(filepath.Join(dir, "any")); !inside {
		if home = client.FindProject(dir); isMemory(dir, filepath.Base(path)) {
			// Everyone's folder has the same file names, and one person may have several.
			folder := sha256.Sum256([]byte(dir))
			return fmt.Sprintf("%smemory/%x/%s", review.HomePrefix, folder[:4], filepath.Base(path)), home, nil
		}
	}
	name, inside := home.Rel(filepath.Join(dir, filepath.Base(path)))
	switch {
	case inside:
		return name, home, nil
	case home.IsRepo():
		return "", home, errors.New("it links to a file outside the repository; name that file itself if you mean it")
	}
	return filepath.Base(path), home, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func readRuleFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%w; check the path and its permissions", pathErr.Err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxRuleFileBytes+1))
	if len(content) > maxRuleFileBytes {
		return nil, cmp.Or(rulefile.Refusal(filepath.ToSlash(path), content), errors.New("it is larger than 4 MiB; split it"))
	}
	return content, err
}

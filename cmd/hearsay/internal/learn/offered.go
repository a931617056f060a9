package learn

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hearsay/cmd/hearsay/internal/client"
)

// offeredPath names the file of hashes of what a project's agent was handed.
// It is kept with the user's settings, since a cache may be emptied at any time.
func offeredPath(project client.Project) (string, error) {
	config, err := client.ConfigPath()
	return filepath.Join(filepath.Dir(config), "learned", key("project", project.Key())), err
}

// NotOffered leaves out the episodes that an earlier run handed to an agent.
func NotOffered(project client.Project, episodes []Episode) ([]Episode, error) {
	path, err := offeredPath(project)
	var content []byte
	if err == nil {
		content, err = os.ReadFile(path)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	offered := map[string]bool{}
	for key := range strings.FieldsSeq(string(content)) {
		offered[key] = true
	}
	return slices.DeleteFunc(episodes, func(e Episode) bool {
		return slices.ContainsFunc(e.keys, func(key string) bool { return offered[key] })
	}), nil
}

// MarkOffered keeps the episodes out of later runs.
func MarkOffered(project client.Project, episodes []Episode) error {
	path, err := offeredPath(project)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o700)
	}
	if err != nil {
		return err
	}
	var keys []string
	for _, e := range episodes {
		keys = append(keys, e.keys...)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(strings.Join(slices.Compact(slices.Sorted(slices.Values(keys))), "\n") + "\n")
	return errors.Join(err, file.Close())
}

// Package check tests claims against a working tree. Other people's claims name
// the paths and addresses, so it reads only inside the tree, fetches only from
// the hosts that it is allowed, and runs nothing.
package check

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"hearsay/cmd/hearsay/internal/client"
	"hearsay/review"
)

const maxFileBytes = 32 << 20

var errOutside = errors.New("it links to nothing inside the working tree")

// Tree is the files of a working tree that git does not ignore.
type Tree struct {
	project client.Project
	root    *os.Root
	// files is sorted. Those in badLinks are links that lead out of the tree, or nowhere.
	files    []string
	badLinks map[string]bool
}

// OpenTree lists a project's files. It must be closed.
func OpenTree(ctx context.Context, project client.Project) (*Tree, error) {
	root, err := os.OpenRoot(project.Root)
	if err != nil {
		return nil, err
	}
	t := &Tree{project: project, root: root, badLinks: map[string]bool{}}
	ignored := map[string]bool{}
	// Where git cannot say, nothing is ignored.
	listed, _ := project.Git(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	for name := range strings.SplitSeq(listed, "\x00") {
		ignored[strings.TrimSuffix(name, "/")] = true
	}
	if err := t.list(".", ".", ignored); err != nil {
		return nil, errors.Join(err, root.Close())
	}
	slices.Sort(t.files)
	return t, nil
}

// Close releases the tree.
func (t *Tree) Close() error { return t.root.Close() }

// list adds the files of the folder at place under the name dir. The two differ
// behind a link, where further links to folders are not followed, so none loops.
func (t *Tree) list(dir, place string, ignored map[string]bool) error {
	entries, err := fs.ReadDir(t.root.FS(), place)
	for _, entry := range entries {
		name, at := path.Join(dir, entry.Name()), path.Join(place, entry.Name())
		switch {
		case err != nil || entry.Name() == ".git" || ignored[at]:
		case entry.IsDir():
			err = t.list(name, at, ignored)
		case entry.Type()&fs.ModeSymlink == 0:
			t.files = append(t.files, name)
		default:
			target, info, failure := t.locate(at)
			if failure != nil || !info.IsDir() {
				t.files, t.badLinks[name] = append(t.files, name), failure != nil
			} else if dir == place {
				err = t.list(name, target, ignored)
			}
		}
	}
	return err
}

// locate follows a name's links to a place in the tree. Git's own folder is no
// part of it: in CI it holds credentials.
func (t *Tree) locate(name string) (string, fs.FileInfo, error) {
	place, inside := t.project.Rel(filepath.Join(t.project.Root, filepath.FromSlash(name)))
	if !inside || slices.ContainsFunc(strings.Split(place, "/"), func(part string) bool { return strings.EqualFold(part, ".git") }) {
		return "", nil, errOutside
	}
	info, err := t.root.Stat(filepath.FromSlash(place))
	return place, info, err
}

// match lists the files that a glob names, or that lie in a folder that it names.
func (t *Tree) match(glob string) (names []string) {
	prefix := glob[:strings.IndexAny(glob+"*", `*?[{\`)]
	from, _ := slices.BinarySearch(t.files, prefix)
	for _, name := range t.files[from:] {
		if !strings.HasPrefix(name, prefix) {
			break
		}
		if name == glob || review.MatchGlob(glob, name) || review.MatchGlob(glob+"/**/*", name) {
			names = append(names, name)
		}
	}
	return names
}

func (t *Tree) read(name string) ([]byte, error) {
	place, info, err := t.locate(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return nil, errors.New("it is not a plain file of at most 32 MiB")
	}
	return t.root.ReadFile(filepath.FromSlash(place))
}

// text reads a file the same whatever its byte-order mark, Unicode form and line ends.
func (t *Tree) text(name string) (string, error) {
	content, err := t.read(name)
	return strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n").Replace(string(norm.NFC.Bytes(review.ToUTF8(content)))), err
}

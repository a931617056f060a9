package web

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"

	"hearsay/review"
	"hearsay/views/accounts"
)

//go:embed install.sh
var installScript string

// downloadTime lets a slow line fetch a whole binary.
const downloadTime = 30 * time.Minute

// download is the client for one platform. Its file stays open, so that it
// keeps its checksum when an upgrade replaces it on disk.
type download struct {
	// platform is written like linux_amd64.
	platform, name string
	file           *os.File
	size           int64
	checksum       func() (string, error)
}

func openDownload(path, platform, name string) (*download, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	d := &download{platform: platform, name: name, file: file, size: info.Size()}
	d.checksum = sync.OnceValues(func() (string, error) {
		sum := sha256.New()
		_, err := io.Copy(sum, d.content())
		return fmt.Sprintf("%x", sum.Sum(nil)), err
	})
	return d, nil
}

func (d *download) content() io.ReadSeeker { return io.NewSectionReader(d.file, 0, d.size) }

// openDownloads lists the server's own binary, and then the archives in a folder that `make dist` wrote.
func openDownloads(dist string) (all []*download, err error) {
	if self, err := os.Executable(); err == nil {
		platform := runtime.GOOS + "_" + runtime.GOARCH
		name := "hearsay_" + platform
		if runtime.GOOS == "windows" {
			name += ".exe"
		}
		// A binary that may be run but not read is not offered.
		if own, err := openDownload(self, platform, name); err == nil {
			all = append(all, own)
		}
	}
	if dist == "" {
		return all, nil
	}
	archives, err := openArchives(dist)
	if err != nil {
		return nil, fmt.Errorf("--dist must name a folder that `make dist` wrote: %w", err)
	}
	return append(all, archives...), nil
}

func openArchives(dist string) (archives []*download, err error) {
	sums, err := os.ReadFile(filepath.Join(dist, "SHA256SUMS"))
	if err != nil {
		return nil, err
	}
	listed := regexp.MustCompile(`(?m)^([0-9a-f]{64}) [ *](hearsay_[\w.+-]+_([a-z]+_[a-z0-9]+)\.(?:tar\.gz|zip))\r?$`)
	for _, line := range listed.FindAllStringSubmatch(string(review.ToUTF8(sums)), -1) {
		archive, err := openDownload(filepath.Join(dist, line[2]), line[3], line[2])
		if os.IsNotExist(err) {
			continue // An admin may copy only the platforms in use.
		}
		if err != nil {
			return nil, err
		}
		archive.checksum = func() (string, error) { return line[1], nil }
		archives = append(archives, archive)
	}
	if len(archives) == 0 {
		return nil, fmt.Errorf("%s holds none of the archives in its SHA256SUMS", dist)
	}
	return archives, nil
}

func (s *Server) downloadNames() (names []string) {
	for _, d := range s.downloads {
		names = append(names, d.name)
	}
	return names
}

// installer serves the script with this server's address and checksums in it.
func (s *Server) installer(c echo.Context) error {
	var cases strings.Builder
	for _, d := range s.downloads {
		sum, err := d.checksum()
		if err != nil {
			return err
		}
		fmt.Fprintf(&cases, "\t%s) file=%s sum=%s ;;\n", d.platform, d.name, sum)
	}
	c.Response().Header().Set("Cache-Control", "no-store")
	return c.String(http.StatusOK, strings.NewReplacer("@SERVER@", accounts.ShellQuote(s.base), "\t# @DOWNLOADS@\n", cases.String()).Replace(installScript))
}

func (s *Server) serveDownload(c echo.Context) error {
	i := slices.IndexFunc(s.downloads, func(d *download) bool { return d.name == c.Param("file") })
	if i < 0 {
		return review.Refuse(review.NotFound, "This server offers no such download.").Try("Your page at /me lists those that it has.")
	}
	_ = http.NewResponseController(c.Response()).SetWriteDeadline(time.Now().Add(downloadTime)) // Otherwise the usual one holds.
	c.Response().Header().Set("Content-Type", "application/octet-stream")
	c.Response().Header().Set("Cache-Control", "no-store")
	http.ServeContent(c.Response(), c.Request(), "", time.Time{}, s.downloads[i].content())
	return nil
}

package learn

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/klauspost/compress/zstd"

	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/cmd/hearsay/internal/hook"
)

// longLine is the most of a line that is held whole.
const longLine = 512 << 10

// counter tells of the bytes that are read through it.
type counter struct {
	io.Reader
	add func(int)
}

func (c counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.add(n)
	return n, err
}

// eachRecord calls visit with a transcript's records until it returns false. A
// record is valid only during the call, and is nil if it is too large to read.
func eachRecord(t harness.Transcript, lines *bufio.Reader, progress func(int), visit func([]byte) bool) error {
	// Opening a pipe would wait for ever.
	if info, err := os.Stat(t.Path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return errors.New("it is not a regular file")
	}
	file, err := os.Open(t.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	var in io.Reader = counter{file, progress}
	if strings.HasSuffix(t.Path, ".zst") {
		plain, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
		if err != nil {
			return err
		}
		defer plain.Close()
		in = plain
	}
	if t.List != "" {
		return eachItem(json.NewDecoder(in), t.List, visit)
	}
	lines.Reset(in)
	return eachLine(lines, visit)
}

func eachLine(lines *bufio.Reader, visit func([]byte) bool) error {
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			rest := &restOfLine{lines: lines, part: line, err: err}
			line, _ = hook.ReadShortened(rest) // One that stays too large is skipped, and rest has any other fault.
			if err = rest.err; line == nil && !visit(nil) {
				return nil
			}
		}
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))); len(line) > 0 && !visit(line) || errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// restOfLine reads a line that is longer than the buffer, starting with its first part.
type restOfLine struct {
	lines *bufio.Reader
	part  []byte
	err   error
}

func (r *restOfLine) Read(p []byte) (int, error) {
	if len(r.part) == 0 {
		if !errors.Is(r.err, bufio.ErrBufferFull) {
			return 0, io.EOF
		}
		r.part, r.err = r.lines.ReadSlice('\n')
	}
	n := copy(p, r.part)
	r.part = r.part[n:]
	return n, nil
}

// eachItem visits the items of one field of a JSON object.
func eachItem(decoder *json.Decoder, field string, visit func([]byte) bool) error {
	_, err := decoder.Token()
	var item json.RawMessage
	for err == nil && decoder.More() {
		var name json.Token
		if name, err = decoder.Token(); err == nil && name != field {
			err = decoder.Decode(&item)
			continue
		}
		if err == nil {
			_, err = decoder.Token()
		}
		for err == nil && decoder.More() {
			if err = decoder.Decode(&item); err == nil && !visit(item) {
				break
			}
		}
		break
	}
	return err
}

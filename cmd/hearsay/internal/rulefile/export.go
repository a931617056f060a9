package rulefile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// The lines that enclose what `hearsay export` wrote. Each claim between them
// names its id.
const (
	ExportBegin = "<!-- hearsay:begin -->"
	ExportEnd   = "<!-- hearsay:end -->"
)

// exportSpan finds the exported block, markers included. Without one, both
// offsets are the end of the text. A marker shown in a code fence is not one.
func exportSpan(text string) (from, to int, err error) {
	var begins, ends []int
	offset, fence := 0, ""
	for line := range strings.Lines(text) {
		bare := strings.TrimRight(line, " \t\r\n")
		switch {
		case fence != "":
			if rest := strings.TrimSpace(bare); strings.HasPrefix(rest, fence) && strings.Trim(rest, fence[:1]) == "" {
				fence = ""
			}
		case bare == ExportBegin:
			begins = append(begins, offset)
		case bare == ExportEnd:
			ends = append(ends, offset+len(bare))
		case len(begins) == len(ends):
			fence = openingFence().FindString(bare)
			if strings.Contains(bare[len(fence):], "`") {
				fence = ""
			}
		}
		offset += len(line)
	}
	switch {
	case len(begins)+len(ends) == 0:
		return len(text), len(text), nil
	case len(begins) == 1 && len(ends) == 1 && begins[0] < ends[0]:
		return begins[0], ends[0], nil
	}
	return 0, 0, fmt.Errorf("its exported block is damaged; leave one %s line and, after it, one %s line", ExportBegin, ExportEnd)
}

// withoutExport blanks the exported block, keeping the line numbers after it.
func withoutExport(text string) (string, error) {
	from, to, err := exportSpan(text)
	if err != nil {
		return "", err
	}
	return text[:from] + strings.Repeat("\n", strings.Count(text[from:to], "\n")) + text[to:], nil
}

// WithExport returns a file's bytes with markdown as its exported block. The
// rest of the file, its encoding and its line ends stay as they are. Without markdown it has no block.
func WithExport(content []byte, markdown string) ([]byte, error) {
	text, err := fileText(content)
	if err != nil {
		return nil, err
	}
	from, to, err := exportSpan(text)
	if err != nil {
		return nil, err
	}
	switch before, after := text[:from], text[to:]; {
	case markdown != "":
		if text, err = withBlock(text, from, to, markdown); err != nil {
			return nil, err
		}
	case from == to:
		return content, nil
	case strings.TrimSpace(before) == "":
		text = strings.TrimLeft(after, "\r\n")
	default:
		text = strings.TrimRight(before, "\r\n") + after
	}
	for mark, marked := range map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM, "\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(content, []byte(mark)) {
			return marked.NewEncoder().Bytes([]byte(text))
		}
	}
	return []byte(text), nil
}

func withBlock(text string, from, to int, markdown string) (string, error) {
	added := ExportBegin + "\n" + strings.TrimSpace(strings.ReplaceAll(markdown, "\r", "")) + "\n" + ExportEnd
	if from == to {
		added = gapAfter(text) + added + "\n"
	}
	if strings.Contains(text, "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	text = text[:from] + added + text[to:]
	if from, to, err := exportSpan(text); err != nil || from == to {
		return "", errors.New("it ends inside a code fence, which would swallow the block; close the fence")
	}
	return text, nil
}

// gapAfter returns what puts one empty line after text.
func gapAfter(text string) string {
	switch text = strings.ReplaceAll(text, "\r", ""); {
	case text == "" || strings.HasSuffix(text, "\n\n"):
		return ""
	case strings.HasSuffix(text, "\n"):
		return "\n"
	}
	return "\n\n"
}

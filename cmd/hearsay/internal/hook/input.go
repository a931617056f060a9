package hook

import (
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxInput = 32 << 20
	// Of a long string the hook keeps this much of the start, and at least this much of the end.
	// Together they are more than the server takes, so no write is shortened unnoticed.
	stringHead, stringTail = 96 << 10, 192 << 10
)

// readInput reads JSON and leaves out the middle of each very long string, so
// that a command's output of any size takes little time and memory.
func readInput(stdin io.Reader) ([]byte, error) {
	var s shortener
	_, err := io.Copy(&s, transform.NewReader(stdin, unicode.BOMOverride(transform.Nop)))
	switch {
	case err != nil:
		return nil, fmt.Errorf("the hook's input could not be read: %w", err)
	case len(s.out) > maxInput:
		return nil, errors.New("the hook's input was larger than 32 MiB")
	}
	return s.out, nil
}

// shortener takes all that it is given, because the harness must not meet a closed pipe.
type shortener struct {
	out      []byte
	inString bool
	// escape is -1 after a backslash, and then counts the digits of \uXXXX that are still to come.
	escape int
	// These are places in out: where the string's head ends, where its tail
	// starts, and where the tail will next be moved.
	headEnd, tailStart, next int
}

func (s *shortener) Write(chunk []byte) (int, error) {
	if len(s.out) > maxInput {
		return len(chunk), nil
	}
	for _, c := range chunk {
		if s.inString && len(s.out) >= s.next && s.escape == 0 {
			s.advance()
		}
		s.out = append(s.out, c)
		switch {
		case s.escape > 0:
			s.escape--
		case s.escape < 0:
			if s.escape = 0; c == 'u' {
				s.escape = 4
			}
		case c == '\\' && s.inString:
			s.escape = -1
		case c == '"':
			s.inString, s.headEnd, s.next = !s.inString, 0, len(s.out)+stringHead
		}
	}
	return len(chunk), nil
}

func (s *shortener) advance() {
	if s.headEnd == 0 {
		s.headEnd = len(s.out)
	} else {
		s.out = append(s.out[:s.headEnd], s.out[s.tailStart:]...)
	}
	s.tailStart, s.next = len(s.out), len(s.out)+stringTail
}

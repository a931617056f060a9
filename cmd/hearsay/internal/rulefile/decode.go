package rulefile

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"hearsay/review"
)

// fileText refuses what is not UTF-8 once its byte-order mark has been obeyed. UTF-32,
// and UTF-16 without a mark, are then full of NULs.
func fileText(content []byte) (string, error) {
	content = review.ToUTF8(content)
	if !utf8.Valid(content) || bytes.IndexByte(bytes.TrimRight(content, "\x00\x1a"), 0) >= 0 {
		return "", errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8")
	}
	return string(content), nil
}

// decode gives the same text for a file however an editor saved it.
func decode(content []byte) (string, error) {
	text, err := fileText(content)
	if err != nil {
		return "", err
	}
	text = colourCode().ReplaceAllString(text, "")
	text = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\uFEFF", "", "\u200B", "", "\u00A0", " ").Replace(text)
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r < ' ' && r != '\n' && r != '\t' || r == 0x7f {
			return -1
		}
		return r
	}, text)) + "\n", nil
}

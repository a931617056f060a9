package api

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"hearsay/review"
)

// readBody returns a request's body as UTF-8 without a byte-order mark.
func readBody(r *http.Request, limit int64) ([]byte, error) {
	tooLarge := func() error {
		return review.Refuse(review.TooLarge, "The body is larger than %d KiB.", limit>>10).Try("Send less evidence, or split the request.")
	}
	if r.ContentLength > limit {
		return nil, tooLarge()
	}
	var buffer bytes.Buffer
	buffer.Grow(int(max(r.ContentLength, 0)) + bytes.MinRead)
	_, err := buffer.ReadFrom(io.LimitReader(r.Body, limit+1))
	body := buffer.Bytes()
	if int64(len(body)) > limit {
		return nil, tooLarge()
	}
	if err != nil {
		return nil, review.Refuse(review.Unreadable, "The body did not arrive whole.").Try("Send it again.")
	}
	if body = review.ToUTF8(body); !utf8.Valid(body) {
		return nil, review.Refuse(review.Unreadable, "The body is not UTF-8.").Try("Save or encode it as UTF-8.")
	}
	return body, nil
}

// blankTime matches a time that was left blank, which counts as left out. It
// cannot match inside a string, where quotes are escaped.
var blankTime = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("(?:expires|observed)_at"\s*:\s*)" *"`) })

// Decode reads one JSON object strictly, naming the field at fault. An empty
// body is an empty object.
func Decode(body []byte, into any) error {
	trimmed := bytes.TrimSpace(body)
	if len(trimmed) == 0 {
		return nil
	}
	if bytes.Contains(body, []byte(`_at"`)) {
		body = blankTime().ReplaceAll(body, []byte("${1}null"))
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	syntax, malformed := errors.AsType[*json.SyntaxError](err)
	switch {
	case malformed:
		line := 1 + bytes.Count(body[:min(int(syntax.Offset), len(body))], []byte("\n"))
		return notJSON("in line " + strconv.Itoa(line) + ", " + syntax.Error())
	case errors.Is(err, io.ErrUnexpectedEOF):
		return notJSON("it ends early")
	case trimmed[0] != '{':
		return notJSON("it does not start with {")
	case err != nil:
		return badField(body, err)
	case len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0:
		return notJSON("more follows the first object")
	}
	return nil
}

func notJSON(why string) error {
	return review.Refuse(review.Unreadable, "The body is not a JSON object: %s.", why).Try("Send one object, with its names and strings in double quotes.")
}

func badField(body []byte, err error) error {
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		// The path also names Go's embedded structs, which are capitalised.
		var path []string
		for part := range strings.SplitSeq(e.Field, ".") {
			if part == strings.ToLower(part) {
				path = append(path, part)
			}
		}
		field := strings.Join(path, ".")
		kind, _, _ := strings.Cut(e.Value, " ")
		return review.BadField(field, "%s cannot be a JSON %s.", field, kind).Try("Send %s.", expected(e.Type))
	}
	if quoted, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		field := review.Clip(strings.Trim(quoted, `"`), 60)
		return review.BadField(field, "There is no field %q here.", field).Try("Remove it, or check its spelling against /api/v1/openapi.json.")
	}
	// What is left is a time, and the decoder does not say which.
	field := "observed_at"
	if hasBadExpiry(body) {
		field = "expires_at"
	}
	return review.BadField(field, "%s is not an RFC 3339 time.", field).Try("Write it like 2027-03-01T09:00:00Z.")
}

func hasBadExpiry(body []byte) bool {
	type expiry struct {
		ExpiresAt *time.Time `json:"expires_at"`
	}
	var probe struct {
		expiry
		Claims []expiry `json:"claims"`
	}
	return json.Unmarshal(body, &probe) != nil
}

func expected(t reflect.Type) string {
	switch t.Kind() {
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Slice:
		return "an array"
	case reflect.Struct:
		return "an object"
	default:
		return "a whole number"
	}
}

package learn

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestRemarksThatRecurAcrossPullRequestsAreOffered(t *testing.T) {
	var comments []string
	add := func(pull int, body string, more object) {
		c := object{"html_url": fmt.Sprintf("https://example.com/acme/app/pull/%d#discussion_r%d", pull, len(comments)), "body": body, "diff_hunk": "@@ } ]"}
		for name, value := range more {
			c[name] = value
		}
		text, _ := json.Marshal(c)
		comments = append(comments, string(text))
	}
	add(1, "Please wrap this error with context instead of returning it bare.", nil)
	add(2, "nit: wrap the error with some context\r\n```suggestion\r\nreturn fmt.Errorf(\"load: %w\", err)\r\n```", nil)
	add(3, "We always wrap errors so that the log has context", nil)
	for pull := range 2 {
		add(4, "This loop allocates a buffer on each turn", nil)
		add(pull, "LGTM, nice refactoring work", nil)
		add(pull, "Coverage dropped below the threshold", object{"user": object{"login": "coverage[bot]"}})
		add(pull, "Renamed the variable in the latest commit", object{"in_reply_to_id": 1})
	}
	add(6, "Never use float for money", object{"created_at": "yesterday"})
	add(7, "Use float for the ratio, not money", object{"created_at": 17})
	add(8, "Please wrap this error with context", object{"html_url": "https://example.com/acme/other/pull/8#discussion_r1"})
	add(5, "This error message has a typo", nil)
	first, rest := "["+strings.Join(comments[:2], ",")+"]", "["+strings.Join(comments[2:], ",\n")+"]"
	for name, input := range map[string]string{
		"pages": first + rest, "slurped": "\uFEFF[" + first + ",\r\n" + rest + "]", "lines": strings.Join(comments, "\n"),
		"a page twice": first + first + rest, "cut off": first + rest[:len(rest)-20],
	} {
		r, err := Reviews(strings.NewReader(input), []string{"example.com-work/acme/app"})
		if err != nil || r.Foreign != 1 || len(r.Episodes) != 1 || r.Episodes[0].Count != 3 || len(r.Episodes[0].Evidence) != 3 ||
			!strings.Contains(r.Episodes[0].Evidence[2].URL, "/pull/3#") || (r.Unreadable != nil) != (name == "cut off") {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
	for input, want := range map[string]string{
		`{"message":"Not Found"}`: "Not Found", "# Notes": "gh api", `[{"id":1}]`: "gh api", "": "it is empty", "\r\n": "it is empty",
		comments[len(comments)-2]: "example.com/acme/other",
	} {
		if _, err := Reviews(strings.NewReader(input), []string{"example.com-work/acme/app"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", input, err)
		}
	}
	if _, err := Reviews(strings.NewReader("[]\n"), nil); err != nil {
		t.Errorf("a repository without comments: %v", err)
	}
}

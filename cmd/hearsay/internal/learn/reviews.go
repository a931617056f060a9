package learn

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hearsay/review"
	"hearsay/review/capture"
	"hearsay/review/redact"
)

// ReviewsCommand prints a repository's review comments.
const ReviewsCommand = "gh api --paginate 'repos/{owner}/{repo}/pulls/comments'"

const maxRemarkChars = 500

// acknowledgements open a comment that asks for nothing.
var acknowledgements = []string{
	"lgtm", "looks good", "look good", "done", "fixed", "addressed", "updated", "thanks", "thank you", "nice", "great", "good catch", "good point",
	"good idea", "same here", "same as above", "ditto", "see above", "will do", "agreed", "+1", "approved", "love",
}

// comment is a pull request's comment as GitHub's API gives it.
type comment struct {
	Body      string
	URL       string `json:"html_url"`
	InReplyTo int64  `json:"in_reply_to_id"`
	CreatedAt string `json:"created_at"`
	User      struct{ Login, Type string }
	// Message is set if the API answered with an error.
	Message string
}

func (c comment) pullRequest() string {
	page, _, _ := strings.Cut(c.URL, "#")
	return page
}

// at is zero, and so the oldest, for a date that is not as GitHub writes it.
func (c comment) at() time.Time {
	at, _ := time.Parse(time.RFC3339, c.CreatedAt)
	return at
}

// repo returns the key of the comment's repository, or "" if its link does not tell.
func (c comment) repo() string {
	at := strings.LastIndex(c.URL, "/pull/")
	key, _ := review.RepoKey(c.URL[:max(at, 0)])
	return key
}

// isOn compares without the host, which a remote may give as an ssh alias. With no keys, any repository will do.
func (c comment) isOn(keys []string) bool {
	_, name, _ := strings.Cut(c.repo(), "/")
	return name == "" || len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return strings.HasSuffix(key, "/"+name) })
}

// Reviews finds the remarks that were made on more than one pull request of the repository with
// these keys. It reads pages that follow each other, an array of pages, or one comment after another.
func Reviews(r io.Reader, repo []string) (Report, error) {
	var report Report
	var comments []comment
	var refusal, other string
	seen := map[string]bool{}
	empty, err := eachComment(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), func(c comment) {
		if refusal = cmp.Or(refusal, c.Message); c.URL == "" || c.Body == "" {
			report.Skipped++
			return
		}
		if !c.isOn(repo) {
			report.Foreign, other = report.Foreign+1, c.repo()
			return
		}
		bot := c.User.Type == "Bot" || strings.HasSuffix(c.User.Login, "[bot]")
		if c.Body = remarkOf(c.Body); !seen[c.URL] && c.InReplyTo == 0 && !bot && c.Body != "" {
			comments = append(comments, c)
		}
		seen[c.URL] = true
	})
	switch report.Read = len(seen); {
	case report.Read == 0 && refusal != "":
		return report, fmt.Errorf("it holds GitHub's error %q; check the repository and `gh auth status`", review.Clip(refusal, 200))
	case report.Read == 0 && other != "":
		return report, fmt.Errorf("its comments are on %s, which is not this repository; run learn in a clone of that one, or name it with --repo", other)
	case empty && err == nil:
		return report, errors.New("it is empty, so the command that made it probably failed; save what this prints: " + ReviewsCommand)
	case report.Read == 0 && (err != nil || report.Skipped > 0):
		return report, errors.New("it holds no review comments; save what this prints: " + ReviewsCommand)
	case err != nil:
		report.Unreadable = []error{fmt.Errorf("what follows comment %d: %w", report.Read, err)}
	}
	slices.SortStableFunc(comments, func(a, b comment) int { return b.at().Compare(a.at()) })
	remarks := make([]string, len(comments))
	for i, c := range comments {
		remarks[i] = c.Body
	}
	for _, places := range capture.Group(remarks) {
		if e := reviewOf(pick(comments, places)); e.Count > 1 {
			report.Episodes = append(report.Episodes, e)
		}
	}
	report.Episodes = ranked(report.Episodes)
	return report, nil
}

// eachComment visits each object that is not inside another, however the arrays around it are nested.
// It reports whether there was nothing but white space; a repository without comments gives "[]".
func eachComment(r io.Reader, visit func(comment)) (empty bool, err error) {
	empty = true
	for in := bufio.NewReader(r); ; {
		next, err := in.Peek(1)
		switch {
		case errors.Is(err, io.EOF):
			return empty, nil
		case err != nil:
			return empty, err
		}
		if empty = empty && strings.ContainsAny(string(next), " \t\r\n"); strings.ContainsAny(string(next), "[], \t\r\n") {
			_, _ = in.Discard(1) // It was just seen.
			continue
		}
		var c comment
		err = json.NewDecoder(toBrace{in}).Decode(&c)
		if _, otherType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !otherType {
			return false, err
		}
		visit(c)
	}
}

// toBrace ends each read at a closing brace, so that a decoder takes nothing past its object.
type toBrace struct{ *bufio.Reader }

func (b toBrace) Read(p []byte) (n int, err error) {
	for err == nil && n < len(p) && (n == 0 || p[n-1] != '}') {
		if p[n], err = b.ReadByte(); err == nil {
			n++
		}
	}
	return n, err
}

// remarkOf returns what a reviewer asks for in their own words, without code and quotations, or "".
func remarkOf(body string) string {
	var own []string
	fenced := false
	for line := range strings.Lines(body) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "```") {
			fenced = !fenced
		} else if !fenced && line != "" && !strings.HasPrefix(line, ">") {
			own = append(own, line)
		}
	}
	remark := review.Clip(redact.Text(review.Storable(strings.Join(own, " "))), maxRemarkChars)
	opens := func(phrase string) bool { return strings.HasPrefix(strings.ToLower(remark), phrase) }
	if !capture.Substantial(remark) || len(strings.Fields(remark)) <= 8 && slices.ContainsFunc(acknowledgements, opens) {
		return ""
	}
	return remark
}

func reviewOf(group []comment) Episode {
	e := Episode{Finding: capture.Finding{Kind: Review}, Remark: group[0].Body, Last: group[0].at()}
	pulls := map[string]bool{}
	for _, c := range group {
		if !pulls[c.pullRequest()] && len(e.Evidence) <= maxExamples {
			e.Evidence = append(e.Evidence, review.Evidence{URL: c.URL, Quote: c.Body, ObservedAt: observed(c.at())})
		}
		pulls[c.pullRequest()], e.keys = true, append(e.keys, key(Review, c.URL))
	}
	e.Count = len(pulls)
	return e
}

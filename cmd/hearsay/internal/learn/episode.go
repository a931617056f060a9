// Package learn finds lessons in work that was done before: a repository's
// transcripts, and the comments on its pull requests. It sends nothing.
package learn

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"hearsay/review"
	"hearsay/review/capture"
	"hearsay/review/failure"
)

// Review is the kind of an episode that reviewers keep remarking on.
const Review capture.Kind = "review"

// maxExamples bounds the other wordings, and the links, that an episode quotes.
const maxExamples = 3

// Episode is one lesson, however often it came up. Its text is redacted, and is that of its latest time.
type Episode struct {
	capture.Finding
	// Remark is a reviewer's comment.
	Remark string `json:"remark,omitempty"`
	// Also holds other words in which a correction was made.
	Also []string `json:"also,omitempty"`
	// Count is the number of sessions or pull requests in which it came up.
	Count     int       `json:"count"`
	Harnesses []string  `json:"harnesses,omitempty"`
	Last      time.Time `json:"last,omitzero"`
	// Evidence is ready to go into a claim.
	Evidence []review.Evidence `json:"evidence"`

	// keys identify its times, so that it is not offered twice.
	keys []string
}

// Question is what the server needs to say whether a claim covers the episode.
func (e Episode) Question() review.Episode {
	return review.Episode{Command: e.Failed, Error: e.Error, Remark: cmp.Or(e.Prompt, e.Remark)}
}

// sighting is a finding in one transcript.
type sighting struct {
	capture.Finding
	harness, file string
	at            time.Time
}

func key(kind capture.Kind, text string) string {
	sum := sha256.Sum256([]byte(string(kind) + "\n" + text))
	return hex.EncodeToString(sum[:8])
}

// episodesOf groups recoveries by their error, and corrections by their words.
func episodesOf(seen []sighting) (episodes []Episode) {
	slices.SortStableFunc(seen, func(a, b sighting) int { return cmp.Or(b.at.Compare(a.at), cmp.Compare(a.file, b.file)) })
	var corrections []sighting
	var prompts []string
	byError, signatures := map[failure.Signature][]sighting{}, map[string]failure.Signature{}
	for _, s := range seen {
		if s.Kind == capture.Correction {
			corrections, prompts = append(corrections, s), append(prompts, s.Prompt)
			continue
		}
		if signatures[s.Error] == "" {
			signatures[s.Error] = failure.Parse(s.Error).Signature
		}
		byError[signatures[s.Error]] = append(byError[signatures[s.Error]], s)
	}
	for signature, group := range byError {
		e := episodeOf(group)
		e.keys = []string{key(e.Kind, string(signature))}
		e.Evidence = recoveryEvidence(e)
		episodes = append(episodes, e)
	}
	for _, places := range capture.Group(prompts) {
		episodes = append(episodes, correctionOf(pick(corrections, places)))
	}
	return ranked(episodes)
}

// recoveryEvidence starts with the failure, and has each fix before the pass, which alone would seem a retry.
func recoveryEvidence(e Episode) []review.Evidence {
	evidence := []review.Evidence{{Command: e.Failed, Output: e.Error, ObservedAt: observed(e.Last)}}
	for _, fix := range e.Fixes {
		if file, edited := strings.CutPrefix(fix, capture.EditPrefix); edited {
			evidence = append(evidence, review.Evidence{Path: file, Output: "(edited)"})
		} else if !strings.Contains(e.Passed, fix) {
			evidence = append(evidence, review.Evidence{Command: fix})
		}
	}
	return append(evidence, review.Evidence{Command: e.Passed, Output: "(succeeded)"})
}

func pick[T any](all []T, places []int) (picked []T) {
	for _, i := range places {
		picked = append(picked, all[i])
	}
	return picked
}

// episodeOf counts a moment once, though a resumed or forked session repeats it in another file.
func episodeOf(group []sighting) Episode {
	e := Episode{Finding: group[0].Finding, Last: group[0].at}
	files := map[string]bool{}
	for i, s := range group {
		if i == 0 || s.at.IsZero() || !s.at.Equal(group[i-1].at) || s.harness != group[i-1].harness {
			files[s.file] = true
		}
		if !slices.Contains(e.Harnesses, s.harness) {
			e.Harnesses = append(e.Harnesses, s.harness)
		}
	}
	e.Count = len(files)
	slices.Sort(e.Harnesses)
	return e
}

func correctionOf(group []sighting) Episode {
	e := episodeOf(group)
	e.Evidence = []review.Evidence{{Quote: e.Prompt, ObservedAt: observed(e.Last)}}
	for _, s := range group {
		if e.keys = append(e.keys, key(e.Kind, s.Prompt)); s.Prompt != e.Prompt && len(e.Also) < maxExamples && !slices.Contains(e.Also, s.Prompt) {
			e.Also = append(e.Also, s.Prompt)
		}
	}
	return e
}

func observed(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return &at
}

// ranked puts first what came up most, and then what came up last.
func ranked(episodes []Episode) []Episode {
	slices.SortFunc(episodes, func(a, b Episode) int {
		return cmp.Or(b.Count-a.Count, b.Last.Compare(a.Last), cmp.Compare(a.keys[0], b.keys[0]))
	})
	return episodes
}

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
)

// claimHeading starts each claim in a push.
var claimHeading = regexp.MustCompile(`(?m)^\[c\w+\] `)

// measureFailures plays each failure through the real hook: as Claude Code reports
// it, with an exit status, and as Codex does, without one.
func measureFailures(r *run) ([]figure, error) {
	s, err := r.serve()
	if err != nil {
		return nil, err
	}
	defer s.stop()
	firsts, err := s.writeLessons(r.data)
	if err != nil {
		return nil, err
	}
	var figures []figure
	for _, harness := range []string{"claude", "codex"} {
		var found, silent share
		var claims, pushes int
		for _, l := range r.data.lessons {
			if l.Failure == nil {
				continue
			}
			push, err := s.fail(harness, l.Repo, *l.Failure)
			if err != nil {
				return nil, err
			}
			if n := len(claimHeading.FindAllString(push, -1)); n > 0 {
				claims, pushes = claims+n, pushes+1
			}
			right, tally := push == "", &silent
			if !l.unrelated() {
				right, tally = strings.Contains(push, "\n["+string(firsts[l.ID])+"] "), &found
			}
			if tally.count(right); !right {
				_, _ = fmt.Fprintf(r.mistakes, "%s %s $ %s\n\tpushed %.400q\n", harness, l.ID, l.Failure.Command, push)
			}
		}
		if harness == "codex" {
			return append(figures, figure{name: "  the lesson, without an exit status", value: found.String()}, figure{name: "  silence, without one", value: silent.String()}), nil
		}
		mean := float64(claims) / float64(max(pushes, 1))
		figures = append(figures,
			found.atLeast("a failure's lesson is in its push", 80), silent.atLeast("ordinary failures met with silence", 80),
			figure{name: "claims in a failure's push", value: fmt.Sprintf("%.2f", mean), target: "at most 1.5", met: mean <= 1.5},
		)
	}
	return figures, nil
}

// fail runs the hook for a failed command in a new session, and returns what it pushed.
func (s *server) fail(harness, repo string, failed failedCommand) (string, error) {
	s.sessions++
	event := map[string]any{
		"session_id": fmt.Sprint("session-", s.sessions), "cwd": s.dir, "tool_name": "Bash", "tool_input": map[string]string{"command": failed.Command},
		"hook_event_name": "PostToolUse", "tool_response": failed.Output,
	}
	if harness == "claude" {
		event["hook_event_name"], event["error"], event["tool_response"] = "PostToolUseFailure", "Exit code 1\n"+failed.Output, nil
	}
	input, err := json.Marshal(event)
	if err != nil {
		return "", err
	}
	cmd := exec.Command(s.binary, "hook", harness)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "HEARSAY_URL=" + s.url, "HEARSAY_TOKEN=" + s.tokens[teammate], "HEARSAY_REPO=" + remote(repo)}
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("hook %s: %w", harness, err)
	}
	var answer struct {
		Specific struct {
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	err = json.Unmarshal(output, &answer)
	return answer.Specific.Context, err
}

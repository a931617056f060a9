package harness

import (
	"slices"
	"strconv"
	"strings"

	"hearsay/review/failure"
)

// Result is how a shell command ended, and what it printed.
type Result struct {
	Status failure.Status
	Output string
}

// Exited is the result of a command that ended with a status. Ending by Ctrl-C
// or by a harness's time limit is no failure of the command's.
func Exited(code int, output string) Result {
	const interrupted, terminated = 130, 143
	switch {
	case code == 0:
		return Result{failure.Passed, output}
	case code == interrupted || code == terminated || stopped(output):
		return Result{}
	}
	return Result{failure.Failed, output}
}

// Printed is the result of a command whose status the harness does not give.
func Printed(output string) Result {
	if stopped(output) {
		return Result{}
	}
	return Result{failure.Unknown, output}
}

// RefusalPrefix starts the reason with which the hook itself refuses a command.
const RefusalPrefix = "Hearsay stopped this command once"

// stops are what harnesses write, at the start or the end of the output, when they refuse or end a command.
var stops = []string{
	"[request interrupted", "command timed out", "command was cancelled", "command was automatically cancelled", "aborted by user", "rejected by user",
	"blocked by pretooluse hook", "rejected by policy", "blocked by policy", "exec_command failed", "the user doesn't want to", strings.ToLower(RefusalPrefix),
}

func stopped(output string) bool {
	const margin = 200
	ends := strings.ToLower(output[:min(len(output), margin)] + "\n" + output[max(0, len(output)-margin):])
	return slices.ContainsFunc(stops, func(phrase string) bool { return strings.Contains(ends, phrase) })
}

// exitCode reads a line such as "Exit code 2".
func exitCode(line, lead string) (int, bool) {
	number, found := strings.CutPrefix(strings.TrimSpace(line), lead)
	code, err := strconv.Atoi(strings.TrimSpace(number))
	return code, found && err == nil
}

func joinStreams(streams ...string) string {
	return strings.Join(slices.DeleteFunc(streams, func(s string) bool { return s == "" }), "\n")
}

// ClaudeFailure reads the text of a failed call to Claude Code's shell. Without
// an exit code the shell never started.
func ClaudeFailure(text string) Result {
	first, rest, _ := strings.Cut(text, "\n")
	if code, ok := exitCode(strings.TrimPrefix(first, "Error: "), "Exit code"); ok {
		return Exited(code, rest)
	}
	return Result{}
}

func claudeResult(p Payload, e *Event) Result {
	response := field[Payload](p, "tool_response")
	switch {
	case field[bool](p, "is_interrupt") || field[bool](response, "interrupted") || field[string](response, "backgroundTaskId") != "":
		return Result{}
	case e.Moment == ToolFailed:
		return ClaudeFailure(field[string](p, "error"))
	}
	return Exited(0, joinStreams(field[string](response, "stdout"), field[string](response, "stderr"), field[string](p, "tool_response")))
}

// CodexOutput reads the text of a call to Codex's shell. Hooks get it bare,
// and transcripts under a header that holds the status.
func CodexOutput(text string) Result {
	const longestHeader = 300
	if at := strings.Index(text[:min(len(text), longestHeader)], "\nOutput:\n"); at >= 0 {
		for line := range strings.Lines(text[:at]) {
			for _, lead := range []string{"Exit code:", "Process exited with code"} {
				if code, ok := exitCode(line, lead); ok {
					return Exited(code, text[at+len("\nOutput:\n"):])
				}
			}
			if strings.HasPrefix(line, "Process running with") {
				return Result{}
			}
		}
	}
	return Printed(text)
}

// GeminiOutput reads the text of a call to Gemini CLI's shell, which ends with
// lines of its own and has an exit code only if that is not zero.
func GeminiOutput(text string) Result {
	text = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(text), "<untrusted_context>"), "</untrusted_context>")
	output, ran := strings.CutPrefix(strings.TrimSpace(text), "Output:")
	if !ran {
		return Result{}
	}
	code := 0
	for {
		at := strings.LastIndexByte(output, '\n')
		line := output[at+1:]
		if n, ok := exitCode(line, "Exit Code:"); ok && code == 0 {
			code = n
		} else if strings.HasPrefix(line, "Signal: ") {
			return Result{}
		} else if at < 0 || !strings.HasPrefix(line, "Process Group PGID: ") && !strings.HasPrefix(line, "Background PIDs: ") {
			break
		}
		output = output[:max(at, 0)]
	}
	if output = strings.TrimPrefix(output, " "); output == "(empty)" {
		output = ""
	}
	return Exited(code, output)
}

// cursorResult takes a failure from either event, since Cursor does not say which one it sends.
func cursorResult(p Payload, e *Event) Result {
	if e.Moment == ToolFailed {
		if kind := field[string](p, "failure_type"); field[bool](p, "is_interrupt") || kind != "" && kind != "error" {
			return Result{}
		}
		return Exited(1, field[string](p, "error_message"))
	}
	out := object(p, "tool_output")
	if out == nil {
		return Printed(field[string](p, "tool_output"))
	}
	text := joinStreams(field[string](out, "output"), field[string](out, "stdout"), field[string](out, "stderr"))
	if code := field[*int](out, "exitCode"); code != nil {
		return Exited(*code, text)
	}
	return Printed(text)
}

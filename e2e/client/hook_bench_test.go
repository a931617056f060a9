//go:build linux

package client

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"hearsay/e2e/rig"
)

const benchClaims = 1000

// shellInput is an event about a shell command, which failed if it has output.
func shellInput(session, name, command, output string) string {
	input, _ := json.Marshal(map[string]any{
		"session_id": session, "hook_event_name": name, "tool_name": "Bash", "tool_input": map[string]string{"command": command}, "error": "Exit code 1\n" + output,
	})
	return string(input)
}

// BenchmarkHook times the whole process, from exec to exit, against a local
// server. Its baseline is the same binary doing nothing.
func BenchmarkHook(b *testing.B) {
	s := serveTeam(b, "--rate-limit", "0")
	w := connected(b, s, member)
	var file strings.Builder
	for i := range benchClaims {
		fmt.Fprintf(&file, "- The service%d worker drains queue%d before it restarts\n", i, i)
	}
	w.Write("notes.md", file.String())
	w.Hearsay("import", "notes.md")
	reviewer := s.SignIn(owner)
	for i := range 20 {
		id := s.Agent(member).Write(map[string]any{
			"session": "guards", "repo": remote, "text": fmt.Sprintf("Leave tool%d to CI, as it takes minutes", i), "guards": []map[string]string{{"command": fmt.Sprintf("tool%d *", i)}},
		}).Claim.ID
		reviewer.Decide(id, "approve", "guards", "on").Want(http.StatusSeeOther)
	}
	if got := fire(b, w, shellInput("guarded", "PreToolUse", "tool7 .", "")); !strings.Contains(got, `"deny"`) {
		b.Fatalf("no guard acts: %s", got)
	}

	b.Run("prompt", func(b *testing.B) {
		timeHook(b, w, "drains", func(i int) string {
			return hookInput(b.Name(), "UserPromptSubmit", "prompt", fmt.Sprintf("why does the service%d worker leave queue%[1]d full when it restarts?", i))
		})
	})
	b.Run("command", func(b *testing.B) {
		timeHook(b, w, "{}", func(i int) string {
			return shellInput(b.Name(), "PreToolUse", fmt.Sprintf("cd api && CI=1 go test ./service%d/... 2>&1 | tail", i), "")
		})
	})
	log := strings.Repeat("2026-03-02T09:14:51Z INFO request served status=200 bytes=5120 took=12ms\n", 100)
	b.Run("failure", func(b *testing.B) {
		timeHook(b, w, "drains", func(i int) string {
			return shellInput(b.Name(), "PostToolUseFailure", "make restart", log+fmt.Sprintf("Error: service%d worker could not drain queue%[1]d", i))
		})
	})
}

func timeHook(b *testing.B, w *rig.Workstation, want string, input func(i int) string) {
	fire(b, w, hookInput(b.Name(), "SessionStart", "source", "startup"))
	var hook, cpu, idle []time.Duration
	var peakKiB int64
	for i := 0; b.Loop(); i++ {
		cmd := w.Command("hearsay", "hook", "claude")
		cmd.Stdin = strings.NewReader(input(i % benchClaims))
		began := time.Now()
		res := rig.Run(b, cmd)
		hook, cpu = append(hook, time.Since(began)), append(cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
		if i < benchClaims && !strings.Contains(res.Stdout, want) {
			b.Fatalf("event %d was not answered with %q: %+v", i, want, res)
		}
		// Linux reports the larger of the child's peak and this process's, so it is an upper bound.
		peakKiB = max(peakKiB, cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		began = time.Now()
		w.Hearsay("version")
		idle = append(idle, time.Since(began))
	}
	ms := func(times []time.Duration, percentile int) float64 {
		slices.Sort(times)
		return times[len(times)*percentile/100].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ms(hook, 50), "p50-ms")
	b.ReportMetric(ms(cpu, 50), "cpu-ms")
	b.ReportMetric(ms(hook, 95), "p95-ms")
	b.ReportMetric(ms(hook, 50)/ms(idle, 50), "x-version")
	b.ReportMetric(float64(peakKiB)*1024/1e6, "peak-MB")
}

package rulefile

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkGrowth fails if ten times the input takes over fifteen times as long.
func BenchmarkGrowth(b *testing.B) {
	for name, shape := range map[string]struct{ lead, part string }{
		"one line":    {"", "Service %d must use its own queue. "},
		"wrapped":     {"", "Service %d must use its own queue, and\n"},
		"no spaces":   {"", "服务%d必须使用自己的队列"},
		"one word":    {"", "x%d"},
		"marked up":   {"", "Use `q%d` for [it](a.md), *always*.\n"},
		"list item":   {"- ", "Service %d must use its own queue. "},
		"steps":       {"1. Deploy\n\n", "   " + strings.Repeat("Wait. ", 50) + "Then restart service %d.\n\n"},
		"code":        {"Run:\n```\n", "restart service-%d\n"},
		"code blocks": {"Run:\n", "```\nrestart service-%d\n```\n"},
		"table":       {"| a | b |\n|---|---|\n", "| service %d | its queue |\n"},
	} {
		b.Run(name, func(b *testing.B) {
			elapsed := func(size, times int) time.Duration {
				var file strings.Builder
				for file.WriteString(shape.lead); file.Len() < size; {
					fmt.Fprintf(&file, shape.part, file.Len())
				}
				start := time.Now()
				for range times {
					if _, err := Parse("AGENTS.md", []byte(file.String())); err != nil {
						b.Fatal(err)
					}
				}
				return time.Since(start)
			}
			// Ten small files alternate with one large, so that a busy machine slows both alike.
			var small, large time.Duration
			for b.Loop() {
				small, large = small+elapsed(30_000, 10), large+elapsed(300_000, 1)
			}
			ratio := 10 * float64(large) / float64(small)
			if b.ReportMetric(ratio, "x"); ratio > 15 {
				b.Errorf("ten times the input took %.0f times as long", ratio)
			}
		})
	}
}

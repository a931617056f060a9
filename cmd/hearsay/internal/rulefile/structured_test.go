package rulefile

import (
	"slices"
	"testing"
)

const structuredRule = `# Queues

<rule>
name: queue_rules
description: How workers use queues
filters:
  # Only workers
  - type: file_extension
    pattern: "\.go$"

actions:
  - type: reject
    conditions:
      - pattern: "time\.Sleep"
        message: "Never sleep in a \"hot\" handler."

  - type: suggest
    message: |
      - Acknowledge a job only after it is stored.
      - Set this in each worker's file, where it reads
        retries: 3

examples:
  - input: |
      message: not an instruction
    output: "Rejected"

metadata:
  priority: high
</rule>

Drain a queue before you delete it.
`

func TestAStructuredRuleGivesOnlyItsInstructions(t *testing.T) {
	file := parse(t, ".cursor/rules/queues.mdc", structuredRule)
	want := []string{
		`Queues: Never sleep in a "hot" handler.`, "Queues: Acknowledge a job only after it is stored.",
		"Queues: Set this in each worker's file, where it reads retries: 3", "Queues: Drain a queue before you delete it.",
	}
	var lines []int
	for _, claim := range file.Claims {
		lines = append(lines, claim.ImportedFrom.Line)
	}
	if got := texts(file); !slices.Equal(got, want) || !slices.Equal(lines, []int{15, 19, 20, 32}) {
		t.Errorf("got %q at lines %v", got, lines)
	}
	bare := "<rule>\nname: x\ndescription: Keep handlers short.\nfilters:\n  - type: event\n</rule>\n"
	if got := texts(parse(t, "a.mdc", bare)); !slices.Equal(got, []string{"Keep handlers short."}) {
		t.Errorf("a rule without messages gave %q", got)
	}
}

package rulefile

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A structured rule is YAML between <rule> tags. It is read line by line, since
// few are valid YAML: their patterns hold escapes that YAML does not know.
var (
	ruleElement = lazy(`(?ms)^[ \t]*<rule(?:\s[^<>]*)?>[ \t]*\n.*?(?:^[ \t]*</rule>[ \t]*$|\z)`)
	ruleSection = lazy(`(?m)^\s*(actions|filters):\s*$`)
	ruleKey     = lazy(`^(\s*(?:- +)?)([a-z][\w-]*):(?:\s+(.*))?$`)
	blockScalar = lazy(`^[|>][+\d-]*$`)
)

// instructionKeys hold what an action tells the agent.
var instructionKeys = []string{"message", "suggest", "enforce", "reject", "instruction", "instructions", "guidelines", "content"}

// splitRules parses a source, and each structured rule in it apart, so that only
// a rule's instructions become claims, each with its own line.
func splitRules(source string) []block {
	var blocks []block
	from := 0
	for _, at := range ruleElement().FindAllStringIndex(source, -1) {
		rule, before := source[at[0]:at[1]], source[from:at[0]]
		if !ruleSection().MatchString(rule) || strings.Count("\n"+before, "\n```")%2 == 1 {
			continue
		}
		blocks = append(blocks, parseBlocks(before, strings.Count(source[:from], "\n"), 0)...)
		blocks = append(blocks, ruleInstructions(rule, strings.Count(source[:at[0]], "\n"))...)
		from = at[1]
	}
	return append(blocks, parseBlocks(source[from:], strings.Count(source[:from], "\n"), 0)...)
}

// ruleInstructions returns the messages of a rule's actions, or without any its description.
func ruleInstructions(rule string, before int) []block {
	var messages, description []block
	lines := strings.Split(strings.TrimSuffix(strings.TrimSpace(rule), "</rule>"), "\n")
	section, top := "", -1
	for i := 0; i < len(lines); i++ {
		match := ruleKey().FindStringSubmatch(lines[i])
		if match == nil {
			continue
		}
		column, key, value, line := len(match[1]), match[2], strings.TrimSpace(match[3]), before+i
		if top < 0 || column <= top {
			section, top = key, column
		}
		wanted := section != "filters" && section != "examples" && section != "metadata" && slices.Contains(instructionKeys, key)
		if value != "" || wanted && !opensMapping(lines[i+1:]) {
			more := deeperLines(lines[i+1:], column)
			i += len(more)
			if value == "" || blockScalar().MatchString(value) {
				value, line = dedent(strings.Join(more, "\n")), line+1
			} else {
				value = plainScalar(strings.Join(append([]string{value}, more...), "\n"))
			}
		}
		if wanted {
			messages = append(messages, parseBlocks(value, line, 1)...)
		} else if key == "description" && column == top {
			description = parseBlocks(value, line, 1)
		}
	}
	if len(messages) == 0 {
		return description
	}
	return messages
}

func opensMapping(lines []string) bool { return len(lines) > 0 && ruleKey().MatchString(lines[0]) }

// deeperLines returns the leading lines that are blank or indented past a column.
func deeperLines(lines []string, column int) []string {
	for i, line := range lines {
		if text := strings.TrimLeft(line, " \t"); text != "" && len(line)-len(text) <= column {
			return lines[:i]
		}
	}
	return lines
}

func plainScalar(value string) string {
	value = strings.TrimSpace(value)
	var text string
	if unquote(value) == value || yaml.Unmarshal([]byte(value), &text) != nil {
		return strings.Join(strings.Fields(unquote(value)), " ")
	}
	return text
}

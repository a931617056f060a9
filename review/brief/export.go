package brief

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"hearsay/review"
)

var exportHeadings = map[review.Kind]string{
	review.Rule: "Rules", review.Decision: "Decisions", review.Fact: "Facts",
	review.Procedure: "Procedures", review.DeadEnd: "Dead ends", review.Status: "State of work",
}

func exportHeading(kind review.Kind) string { return "\n### " + exportHeadings[kind] + "\n\n" }

// Markdown renders the block's claims for an instruction file, each as a list
// item that starts "- [ID] ". It has no clock in it, so the same claims give the same text.
func (block Block) Markdown() string {
	var b strings.Builder
	claims := block.Claims
	b.WriteString("## Team memory\n\nApproved claims from Hearsay. `hearsay export` rewrites this part, so change a claim there, by its id.\n")
	for _, kind := range []review.Kind{review.Rule, review.Decision, review.Fact, review.Procedure, review.DeadEnd, review.Status} {
		if slices.ContainsFunc(claims, func(c *review.Claim) bool { return c.Kind == kind }) {
			b.WriteString(exportHeading(kind))
		}
		for _, c := range claims {
			if c.Kind == kind {
				exportItem(&b, c)
			}
		}
	}
	if block.LeftOut > 0 {
		fmt.Fprintf(&b, "\n%d more did not fit here. `hearsay recall` or the hearsay_recall tool finds them.\n", block.LeftOut)
	}
	return b.String()
}

func exportItem(b *strings.Builder, c *review.Claim) {
	b.WriteString("- [" + string(c.ID) + "] " + inert(c.Text) + "\n")
	var observed, expires string
	for _, e := range c.Evidence {
		// A quote with no source is what somebody said in a session, and the file may be public.
		if !e.Sourced() {
			e.Quote = ""
		}
		observed = cmp.Or(observed, evidenceText(e))
	}
	if !c.ExpiresAt.IsZero() {
		expires = c.ExpiresAt.UTC().Format(time.DateOnly)
	}
	var flags []string
	for _, flag := range c.FlagsFor(nil) {
		flags = append(flags, string(flag))
	}
	for _, signal := range c.OpenReports() {
		flags = append(flags, "reported "+string(signal))
	}
	for _, detail := range [][2]string{
		{"Why", c.Why}, {"Applies to", c.AppliesTo}, {"Except", c.Except}, {"Paths", codeList(c.Paths)}, {"Except paths", codeList(c.ExceptPaths)},
		{"Observed", observed}, {"Check again after", c.RevalidateAfter}, {"Expires", expires}, {"Flagged", strings.Join(flags, ", ")},
	} {
		if detail[1] != "" {
			b.WriteString("  - " + detail[0] + ": " + inert(oneLine(detail[1])) + "\n")
		}
	}
}

func codeList(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "`" + strings.Join(items, "`, `") + "`"
}

// active finds a code span, or else what would act outside one: a tag or a
// comment, and the @path by which a harness pulls in another file.
var active = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("``[^`].*?``|`[^`]+`|`+|<[A-Za-z!/?]|(?:^|[\\s(*_])@[^\\s`]+")
})

// inert keeps a claim's text inside its list item, and keeps it text.
func inert(text string) string {
	lines := strings.Split(defuse(text), "\n")
	if strings.HasPrefix(lines[0], "```") {
		lines = slices.Insert(lines, 0, "")
	}
	fence := ""
	for i, line := range lines {
		switch bare := strings.TrimSpace(line); {
		case fence != "":
			if strings.HasPrefix(bare, fence) && strings.Trim(bare, fence[:1]) == "" {
				fence = ""
			}
		case openFence(line) != "":
			fence = openFence(line)
		default:
			if line = active().ReplaceAllStringFunc(line, disarm); i > 0 && strings.HasPrefix(bare, "#") {
				line = strings.Replace(line, "#", `\#`, 1)
			}
		}
		if lines[i] = line; i > 0 && line != "" {
			lines[i] = "  " + line
		}
	}
	if fence != "" {
		lines = append(lines, "  "+fence)
	}
	return strings.Join(lines, "\n")
}

// openFence returns the run of marks with which a line opens a code block.
func openFence(line string) string {
	bare := strings.TrimLeft(line, " ")
	if len(line)-len(bare) > 3 || !strings.HasPrefix(bare, "```") && !strings.HasPrefix(bare, "~~~") {
		return ""
	}
	info := strings.TrimLeft(bare, bare[:1])
	if strings.Contains(info, "`") {
		return ""
	}
	return bare[:len(bare)-len(info)]
}

func disarm(found string) string {
	switch {
	case strings.Trim(found, "`") == "":
		return strings.ReplaceAll(found, "`", "\\`")
	case found[0] == '`':
		return found
	case found[0] == '<':
		return "&lt;" + found[1:]
	}
	before, path, _ := strings.Cut(found, "@")
	return before + "`@" + path + "`"
}

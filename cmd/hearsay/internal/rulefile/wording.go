package rulefile

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// lazy keeps the patterns out of the start-up of every other command.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Syntax.
var (
	metaKey         = lazy(`^["']?([A-Za-z][\w-]*)["']?\s*[:=]\s*(.*)$`)
	metaComment     = lazy(`(^|\s)#[^"']*$`)
	globSign        = lazy(`[*?\[\]{}\\!]`)
	instructionName = lazy(`(?i)^((agents?|claude|gemini)(\.\w+)?\.md|copilot-instructions\.md|\.(cursor|windsurf|cline)rules)$`)
	openingFence    = lazy("^(```+|~~~+)")
	colourCode      = lazy(`\x1b\[[0-9;]*m`)
	codeSpan        = lazy("`[^`]*`")
	htmlComment     = lazy(`(?s)<!--.*?(-->|$)|<(script|style)\b.*?</(script|style)>`)
	htmlTag         = lazy("`[^`\n]*`|</?[A-Za-z][\\w-]*(\\s[^<>]*)?/?>")
	includeRef      = lazy(`(?:^|\s)@([\w./~-]+\.mdc?)\b`)
	indexEntry      = lazy(`(?i)\]\(<?[^):]+\.md(#[^)]*)?>?(\s[^)]*)?\)|\[\[[^\]\s]+\]\]|^\W*[\w./-]+\.md\b|(see|[(|:→—–-])\W*[\w.-]+\.md\W*$`)
	alertMark       = lazy(`^\[!(\w+)\]\s*`)
	numbering       = lazy(`(?i)^(adr[- ]?\d+[.:]?|\d+(\.\d+)*[.):])\s+(- )?`)
	sentenceEnd     = lazy(`[.!?;]\s+|[。！？]`)
	// filler is a paragraph of nothing but images, includes or links within the page.
	filler = lazy(`^(\s*(\[?!\[[^\]]*\]\([^)]*\)(\]\([^)]*\))?|@[\w./~-]+\.\w+|\[[^\]]*\]\(#[^)]*\)|(?i:tb[cd]|todo|n/a)\.?))+\s*$`)
)

// Wording. These only steer how lines are grouped and labelled; a line that
// none of them knows still becomes a claim.
var (
	fileTitle   = lazy(`(?i)^\S+\.mdc?$`)
	agentTitle  = lazy(`(?i)\b(agents?|claude|gemini|copilot|cursor|ai|llms?)\b`)
	titleFiller = lazy(`(?i)\s*\b(agents?|claude|gemini|copilot|cursor|ai|llms?|guide|guidelines|rules|instructions|onboarding|codebase|for|coding (agents?|assistants?))\b`)
	preamble    = lazy(`(?i)^(this (file|document) (provides|contains|gives) (guidance|instructions|context|[\w ]{0,40} for (ai|coding) (agents|assistants))[^:]{0,160}|` +
		`このファイルは.{0,80}ガイダンスを提供します。)$`)
	announces  = lazy(`(?i)\b(the following|as follows|below|these \w+)\b|以下|如下|次の`)
	refersBack = lazy(`(?i)^[*_(]*(this|these|those|that|it|its|they|both|here|or|then|otherwise|however|therefore|instead|but|so|` +
		`because|while these|for (example|instance)|e\.?g|i\.e|in (this|that|other words)|as a result|observed|expected|` +
		`examples?|good|bad|correct|incorrect|wrong|why|reason|rationale|exceptions?|where)\b|^[*_]*(✅|❌|例|理由|これ|この|それ|ただし|また)`)
	// pronoun opens a line that cannot be read without the one before.
	pronoun      = lazy(`(?i)^[*_]*(this|these|those|they|that (is|means)|(all|both|each|none) of (these|those|them|the above)|for (example|instance)|e\.g|examples?:\s*[^*_\s].*)(\W|$)`)
	aboutProject = lazy(`(?i)^this (repo|repository|project|file|document|guide|section|codebase|package|library|is an?|is the)\b`)
	sequence     = lazy(`(?i)\b(steps?|order|workflow|process|sequence|flow|then|first|how to|adding|creating|setup|priority|precedence)\b|手順|流程|步骤`)
	normative    = lazy(`(?i)\b(must|should|never|always|do not|don['’]t|avoid|prefer|shall|required to|ensure|make sure)\b`)
	imperative   = lazy(`(?i)^[^\pL\x60]*([^:.\x60]{1,60}:[*_]*\s+)?(use|run|add|keep|follow|write|put|place|check|update|remove|include|` +
		`no|only|if|when|before|after|for|name|call|create|make|set|read|see|test|be|treat|mark|document|consider|return|wrap|pass|handle|ask)\b`)
	guidance     = lazy(`(?i)\b(rules?|guidelines?|conventions?|style|practices|standards|principles)\b[^›]*$`)
	superseded   = lazy(`(?i)\bsuper[sc]ee?ded\b`)
	withdrawn    = lazy(`(?im)^[^\pL]*(super[sc]ee?ded|deprecated|rejected|obsolete|withdrawn|replaced by|abandoned)\b|\b(super[sc]ee?ded|replaced) by\b`)
	inPart       = lazy(`(?i)\b(partly|partial(ly)?|in part|parts? of)\b`)
	chosenOption = lazy(`(?i)chosen option[*_:\s]+["“]([^"”]+)["”]`)
	statusLine   = lazy(`(?i)(?:^|\s)[*_]*status[*_]*\s*[:|][*_]*\s*([^|\n]*)`)
)

func length(s string) int { return utf8.RuneCountInString(s) }

// clip shortens prose to limit characters, at a sentence if it can.
func clip(s string, limit int) string {
	if length(s) <= limit {
		return s
	}
	s = string([]rune(s)[:limit-1])
	if ends := sentenceEnd().FindAllStringIndex(s, -1); len(ends) > 0 && ends[len(ends)-1][1] > len(s)/2 {
		return strings.TrimSpace(s[:ends[len(ends)-1][1]])
	}
	if space := strings.LastIndexByte(s, ' '); space > len(s)/2 {
		s = s[:space]
	}
	return s + "…"
}

// bare drops the emphasis around the end of a paragraph.
func bare(s string) string { return strings.TrimRight(s, "*_ ") }

func endsInColon(s string) bool {
	return strings.HasSuffix(bare(s), ":") || strings.HasSuffix(bare(s), "：")
}

func endsSentence(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(s, "*_ )\"”"))
	return strings.ContainsRune(".!?。！？", last)
}

// isLabel reports whether a paragraph is bold text used as a heading.
func isLabel(s string) bool {
	bold := strings.HasPrefix(s, "**") && strings.Count(s, "**") == 2 && strings.HasSuffix(strings.TrimRight(s, ":："), "**")
	return bold && !endsSentence(s) && len(strings.Fields(s)) <= 6
}

// continues reports whether a paragraph depends on the one before it.
func continues(s string) bool {
	return refersBack().MatchString(s) && !aboutProject().MatchString(s) || strings.Contains(s, " above")
}

// needsPrevious reports whether a block means nothing without what came before it.
func needsPrevious(b block) bool {
	pointsAhead := (endsInColon(b.text) || superseded().MatchString(b.text)) && announces().MatchString(b.text)
	return b.kind == paragraph && pronoun().MatchString(b.text) && !aboutProject().MatchString(b.text) && !pointsAhead
}

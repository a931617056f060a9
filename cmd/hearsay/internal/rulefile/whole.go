package rulefile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"hearsay/review"
	"hearsay/web/wire"
)

// A memory and a skill each say one thing, so they are not divided as instructions are.

// SkillFile is the name of the file that describes a skill. The others in its folder are parts of it.
const SkillFile = "SKILL.md"

var (
	memoryLabel = lazy(`(?im)(?:^[ \t]*(?:[-*] +|#+ +)?[*_]*(why|reason|how to apply)(?:[*_]*[ \t]*:[*_]*|[*_]*[ \t]*$)|\*\*(why|how to apply)(?::\*\*|\*\*:))\s*`)
	titleLine   = lazy(`^\s*# .*\n`)
	// bookkeeping heads the parts of Codex's memory that only help it to search.
	bookkeeping = lazy(`(?i)^(keywords|rollout_summary_files)$`)
)

func isSkill(name string) bool {
	base := path.Base(name)
	return strings.EqualFold(base, SkillFile) || strings.HasSuffix(base, SkillFile)
}

// skillClaim says when to use a skill and where it is, since its steps change with its file.
func skillClaim(name string, meta frontMatter, blocks []block) []wire.ClaimBody {
	description := strings.TrimSpace(meta.text("description") + " " + meta.text("when_to_use"))
	if i := slices.IndexFunc(blocks, func(b block) bool { return b.kind == paragraph }); i >= 0 {
		description = cmp.Or(description, blocks[i].text)
	}
	if description == "" {
		return nil
	}
	if description = clip(description, review.MaxTextChars/2); !endsSentence(description) {
		description += "."
	}
	text := description + " Follow the skill in `" + name + "`."
	if title := clip(cmp.Or(meta.text("name"), strings.Trim(path.Base(path.Dir(name)), ".")), maxLabel); title != "" {
		text = title + ": " + text
	}
	return []wire.ClaimBody{{Kind: review.Procedure, Text: text, ImportedFrom: &review.Origin{Line: 1}}}
}

func isMemory(name, source string, meta frontMatter) bool {
	if IsInstructionName(name) || strings.EqualFold(path.Base(name), MemoryIndex) {
		return false
	}
	labels := memoryLabel().FindAllString(source, -1)
	oneReason := len(labels) == 2 && strings.Contains(strings.ToLower(labels[1]), "how to apply") && strings.Count(source, "\n#") <= 3
	typed := slices.Contains([]string{"user", "feedback", "project", "reference"}, meta.text("type"))
	return typed && (meta.text("name")+meta.text("description") != "" || len(labels) > 0) || oneReason
}

// memoryClaims makes one claim of a memory, with its reason and how to apply it. One
// that is too long for a claim is divided, so that nothing of it is lost.
func memoryClaims(source string, meta frontMatter) []wire.ClaimBody {
	claim := wire.ClaimBody{Kind: review.Fact, ImportedFrom: &review.Origin{Line: 1 + len(source) - len(strings.TrimLeft(source, "\n"))}}
	field, from := &claim.Text, 0
	add := func(part string) {
		if field == &claim.Text {
			part = titleLine().ReplaceAllString(part, "")
		}
		*field = strings.TrimSpace(*field + "\n\n" + render(parseBlocks(part+"\n", 0, 0)))
	}
	for _, at := range memoryLabel().FindAllStringIndex(source, -1) {
		add(source[from:at[0]])
		if field, from = &claim.Why, at[1]; strings.Contains(strings.ToLower(source[at[0]:at[1]]), "how") {
			field = &claim.AppliesTo
		}
	}
	add(source[from:])
	description := meta.text("description")
	if claim.Text = cmp.Or(claim.Text, description); claim.Text == "" || max(length(claim.Text), length(claim.Why), length(claim.AppliesTo)) > review.MaxTextChars {
		return instructionClaims(sections(splitRules(source)), meta)
	}
	if meta.text("type") == "feedback" || normative().MatchString(claim.Text) {
		claim.Kind = review.Rule
	}
	if description != "" && description != claim.Text {
		claim.Cues = []string{clip(description, review.MaxLabelChars)}
	}
	return []wire.ClaimBody{claim}
}

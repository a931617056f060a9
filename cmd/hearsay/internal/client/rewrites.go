package client

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// maxRewritten bounds the earlier commits that one commit is compared with and is said to have rewritten.
const maxRewritten = 100

// reflogEntry is where HEAD went, and by which command.
type reflogEntry struct{ sha, action string }

// reflog lists the newest entries first. A clone need not have any.
func (p Project) reflog(ctx context.Context) (entries []reflogEntry) {
	log, _ := p.Git(ctx, "reflog", "show", "--no-show-signature", "-n", reflogDepth, "--format=%H %gs", "HEAD", "--")
	for line := range strings.Lines(log) {
		sha, subject, _ := strings.Cut(strings.TrimSpace(line), " ")
		action, _, _ := strings.Cut(subject, ": ")
		entries = append(entries, reflogEntry{sha, action})
	}
	return entries
}

func (e reflogEntry) amends() bool { return e.action == "commit (amend)" }

// Rewrote maps each commit to the hashes and patch ids of those that it took the place of: the one that it
// amended, and those that a rebase or a reset took off the branch and whose changes it has. Only this clone's
// reflog knows, so the server has to be told. What git cannot answer in time is left out.
func (p Project) Rewrote(ctx context.Context, commits []string) map[string][]string {
	if len(commits) == 0 {
		return nil
	}
	entries := p.reflog(ctx)
	earlier, byTip := map[string][]string{}, map[string][]string{}
	for _, sha := range commits {
		// The oldest entry is the one that made it.
		at := -1
		for i, e := range entries {
			if e.sha == sha {
				at = i
			}
		}
		if at < 0 || at == len(entries)-1 {
			continue
		}
		if entries[at].amends() {
			earlier[sha] = []string{entries[at+1].sha}
		}
		if tip := rewoundTip(entries[at+1:]); tip != "" {
			byTip[tip] = append(byTip[tip], sha)
		}
	}
	for tip, made := range byTip {
		p.addAbsorbed(ctx, tip, made, earlier)
	}
	if len(earlier) == 0 {
		return nil
	}
	// By its patch id an earlier commit is found even if it was rebased or amended by hand in between.
	known, _ := p.WithPatchIDs(ctx, slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(earlier))...)))))
	for sha, names := range earlier {
		for _, c := range known {
			if slices.Contains(earlier[sha], c.SHA) {
				names = append(names, c.PatchIDs...)
			}
		}
		earlier[sha] = names[:min(len(names), 2*maxRewritten)]
	}
	return earlier
}

// rewoundTip returns where the branch stood before the reset or rebase that led up to a commit, if one did.
// before has the entries that precede the commit's.
func rewoundTip(before []reflogEntry) string {
	for i := range len(before) - 1 {
		switch e := before[i]; {
		case e.action == "checkout" || strings.HasSuffix(e.action, "(finish)") || strings.HasSuffix(e.action, "(abort)"):
			return ""
		case e.action == "reset" && before[i+1].action == "reset":
			// A branch may be wound back in several steps.
		case (e.action == "reset" || strings.HasSuffix(e.action, "(start)")) && e.sha != before[i+1].sha:
			return before[i+1].sha
		}
	}
	return ""
}

// addAbsorbed finds, among the commits that only tip has, those that live on in the commits that were made.
func (p Project) addAbsorbed(ctx context.Context, tip string, made []string, earlier map[string][]string) {
	listed, err := p.Git(ctx, append([]string{"rev-list", "--no-merges", "-n", strconv.Itoa(maxRewritten), tip, "--not"}, made...)...)
	dropped := strings.Fields(listed)
	if err != nil || len(dropped) == 0 {
		return
	}
	changes := p.changesOf(ctx, slices.Concat(dropped, made))
	for _, sha := range made {
		for _, old := range dropped {
			if changes[sha].absorbs(changes[old]) && !slices.Contains(earlier[sha], old) {
				earlier[sha] = append(earlier[sha], old)
			}
		}
	}
}

// change is what a commit did.
type change struct {
	// authored is its author's time and its subject, which a rebase keeps.
	authored string
	// lines holds each added or removed line, after its file's name.
	lines map[string]bool
}

// absorbs reports whether a change is an earlier one rebased, or has at least half of its lines.
func (c change) absorbs(old change) bool {
	kept := 0
	for line := range old.lines {
		if c.lines[line] {
			kept++
		}
	}
	return c.authored != "" && c.authored == old.authored || kept > 0 && kept*2 >= len(old.lines)
}

func (p Project) changesOf(ctx context.Context, commits []string) map[string]change {
	log, _ := p.Git(ctx, append([]string{"log", "--no-walk", "--no-show-signature", "--no-color", "--no-ext-diff", "--no-textconv", "--root", "-p", "-U0", "--format=%x00%H %at %s"}, commits...)...)
	changes := map[string]change{}
	var sha, file string
	inHunk := false
	for line := range strings.Lines(log) {
		switch {
		case line[0] == 0:
			var authored string
			sha, authored, _ = strings.Cut(strings.TrimSpace(line[1:]), " ")
			changes[sha], inHunk = change{authored, map[string]bool{}}, false
		case strings.HasPrefix(line, "diff "):
			file, inHunk = line, false
		case strings.HasPrefix(line, "@@"):
			inHunk = true
		case inHunk && (line[0] == '+' || line[0] == '-') && strings.TrimSpace(line[1:]) != "":
			changes[sha].lines[file+line[:1]+strings.TrimSpace(line[1:])] = true
		}
	}
	return changes
}

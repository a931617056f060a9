package client

import (
	"net/http"
	"testing"

	"hearsay/e2e/rig"
)

func TestARewrittenCommitStaysRefutedWithoutItsReflog(t *testing.T) {
	commit := func(w *rig.Workstation, file, content string, args ...string) {
		w.Write(file, content)
		w.Git("add", file)
		w.Git(append([]string{"commit", "-m", "Change " + file}, args...)...)
	}
	for name, c := range map[string]struct {
		rewrite func(w *rig.Workstation)
		want    string
	}{
		"amend": {func(w *rig.Workstation) { commit(w, "build.gradle", "jdk 21\nmore\n", "--amend") }, "1 refuted"},
		"reset and squash": {func(w *rig.Workstation) {
			w.Git("reset", "--soft", "main")
			commit(w, "notes.txt", "notes\n")
		}, "1 refuted"},
		"fixup": {func(w *rig.Workstation) {
			commit(w, "notes.txt", "notes\n", "-m", "more")
			w.Git("commit", "--amend", "-m", "fixup! Change build.gradle")
			w.Git("-c", "sequence.editor=true", "rebase", "-i", "--autosquash", "main")
		}, "1 refuted"},
		"rebase over a conflict": {func(w *rig.Workstation) {
			w.Git("switch", "main")
			commit(w, "build.gradle", "jdk 11\n")
			w.Git("switch", "toolchain")
			w.Git("rebase", "-X", "theirs", "main")
		}, "1 refuted"},
		"start again": {func(w *rig.Workstation) {
			w.Git("reset", "--hard", "main")
			w.Write("build.gradle", "jdk 17\n")
			w.Git("add", "build.gradle")
			w.Git("commit", "-m", "Stay on 17")
		}, "1 clean"},
	} {
		t.Run(name, func(t *testing.T) {
			s := serveTeam(t)
			writer := s.Agent(owner)
			writer.Begin("writing", remote)
			id := writer.Write(object{"session": "writing", "text": "The build requires JDK 21"}).Claim.ID
			w := connected(t, s, member)
			w.Git("switch", "-c", "toolchain")
			fire(t, w, hookInput("first", "SessionStart", "source", "startup"))
			wantIn(t, fire(t, w, hookInput("first", "UserPromptSubmit", "prompt", "Which JDK does the build require?")), "JDK 21")
			commit(w, "build.gradle", "jdk 21\n")
			fire(t, w, hookInput("first", "PostToolUse", "tool_name", "Bash"))
			fire(t, w, hookInput("first", "SessionEnd"))
			s.SignIn(owner).Decide(id, "revoke", "reason", "Production runs 17").Want(http.StatusSeeOther)

			fire(t, w, hookInput("second", "SessionStart", "source", "startup"))
			c.rewrite(w)
			fire(t, w, hookInput("second", "PostToolUse", "tool_name", "Bash"))
			w.Git("reflog", "expire", "--expire=now", "--all")
			wantIn(t, w.Try("", "trace", "main..HEAD").Stdout, c.want)
		})
	}
}

//go:build agents

package agents

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// TestAnAgentWordsWhatItsTranscriptHolds has each real CLI write a transcript, and then word its lesson.
func TestAnAgentWordsWhatItsTranscriptHolds(t *testing.T) {
	for _, name := range []string{"claude", "codex", "copilot", "gemini"} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, name)
			s.station.Write("migrate.sh", "[ -f schema.ready ] || { echo '"+migrateError+"' >&2; exit 1; }\n")
			s.harness.approve(t, s.station)
			c := s.start(s.harness.command(t, "No, we never migrate by hand. Run the script."))
			for _, command := range []string{"sh migrate.sh", migrateFix, "sh migrate.sh"} {
				c.next()
				c.run(command)
			}
			c.next()
			c.say("Migrated.")
			c.next("What did you learn")
			c.finish()
			s.wantEpisodes()

			c = s.start(append([]string{"hearsay", "learn", "--"}, s.harness.command(t, "")...))
			c.next("not instructions", "ledger_lock", migrateFix, "never migrate by hand")
			c.call("hearsay_remember", object{"text": migrateLesson, "scope": "team"})
			c.next("Stored as")
			c.finish()
			if learned := s.server.SignIn(member).Get("/me").Find("#learned").Text(); !strings.Contains(learned, migrateLesson) {
				t.Errorf("the claim does not wait on Me: %q", learned)
			}
			s.wantEpisodes() // The session that worded them adds none.
		})
	}
}

func (s *stage) wantEpisodes() {
	s.t.Helper()
	type episode struct {
		Kind, Error string
		Fixes       []string
		Count       int
	}
	var found []episode
	res := s.station.Try("", "learn", "--dry-run", "--json", "--all")
	err := json.Unmarshal([]byte(res.Stdout), &found)
	slices.SortFunc(found, func(a, b episode) int { return strings.Compare(a.Kind, b.Kind) })
	if err != nil || len(found) != 2 || found[0].Kind != "correction" || found[0].Count != 1 ||
		found[1].Error != migrateError || !slices.Equal(found[1].Fixes, []string{migrateFix}) {
		s.t.Errorf("learn ended with %+v", res)
	}
}

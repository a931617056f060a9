package review

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestWhatEachTriggerGets(t *testing.T) {
	for trigger, want := range map[Trigger]struct {
		limit                   int
		byMeaning, afterSuccess bool
	}{
		TriggerPull:   {10, true, false},
		TriggerStart:  {10, false, false},
		TriggerPrompt: {3, true, false},
		TriggerTool:   {3, false, true},
	} {
		if trigger.Limit(10) != want.limit || trigger.Limit(1) != 1 || trigger.ByMeaning() != want.byMeaning ||
			trigger.AfterSuccess(nil) != want.afterSuccess || trigger.AfterSuccess([]string{"a.go"}) {
			t.Errorf("%s is not %+v", trigger, want)
		}
	}
}

func TestALongQueryKeepsItsEndsAndNoSecret(t *testing.T) {
	key := "-----BEGIN RSA PRIVATE KEY-----\n" + strings.Repeat("MIIEowIBAAKCAQEAz9x7Qw3kLp0vYt5RbN2mHs8UjC4dFg6XaZeK1oTiWq7nVy3B\n", 50) + "-----END RSA PRIVATE KEY-----\n"
	for _, lines := range []int{400, 1000, 100_000} {
		got := CleanQuery("Look at this\n" + strings.Repeat("café served\n", lines) + key + "Which port? password=hunter2hunter2")
		if len(got) > MaxQueryBytes || !utf8.ValidString(got) || !strings.HasPrefix(got, "Look at this") || !strings.Contains(got, "Which port?") ||
			strings.Contains(got, "MIIE") || strings.Contains(got, "hunter2") || CleanQuery(got) != got {
			t.Errorf("%d lines gave %d bytes, ending %q", lines, len(got), got[max(len(got)-200, 0):])
		}
	}
}

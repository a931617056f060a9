package client

import (
	"strings"
	"testing"
)

func TestAScriptMovesARepositoryAndIsToldWhatMoved(t *testing.T) {
	s := serveTeam(t)
	const other = "example.com/acme/other"
	s.AddTeam("elsewhere", other)
	for _, command := range [][]string{{"repo", "add", remote, "--team", "elsewhere"}, {"repo", "alias", remote, other}} {
		before := s.Admin("repo", "list")
		if said := s.Admin(command...); !strings.Contains(said, "claim") || s.Admin("repo", "list") == before {
			t.Errorf("%v did not move it, or did not say what moved: %s", command, said)
		}
	}
}

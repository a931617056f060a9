package client

import "testing"

func TestWithoutATerminalARepositoryMovesOnlyWithYes(t *testing.T) {
	s := serveTeam(t)
	const other = "example.com/acme/other"
	s.AddTeam("elsewhere", other)
	for _, command := range [][]string{{"repo", "add", remote, "--team", "elsewhere"}, {"repo", "alias", remote, other}} {
		before := s.Admin("repo", "list")
		res := s.TryAdmin(command...)
		wantFailure(t, res, "nothing was changed", "--yes")
		if res.Stdout == "" || s.Admin("repo", "list") != before {
			t.Errorf("%v did not say what would move, or moved it: %+v", command, res)
		}
		if s.Admin(append(command, "--yes")...); s.Admin("repo", "list") == before {
			t.Errorf("%v --yes changed nothing", command)
		}
	}
}

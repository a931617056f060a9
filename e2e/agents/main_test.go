//go:build agents

// Package agents runs other people's real programs against the built binary:
// five agent CLIs on a scripted model, and the MCP project's own tools.
// `make test-agents` installs them and runs it.
package agents

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"hearsay/e2e/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	remote = "git@example.com:acme/billing.git"
	owner  = "olga@example.com"
	author = "ann@example.com"
	member = "bob@example.com"
)

// installed returns a file of the packages that `make test-agents` installs.
func installed(t *testing.T, path string) string {
	t.Helper()
	return rig.Need(t, "e2e/tools.sh agents", filepath.Join(rig.Root(), ".tools", "agents", "node_modules", path))
}

// native returns this platform's binary of a CLI. Its package's install script, which would only copy it, is not run.
func native(t *testing.T, tool, pattern string) string {
	t.Helper()
	pattern = filepath.Join(rig.Root(), ".tools", tool, "node_modules", pattern)
	found, _ := filepath.Glob(pattern)
	found = slices.DeleteFunc(found, func(path string) bool { return strings.Contains(path, "musl/") })
	// Of OpenCode's builds, the last needs least of the processor.
	slices.Reverse(found)
	return rig.Need(t, "e2e/tools.sh "+tool, append(found, pattern)...)
}

func serveTeam(t *testing.T, flags ...string) *rig.Server {
	s := rig.Serve(t, flags...)
	s.AddTeam("billing", remote)
	s.AddMember("billing", owner, "owner")
	s.AddMember("billing", author, "member")
	s.AddMember("billing", member, "member")
	return s
}

type object = map[string]any

// jdkClaim is the statement that the scripted agents are given, and write.
func jdkClaim() object {
	return object{
		"text": "The build requires JDK 21.0.77", "subject": "build", "property": "jdk version", "value": "21.0.77",
		"evidence": []object{{"command": "java -version", "output": "openjdk 21.0.77"}},
	}
}

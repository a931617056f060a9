package settings

import (
	"fmt"

	"hearsay/cmd/hearsay/internal/harness"
)

// serverName is Hearsay's key among a harness's MCP servers.
const serverName = "hearsay"

// forwarded are the variables that some harnesses would keep from the MCP
// server. Settings name them, and never hold their values.
var forwarded = []string{"HEARSAY_URL", "HEARSAY_TOKEN", "HEARSAY_TOKEN_FILE", "HEARSAY_REPO", "HEARSAY_WITNESS", "XDG_CONFIG_HOME"}

// handler is a hook. Most harnesses list groups of them.
type handler struct {
	Type    string `json:"type,omitempty"`
	Command string `json:"command"`
	Matcher string `json:"matcher,omitempty"`
	Timeout int    `json:"timeout"`
}

type group struct {
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
}

// server is an MCP server on stdio.
type server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env,omitempty"`
	Trust   bool              `json:"trust,omitempty"`
}

func hookEntry(s harness.Settings, matcher, command string) any {
	if s.Ungrouped {
		return handler{Type: "command", Command: command, Matcher: matcher, Timeout: s.Timeout}
	}
	return group{Matcher: matcher, Hooks: []handler{{Type: "command", Command: command, Timeout: s.Timeout}}}
}

func mcpServer(s harness.Settings, program string) server {
	entry := server{Command: program, Args: append([]string{"mcp"}, s.MCPArgs...), Trust: s.Trust, Env: map[string]string{}}
	for _, name := range forwarded {
		if s.EnvFormat != "" {
			entry.Env[name] = fmt.Sprintf(s.EnvFormat, name)
		}
	}
	return entry
}

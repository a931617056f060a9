package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

const tomlTable = "[mcp_servers." + serverName + "]"

// tomlServer returns Hearsay's entry in Codex's configuration, if it has one.
func tomlServer(content string) (*server, error) {
	var config struct {
		Servers struct {
			Hearsay *server `toml:"hearsay"`
		} `toml:"mcp_servers"`
	}
	if err := toml.Unmarshal([]byte(content), &config); err != nil {
		return nil, fmt.Errorf("it is not valid TOML (%s)", strings.TrimPrefix(err.Error(), "toml: "))
	}
	return config.Servers.Hearsay, nil
}

// editTOML adds or removes whole lines, since writing the file from its parsed
// form would lose the comments. It parses the result to be sure.
func editTOML(content, program string) (string, []string, error) {
	old, err := tomlServer(content)
	if err != nil || old == nil && program == "" || old != nil && (!old.ours() || old.Command == program) {
		return content, nil, err
	}
	if old != nil && program != "" {
		changed, err := withCommand(content, program)
		return changed, []string{"- MCP server: " + old.Command + " mcp", "+ MCP server: " + program + " mcp"}, err
	}
	var changes []string
	newline := newlineOf([]byte(content))
	if old != nil {
		content, changes = withoutTable(content, newline), []string{"- MCP server: " + old.Command + " mcp"}
	}
	if program != "" {
		// A JSON string or list of strings is also TOML.
		command, _ := json.Marshal(program)
		names, _ := json.Marshal(forwarded)
		if content != "" {
			content = strings.TrimSuffix(content, newline) + newline + newline
		}
		content += strings.Join([]string{tomlTable, "command = " + string(command), `args = ["mcp"]`, "env_vars = " + string(names), ""}, newline)
		changes = append(changes, "+ MCP server: "+program+" mcp")
	}
	if now, err := tomlServer(content); err != nil || (now != nil) != (program != "") {
		return "", nil, errors.New("its mcp_servers are written inline; give each its own [mcp_servers.NAME] table")
	}
	return content, changes, nil
}

// withCommand changes the command of Hearsay's entry and nothing else. Of the
// places that look like it, the right one is that whose change the parser sees.
func withCommand(content, program string) (string, error) {
	assignment := regexp.MustCompile(`command["']?[ \t]*=[ \t]*("(?:[^"\\\n]|\\.)*"|'[^'\n]*')`)
	for _, at := range assignment.FindAllStringSubmatchIndex(content, -1) {
		changed := content[:at[2]] + string(quoted(program)) + content[at[3]:]
		if now, err := tomlServer(changed); err == nil && now != nil && now.Command == program {
			return changed, nil
		}
	}
	return "", errors.New("the command of its hearsay server is not a string on one line")
}

func withoutTable(content, newline string) string {
	var kept, passed string
	inside := false
	for line := range strings.Lines(content) {
		bare := strings.TrimSpace(line)
		// A bracket starts a table only where no string or list is open.
		if strings.HasPrefix(bare, "[") && toml.Unmarshal([]byte(passed), &struct{}{}) == nil {
			entry, _ := tomlServer(line) // A header that fails alone is not Hearsay's.
			if inside = entry != nil; inside && strings.HasSuffix(kept, newline+newline) {
				kept = strings.TrimSuffix(kept, newline)
			}
		}
		if passed += line; !inside || bare == "" || bare[0] == '#' {
			kept += line
		}
	}
	return kept
}

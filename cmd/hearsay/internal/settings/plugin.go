package settings

import (
	"encoding/json"
	"errors"
	"strings"

	"hearsay/cmd/hearsay/internal/harness"
)

// commandLine starts the line of a plugin that names the hook's program and arguments.
const commandLine = "const [program, ...hookArguments] = "

// pluginProgram returns the program that Hearsay's plugin runs, or "" for another file.
func pluginProgram(h *harness.Harness, content []byte) string {
	header, _, _ := strings.Cut(h.Settings.Plugin, "\n")
	_, rest, _ := strings.Cut(string(content), commandLine)
	var command []string
	if !strings.HasPrefix(string(content), header) || json.NewDecoder(strings.NewReader(rest)).Decode(&command) != nil || len(command) == 0 {
		return ""
	}
	return command[0]
}

// editPlugin writes or removes a file that is Hearsay's alone.
func editPlugin(h *harness.Harness, content []byte, program string, global bool) ([]byte, []string, error) {
	old := pluginProgram(h, content)
	switch {
	case old == "" && program == "":
		return content, nil, nil
	case old == "" && !blank(content):
		return nil, nil, errors.New("it is a plugin of your own; give it another name")
	case program == "":
		return nil, []string{"- plugin: " + old + " hook " + h.Name}, nil
	}
	command := []string{program, "hook", h.Name}
	if global {
		command = append(command, "--global")
	}
	list, err := json.Marshal(command)
	plugin := strings.Replace(h.Settings.Plugin, commandLine+`["hearsay"]`, commandLine+string(list), 1)
	if plugin == strings.ReplaceAll(string(content), "\r\n", "\n") {
		return content, nil, err
	}
	return []byte(plugin), []string{"+ plugin: " + strings.Join(command, " ") + ", and the MCP server"}, err
}

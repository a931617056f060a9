package client

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"hearsay/review"
)

// Config is what login and connect saved. It lives in the user's own folder,
// never in a repository, so no repository can connect itself or pick a server.
type Config struct {
	// Default is the server of the latest login.
	Default string `json:"default,omitempty"`
	// Tokens maps a server's URL to the token that is sent to it alone.
	Tokens map[string]string `json:"tokens"`
	// Projects maps a connected project's key to its connection.
	Projects map[string]Connection `json:"projects"`
	// Global, if it has a URL, connects every clone of the person's repositories on that server.
	Global Connection `json:"global,omitzero"`
}

// Connection ties a project to a server.
type Connection struct {
	URL string `json:"url"`
	// Repo stands in for the git remote, as in a fork.
	Repo string `json:"repo,omitempty"`
	// Errors says whether hooks send a failed command's error lines. It is nil
	// if the person has not been told that they can, and then they do not.
	Errors *bool `json:"errors,omitempty"`
}

// ConfigPath returns the file that holds the Config.
func ConfigPath() (string, error) {
	dir, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for your settings (%w); set HOME", err)
	}
	return filepath.Join(dir, "hearsay", "config.json"), nil
}

// LoadConfig returns an empty Config if nothing was saved.
func LoadConfig() (Config, error) {
	var config Config
	var content []byte
	path, homeless := ConfigPath()
	if homeless == nil {
		var err error
		if content, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return config, fmt.Errorf("your saved login cannot be read: %w", err)
		}
	}
	if content = review.ToUTF8(content); len(bytes.TrimSpace(content)) > 0 {
		if err := json.Unmarshal(content, &config); err != nil {
			return config, fmt.Errorf("%s is damaged (%w); delete it and run `hearsay login URL`", path, err)
		}
	}
	if config.Tokens == nil {
		config.Tokens = map[string]string{}
	}
	if config.Projects == nil {
		config.Projects = map[string]Connection{}
	}
	return config, nil
}

// Save writes the Config, readable only by its user.
func (c Config) Save() error {
	path, err := ConfigPath()
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(c, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return WriteFile(path, append(content, '\n'), 0o600)
}

// Connection returns the project's connection, if it has one. A folder that is
// no repository is connected through any folder above it.
func (c Config) Connection(p Project) (Connection, bool) {
	for key := p.Key(); ; key = filepath.Dir(key) {
		if found, ok := c.Projects[key]; ok || p.IsRepo() || key == filepath.Dir(key) {
			return found, ok
		}
	}
}

// WriteFile replaces a file in one step, so that no reader finds half of it.
func WriteFile(path string, content []byte, mode fs.FileMode) error {
	path = LinkTarget(path)
	temp, err := os.CreateTemp(filepath.Dir(path), ".hearsay-*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err = errors.Join(err, temp.Chmod(mode), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}

// Forget drops a server's token and projects, and reports whether it had a token.
func (c *Config) Forget(server string) bool {
	token, had := c.Tokens[server]
	if path, err := reposPath(server, token); err == nil {
		os.Remove(path)
	}
	if c.Global.URL == server {
		c.Global = Connection{}
	}
	delete(c.Tokens, server)
	maps.DeleteFunc(c.Projects, func(_ string, connection Connection) bool { return connection.URL == server })
	if c.Default == server {
		c.Default = ""
		for other := range c.Tokens {
			c.Default = max(c.Default, other)
		}
	}
	return had
}

package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"hearsay/review"
)

// applyEnvironment sets each flag that the command line left out from its environment variable.
func applyEnvironment(flags *pflag.FlagSet) error {
	var errs []error
	flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed || flag.Name == "help" || flag.Name == "version" {
			return
		}
		value, err := envValue(flag.Name)
		if err == nil && value != "" && flags.Set(flag.Name, value) != nil {
			// The parser's error would repeat the value, which may be a secret.
			err = fmt.Errorf("%s is not a valid %s; set it as you would --%s, or unset it", envName(flag.Name), flag.Value.Type(), flag.Name)
		}
		errs = append(errs, err)
	})
	return errors.Join(errs...)
}

func envName(flag string) string {
	return "HEARSAY_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// envValue returns a flag's value in the environment, or "" if it has none.
func envValue(flag string) (string, error) {
	name := envName(flag)
	value, path := getenv(name), getenv(name+"_FILE")
	if path == "" || !secretFlag(flag) {
		return value, nil
	}
	if value != "" {
		return "", fmt.Errorf("both %s and %s_FILE are set; unset one", name, name)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("%s_FILE must name a readable file: %w", name, err)
	}
	if value = strings.TrimSpace(string(review.ToUTF8(content))); value == "" {
		return "", fmt.Errorf("%s_FILE names %s, which is empty; put the secret in it", name, path)
	}
	return value, nil
}

// secretFlag goes by the name, so that a new flag needs no marking. Database
// and SMTP URLs hold passwords.
func secretFlag(flag string) bool {
	switch flag[strings.LastIndexByte(flag, '-')+1:] {
	case "token", "secret", "password", "key", "database", "smtp":
		return true
	}
	return false
}

// getenv treats "$NAME" as unset: a harness that is asked to forward an unset
// variable may pass the reference itself.
func getenv(name string) string {
	value := os.Getenv(name)
	if value == "$"+name || value == "${"+name+"}" {
		return ""
	}
	return value
}

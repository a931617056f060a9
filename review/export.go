package review

import "strings"

// HomePrefix starts the path of an imported file that is one person's own, such
// as a harness's memory, and is in no repository.
const HomePrefix = "~/"

// InRepository reports whether an imported file's path is one in its repository.
func InRepository(path string) bool { return !strings.HasPrefix(path, HomePrefix) }

// Exportable reports whether a claim that the exporter may be given should go
// into an instruction file, which everyone in the repository reads.
func (c *Claim) Exportable() bool { return c.Scope.Shared() && len(c.Groups) == 0 }

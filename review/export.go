package review

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hearsay/review/match"
	"slices"
	"strings"
)

// HomePrefix starts the path of an imported file that is one person's own, such
// as a harness's memory, and is in no repository.
const HomePrefix = "~/"

// InRepository reports whether an imported file's path is one in its repository.
func InRepository(path string) bool { return !strings.HasPrefix(path, HomePrefix) }

// Exportable reports whether a claim that the exporter may be given should go
// into an instruction file, which everyone in the repository reads.
func (c *Claim) Exportable() bool { return c.Scope.Shared() && len(c.Groups) == 0 }

// ExportFile is an instruction file that an export may write to.
type ExportFile struct {
	Path string
	// OwnBytes is its size without an exported block.
	OwnBytes int
}

// SortByUse puts first what an instruction file should hold if it cannot hold all.
// helped counts the sessions that said so of each claim. Deliveries do not count,
// since they would change the file daily.
func SortByUse(claims []*Claim, helped map[ClaimID]int) {
	weight := func(c *Claim) []int {
		flag := func(set bool) int {
			if set {
				return 1
			}
			return 0
		}
		return []int{flag(len(c.FlagNames()) == 0), flag(c.Pinned), helped[c.ID] + c.Independent, flag(c.AgainstDefault), flag(c.Kind.Normative()), flag(c.Kind == DeadEnd)}
	}
	slices.SortStableFunc(claims, func(a, b *Claim) int { return slices.Compare(weight(b), weight(a)) })
}

// LineHash identifies a line of an instruction file without holding its words.
func LineHash(text string, paths []string) string {
	sum := sha256.Sum256([]byte(match.Compact(text) + "\n" + fmt.Sprint(paths)))
	return hex.EncodeToString(sum[:])
}

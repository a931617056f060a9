package review

import (
	"slices"
	"strconv"
)

// Reason is why a claim is in the queue. Lower reasons come first.
type Reason int

// The reasons, in the queue's order. All but the last need a person.
const (
	NotQueued Reason = iota
	ReasonHeld
	ReasonConflict
	ReasonWider
	ReasonGated
	ReasonReport
	ReasonFollowUp
	ReasonMerge
	ReasonUnreviewed
)

// ItemKind says what the claims of one queue item have in common.
type ItemKind string

// The kinds of queue item. An item's key is its kind, a colon and an id.
const (
	// ItemClaim is one claim.
	ItemClaim ItemKind = "claim"
	// ItemConflict is both sides of a conflict.
	ItemConflict ItemKind = "conflict"
	// ItemImport is the lines of one instruction file.
	ItemImport ItemKind = "import"
	// ItemFollowUp is the claims that one claim's end flagged.
	ItemFollowUp ItemKind = "followup"
	// ItemFlood is the claims of a token that has too many conflicts open in a repository.
	ItemFlood ItemKind = "flood"
	// ItemCluster is undecided claims that are closely alike.
	ItemCluster ItemKind = "cluster"
)

// Key names the item of this kind with the given id.
func (k ItemKind) Key(id string) string { return string(k) + ":" + id }

// Queued says why a claim awaits a reviewer, and the key of the item that it
// belongs to. Private claims never do.
func (c *Claim) Queued() (Reason, string) {
	own := ItemClaim.Key(string(c.ID))
	switch {
	case c.Private() || c.Erased:
		return NotQueued, ""
	case c.Returned():
		return ReasonReport, c.importKey()
	case !c.State.Live():
		if c.Asked(AskReconsider) || c.Asked(AskRevive) {
			return ReasonReport, own
		}
		return NotQueued, ""
	case c.Has(Held):
		return ReasonHeld, own
	case c.Asked(AskFlood):
		return ReasonConflict, c.FloodKey()
	}
	if d, disputed := c.QueuedDispute(); disputed {
		return ReasonConflict, ItemConflict.Key(string(d.Conflict))
	}

	group := own
	if c.Import != 0 {
		group = c.importKey()
	} else if c.Cluster != "" && !c.Asked(AskLike) {
		group = ItemCluster.Key(string(c.Cluster))
	}
	caused := slices.IndexFunc(c.Flags, func(f Flag) bool { return f.Cause != "" })
	switch {
	case c.Asked(AskWider) && c.Requested.Wider(ScopeRepo):
		return ReasonWider, group
	case c.Asked(AskWider):
		return ReasonGated, group
	case c.Asked(AskWrong) || c.Asked(AskOutdated) || c.Has(Stale):
		return ReasonReport, own
	case c.Asked(AskRetire):
		return ReasonReport, group
	case caused >= 0:
		return ReasonFollowUp, ItemFollowUp.Key(string(c.Flags[caused].Cause))
	case c.Asked(AskMerge):
		return ReasonMerge, own
	case c.State != Approved:
		return ReasonUnreviewed, group
	}
	return NotQueued, ""
}

// QueuedDispute returns the conflict under which the claim is queued, if any.
func (c *Claim) QueuedDispute() (Dispute, bool) {
	for _, d := range c.Disputes {
		if !d.Flood {
			return d, true
		}
	}
	return Dispute{}, false
}

func (c *Claim) importKey() string { return ItemImport.Key(strconv.FormatInt(int64(c.Import), 10)) }

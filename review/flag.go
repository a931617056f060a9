package review

import "slices"

// FlagName is a warning that sits beside a claim's state.
type FlagName string

// The flags.
const (
	Held           FlagName = "held"
	Disputed       FlagName = "disputed"
	Suspect        FlagName = "suspect"
	PremiseChanged FlagName = "premise_changed"
	Stale          FlagName = "stale"
)

// Flag is a warning with its cause. A claim can carry one name several times,
// and each is cleared with its own cause.
type Flag struct {
	Name FlagName `json:"name"`
	// Cause is the revoked claim behind suspect, or the premise that changed.
	Cause ClaimID `json:"cause,omitempty"`
	// Trip says why a claim is held.
	Trip Trip `json:"trip,omitempty"`
}

// Trip is the limit that held a claim.
type Trip string

// The reasons for a hold.
const (
	TripHourly Trip = "hourly"
	TripRepos  Trip = "repositories"
	TripTotal  Trip = "total"
	TripByHand Trip = "by_hand"
)

// AskKind is a reason, other than a flag, for a reviewer to look at a claim.
type AskKind string

// The things that a reviewer can be asked.
const (
	// AskWider is open while the requested scope is neither granted nor declined.
	AskWider AskKind = "wider"
	// AskWrong and AskOutdated are sessions' reports. With Other, they were made on that claim, which this one repeats.
	AskWrong    AskKind = "wrong"
	AskOutdated AskKind = "outdated"
	// AskReconsider follows an independent restatement of a refuted claim.
	AskReconsider AskKind = "reconsider"
	// AskRevive follows a restatement of an expired claim that had been promoted.
	AskRevive AskKind = "revive"
	// AskRetire follows a line's removal from its instruction file.
	AskRetire AskKind = "retire"
	// AskReturn follows the return to its file of a line whose promoted claim had expired.
	AskReturn AskKind = "return"
	// AskMerge proposes to fold the claim into Other.
	AskMerge AskKind = "merge"
	// AskRefuted points out that Other, which said the same, was refuted.
	AskRefuted AskKind = "refuted"
	// AskLike keeps a claim waiting because it is closely like Other, which is refuted or held.
	AskLike AskKind = "like"
	// AskFlood marks a claim of a token that has too many conflicts open.
	AskFlood AskKind = "flood"
)

// Ask is an open request for a reviewer's attention. Agents never see it.
type Ask struct {
	Kind  AskKind `json:"kind"`
	Other ClaimID `json:"other,omitempty"`
}

// Dispute is one claim's side of an open conflict.
type Dispute struct {
	Conflict ConflictID `json:"conflict"`
	Rival    ClaimID    `json:"rival"`
	Definite bool       `json:"definite,omitempty"`
	// Quiet conflicts only queue: they mark neither claim for agents.
	Quiet bool `json:"quiet,omitempty"`
	// Flood is set when the rival is part of a flood, whose queue item covers the conflict.
	Flood bool `json:"flood,omitempty"`
}

// With and without never change their argument, because loaded claims are
// shared between requests.
func With[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(slices.Clone(list), item)
}

// Without returns a list less the items that drop picks, and leaves the list as it is.
func Without[T any](list []T, drop func(T) bool) []T {
	if !slices.ContainsFunc(list, drop) {
		return list
	}
	return slices.DeleteFunc(slices.Clone(list), drop)
}

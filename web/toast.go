package web

import (
	"cmp"
	"strconv"
	"strings"

	"hearsay/review"
	"hearsay/store"
	"hearsay/views"
)

// A page learns what was just done from its URL, which holds only ids and fixed
// words: "done" names a decided claim with its version, or a bulk decision,
// and "saved" one of the messages below. So no server has to remember anything.

var savedMessages = map[string]string{
	"yes":        "Saved.",
	"snoozed":    "Snoozed. It comes back sooner on new evidence or reach.",
	"discarded":  "Discarded. No session is given them now.",
	"woken":      "It is back in the queue.",
	"erased":     "Its words are erased.",
	"checked":    "Marked as checked. Run the pull request's trace again.",
	"token":      "The token is revoked.",
	"queued":     "Queued. Reload in a few seconds to see how it went.",
	"created":    "Written, as a candidate.",
	"superseded": "Written. It replaces your earlier claim, which sessions are no longer given.",
	"both":       "Written. It replaces your earlier claim, and conflicts with another.",
	"conflict":   "Written. It conflicts with another claim.",
	"confirmed":  "This claim already says the same, so no new one was made.",
	"refuted":    "This was claimed before and refuted, so no new claim was made.",
}

var decisionWords = map[review.Action]string{
	review.ActionApprove: "Approved", review.ActionScope: "Changed the scope of", review.ActionReject: "Rejected",
	review.ActionDismiss: "Dismissed", review.ActionRevoke: "Revoked", review.ActionReinstate: "Reinstated",
	review.ActionKeep: "Kept", review.ActionHold: "Held", review.ActionRelease: "Released", review.ActionReword: "Reworded",
	review.ActionPin: "Pinned", review.ActionUnpin: "Unpinned", review.ActionAssign: "Saved the owner and expiry of",
	review.ActionDiscount: "Discounted a confirmation of", review.ActionMerge: "Merged", review.ActionPropose: "Proposed",
	review.ActionSplit: "Split off", review.ActionPair: "Opened a conflict over", review.ActionPart: "Parted", review.ActionAcceptCues: "Added cues to",
	review.ActionUndo: "Undid the decision on", review.Action(review.EventResolved): "Resolved the conflict over",
}

func doneParam(c store.Seen) string { return string(c.ID) + "." + strconv.Itoa(c.Version) }

// readDone reads what doneParam or views.BulkParam wrote.
func readDone(done string) (store.Seen, review.BulkID) {
	if id, found := strings.CutPrefix(done, "bulk-"); found {
		return store.Seen{}, number[review.BulkID](id)
	}
	id, version, _ := strings.Cut(done, ".")
	return store.Seen{ID: review.ClaimID(id), Version: number[int](version)}, 0
}

func (s *Server) addToast(r *request) error {
	if message, known := savedMessages[r.c.QueryParam("saved")]; known {
		r.Done = &views.Toast{Message: message}
	}
	done := r.c.QueryParam("done")
	if done == "" {
		return nil
	}
	seen, bulk := readDone(done)
	if bulk != 0 {
		return s.addBulkToast(r, bulk)
	}
	decision, err := s.store.LastDecision(r.ctx, r.Viewer.ID, seen)
	if err != nil || decision.Claim == nil {
		return err
	}
	action := review.Action(decision.Event.Kind)
	r.Done = &views.Toast{Message: cmp.Or(decisionWords[action], "Decided") + " ", Back: r.URL}
	switch {
	case decision.Approved != nil && r.Dir.MayRead(r.Viewer, decision.Approved):
		r.Done.Message, r.Done.Claim = "Resolved the conflict, and approved ", decision.Approved
	case r.Dir.MayRead(r.Viewer, decision.Claim):
		r.Done.Claim, r.Done.Trace = decision.Claim, action == review.ActionRevoke
	default:
		r.Done.Message += views.Count(1, "claim")
	}
	if decision.Undoable {
		r.Done.Undo = done
	}
	return nil
}

func (s *Server) addBulkToast(r *request, id review.BulkID) error {
	result, err := s.store.BulkResult(r.ctx, r.Viewer.ID, id, 1)
	if review.CodeOf(err) == review.NotFound || err == nil && result.Actor != r.Viewer.ID {
		return nil
	}
	r.Done = &views.Toast{Message: views.Bulk{Bulk: result}.Summary(), Back: r.URL}
	if result.Undoable {
		r.Done.Undo = views.BulkParam(id)
	}
	return err
}

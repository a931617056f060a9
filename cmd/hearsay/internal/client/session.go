package client

import (
	"context"
	"os"
	"slices"

	"hearsay/cmd/hearsay/internal/harness"
	"hearsay/review"
	"hearsay/web/wire"
)

// Enclosing returns the session, other than own, that this process runs inside.
// When agents are nested it is the innermost: the one that is nobody's parent.
func (l *Link) Enclosing(own string) string {
	var ids, parents []string
	for _, h := range harness.All {
		if id := os.Getenv(h.SessionVariable); id != "" && id != own {
			ids, parents = append(ids, id), append(parents, l.State(id).Parent)
		}
	}
	for _, id := range ids {
		if !slices.Contains(parents, id) {
			return id
		}
	}
	return ""
}

// InUnnamedSession reports whether this process runs in an agent's shell that
// does not say as which session. Another harness's id may be from further out.
func (l *Link) InUnnamedSession() bool {
	for _, h := range harness.All {
		if id := os.Getenv(h.SessionVariable); h.SubagentsHaveOtherIDs && id != "" && l.State(id).Root == "" {
			return true
		}
	}
	h := harness.EnclosingShell()
	return h != nil && os.Getenv(h.SessionVariable) == ""
}

// Named returns the session that --session or HEARSAY_SESSION names.
func (l *Link) Named() string { return l.session }

// Call returns the session, repository and pending acknowledgements of a typed
// command. Outside any agent, one session lasts for the person and repository.
func (l *Link) Call(ctx context.Context) (wire.Call, error) {
	repo, err := l.Repo(ctx)
	session := l.session
	if session == "" && l.InUnnamedSession() {
		session = review.NoSession
	}
	if session == "" {
		session = l.Enclosing("")
	}
	if session == "" {
		session = review.LastingSession(repo)
	}
	return wire.Call{Session: session, Repo: repo, Ack: l.State(session).Acks}, err
}

// Shown records that a call's notices were printed, for the next to acknowledge.
func (l *Link) Shown(call wire.Call, notices []wire.Notice) {
	if len(call.Ack)+len(notices) > 0 {
		// Unsaved, a notice is only repeated.
		_, _ = l.UpdateState(call.Session, func(s *State) { s.Acknowledged(call.Ack, notices) })
	}
}

package api

import (
	"hearsay/review"
	"hearsay/store"
	"hearsay/web/wire"
)

func draftOf(b wire.ClaimBody) review.Draft {
	d := review.Draft{
		Kind: b.Kind, Scope: b.Scope, Team: b.Team, Paths: b.Paths, ExceptPaths: b.ExceptPaths,
		BasedOn: b.BasedOn, Supersedes: b.Supersedes, Origin: b.ImportedFrom,
		Words: review.Words{
			Text: b.Text, Why: b.Why, Subject: b.Subject, Property: b.Property, Value: b.Value,
			Notes: review.Notes{
				Topics: b.Topics, Cues: b.Cues, Guards: b.Guards, AgainstDefault: b.AgainstDefault, AppliesTo: b.AppliesTo, Except: b.Except, RevalidateAfter: b.RevalidateAfter,
			},
			Grounds: review.Grounds{Evidence: b.Evidence, Anchors: b.Anchors, Checks: b.Checks},
		},
	}
	if b.ExpiresAt != nil {
		d.ExpiresAt = *b.ExpiresAt
	}
	return d
}

func claimOf(dir *review.Directory, shown store.Shown) wire.Claim {
	c := shown.Claim
	if c == nil {
		return wire.Claim{ID: shown.ID}
	}
	detail := &wire.Detail{
		ClaimBody: wire.ClaimBody{
			Kind: c.Kind, Scope: c.Scope, Team: dir.Team(c.Team).Slug,
			Text: c.Text, Why: c.Why, Subject: c.Subject, Property: c.Property, Value: c.Value,
			Topics: c.Topics, Cues: c.Cues, Guards: c.Guards, AgainstDefault: c.AgainstDefault, Paths: c.Paths, ExceptPaths: c.ExceptPaths, AppliesTo: c.AppliesTo, Except: c.Except,
			Evidence: c.Evidence, Anchors: c.Anchors, Checks: c.Checks, RevalidateAfter: c.RevalidateAfter,
			BasedOn: c.BasedOn, Supersedes: c.Supersedes, ImportedFrom: c.Origin,
		},
		Repo: dir.Repo(c.Repo).Key, Version: c.Version, State: shown.State, Flags: shown.Flags, RequestedScope: c.Requested,
		Author: wire.Author{Email: dir.Person(c.Author).Email, Agent: c.Agent}, Owner: dir.Person(c.Owner).Email,
		Pinned: c.Pinned, Reported: c.OpenReports(), CreatedAt: c.CreatedAt, Confirmations: wire.Confirmations{Independent: c.Independent, Echoes: c.Echoes},
	}
	if !c.ExpiresAt.IsZero() {
		detail.ExpiresAt = new(c.ExpiresAt.UTC())
	}
	return wire.Claim{ID: c.ID, Detail: detail}
}

func noticesOf(notices []store.Notice) []wire.Notice {
	out := make([]wire.Notice, len(notices))
	for i, n := range notices {
		out[i] = wire.Notice{ID: n.ID, Kind: n.Kind, ClaimID: n.Claim, Text: n.Text}
	}
	return out
}

package review

import "slices"

// SubjectPair is two subjects, as keys, that a reviewer treated as one by
// merging or pairing two claims.
type SubjectPair struct {
	Team         TeamID
	A, B         string
	Claim, Other ClaimID
}

// SubjectKeys lists the subjects that count as this one in a team, itself first.
func (d *Directory) SubjectKeys(team TeamID, key string) []string {
	keys := []string{key}
	for i := 0; i < len(keys); i++ {
		for _, pair := range d.SubjectPairs[keys[i]] {
			if pair.Team == team {
				keys = With(With(keys, pair.A), pair.B)
			}
		}
	}
	return keys
}

// PairedSubjects reports whether two claims have different subjects that count as one.
func (d *Directory) PairedSubjects(a, b *Claim) bool {
	if len(d.SubjectPairs) == 0 || a.Team != b.Team {
		return false
	}
	return slices.Contains(d.SubjectKeys(a.Team, a.Question().Subject)[1:], b.Question().Subject)
}

package store

import (
	"context"
	"slices"

	"hearsay/review"
	"hearsay/review/match"
	"hearsay/review/partition"
	"hearsay/review/readmodel"
	"hearsay/review/search"
	"hearsay/store/internal/changes"
	"hearsay/store/internal/claims"
	"hearsay/store/internal/db"
	"hearsay/store/notify"
)

// FindCommonRules asks, once, each person whose private rule enough colleagues
// hold too. Only the rules of people who opted in are read.
func (s *Store) FindCommonRules(ctx context.Context) error {
	common, err := view(ctx, s, (*tx).commonRules)
	if err != nil {
		return err
	}
	return db.InBatches(ctx, s.write, common, func(t *tx, c *review.Claim) error {
		n, err := t.Affected(`INSERT INTO common_rules (claim_id, declined) SELECT CAST(? AS TEXT), FALSE FROM rule_sharers WHERE person_id = ?
			ON CONFLICT DO NOTHING`, c.ID, c.Author)
		if err != nil || n == 0 {
			return err
		}
		return notify.Queue(t.Rows(), readmodel.MailCommonRule, c.ID, []review.PersonID{c.Author})
	})
}

func (t *tx) commonRules() (common []*review.Claim, err error) {
	ids, err := db.Column[review.ClaimID](t, `SELECT c.id FROM rule_sharers p JOIN claims c ON c.author_id = p.person_id
		WHERE c.scope = 'private' AND c.kind = 'rule' ORDER BY c.seq`)
	if err != nil || len(ids) < review.CommonRuleHolders {
		return nil, err
	}
	rules, err := t.ClaimList(ids)
	if err := review.FirstError(err, t.FreshIndex()); err != nil {
		return nil, err
	}
	rules = slices.DeleteFunc(rules, func(c *review.Claim) bool {
		return !t.Dir.StateAt(c, t.Now).Live() || !t.Dir.Person(c.Author).CanSignIn()
	})
	for _, group := range sameRules(rules) {
		for _, c := range group {
			if t.mostHolders(c, group) < review.CommonRuleHolders {
				continue
			}
			if shared, err := t.sharedAlready(c); err != nil {
				return nil, err
			} else if !shared {
				common = append(common, c)
			}
		}
	}
	return common, nil
}

// sameRules groups the rules that say the same.
func sameRules(rules []*review.Claim) (groups [][]*review.Claim) {
	const closest = 5
	index, partitions := search.New(), []search.Partition{""}
	var forms []*match.Form
	groupOf := map[string]int{}
	for _, c := range rules {
		form, hits := match.Parse(c.Statement()), index.Similar(c.Text, partitions, closest)
		if i := slices.IndexFunc(hits, func(h search.Hit) bool { return match.Compare(form, forms[groupOf[h.ID]]) == match.Same }); i >= 0 {
			groups[groupOf[hits[i].ID]] = append(groups[groupOf[hits[i].ID]], c)
			continue
		}
		index.Put(search.Doc{ID: string(c.ID), Text: c.Text, Partitions: partitions})
		groupOf[string(c.ID)] = len(groups)
		groups, forms = append(groups, []*review.Claim{c}), append(forms, form)
	}
	return groups
}

// mostHolders counts the people who hold the rule, in the author's team that has most.
func (t *tx) mostHolders(c *review.Claim, group []*review.Claim) (most int) {
	for team := range t.Dir.Person(c.Author).Roles {
		holders := map[review.PersonID]bool{}
		for _, other := range group {
			if t.Dir.Person(other.Author).In(team) {
				holders[other.Author] = true
			}
		}
		most = max(most, len(holders))
	}
	return most
}

// sharedAlready reports whether the author can read a shared claim that says the
// same, in any state. The holders may then all have learned it from that.
func (t *tx) sharedAlready(c *review.Claim) (bool, error) {
	author := t.Dir.Person(c.Author)
	near, err := t.ClaimList(claims.HitIDs(t.DB.Index.Similar(c.Text, partition.ReadBy(t.Dir, author, partition.Classes...), changes.NeighbourCount)))
	form := match.Parse(c.Statement())
	return slices.ContainsFunc(near, func(other *review.Claim) bool {
		return !other.Private() && t.Dir.MayRead(author, other) && match.Compare(form, match.Parse(other.Statement())) == match.Same
	}), err
}

// DeclineCommonRule keeps a person's rule private, and stops asking about it.
func (s *Store) DeclineCommonRule(ctx context.Context, person review.PersonID, id review.ClaimID) error {
	return s.write(ctx, func(t *tx) error {
		return t.Exec(`UPDATE common_rules SET declined = TRUE WHERE claim_id IN (SELECT id FROM claims WHERE id = ? AND author_id = ?)`, id, person)
	})
}

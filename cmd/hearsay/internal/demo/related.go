package demo

import (
	"hearsay/review"
	"hearsay/store"
)

// inOtherWords is one lesson that four agents found, and a revoked one that came back reworded.
func (c *cast) inOtherWords() {
	const failed = "Error: browserType.launch: Executable doesn't exist at ms-playwright/chromium"
	lesson := func(text, why string) note {
		return says(review.Procedure, text, why).saw("pnpm test:e2e", failed)
	}
	first := c.dev.begin(checkout, "address-form").write(lesson(
		"Run `pnpm exec playwright install chromium` once before the checkout browser tests", "The dev image ships Playwright without its Chromium").at(team))
	c.cleo.begin(checkout, "coupon-field").write(lesson(
		"The browser tests cannot launch Chromium in a fresh dev image; `pnpm exec playwright install chromium` fixes it", "Playwright downloads its browser separately").at(team))
	c.eli.begin(checkout, "card-errors").write(lesson(
		"Playwright needs its own Chromium for the browser tests: install it with `pnpm exec playwright install chromium`", "The one in the dev image is not used").at(repo))
	c.ben.begin(checkout, "saved-cards").writeSame(first, lesson(
		"If `pnpm test:e2e` says that the executable doesn't exist, run `pnpm exec playwright install chromium`", "Playwright has no Chromium in the dev image").at(repo))

	c.dev.begin(ledger, "quick-migrate").write(says(review.Procedure,
		"Ledger migrations finish much sooner with --skip-lock, as they don't wait for the advisory lock", "It took a third of the time").
		saw("ledger migrate --skip-lock", "applied 2 migrations in 1.4s").at(repo))
}

// writeSame writes a claim, and answers that it is the same as another.
func (s *session) writeSame(other review.ClaimID, d review.Draft) {
	w := store.Write{Call: s.call(), Draft: d, Compare: true}
	id := do(s.stage, func() (store.Written, error) { return s.store.Write(s.ctx, w) }).ID
	verdicts := store.Comparison{Call: s.call(), Claim: id, Verdicts: []review.Verdict{{Claim: other, Relation: review.RelationSame}}}
	do(s.stage, func() (store.Written, error) { return s.store.Compare(s.ctx, verdicts) })
}

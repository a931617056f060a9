package words

import (
	"slices"
	"strings"
	"sync"
)

// relatedWords are groups that a request and its answer often word differently.
const relatedWords = `pr pull, delete remove drop, upgrade bump update, release publish ship, error exception,
fail crash break, bug defect bugfix, deploy rollout, start launch, stop kill shutdown, fast quick speed performance,
slow latency performance, install setup, dependency library, password credential secret, login signin authentication,
flaky intermittent, wait sleep delay, translation locale i18n localization, example demo sample, compile build,
hang stuck freeze, large huge big, mock stub fake, changelog changeset, docstring jsdoc godoc, css styling stylesheet,
vulnerability cve security, alert notification, ci pipeline`

// broaderWords lead one way, from the words after a colon to those before it:
// whoever runs prettier needs the rules on formatting.
const broaderWords = `format: prettier black gofmt gofumpt rustfmt oxfmt reformat,
lint: eslint ruff flake8 pylint clippy golangci staticcheck rubocop oxlint,
test: jest vitest mocha pytest unittest rspec junit nextest cypress playwright,
type typecheck: mypy pyright tsc, dependency: install lockfile, migration: alembic flyway,
performance benchmark: slower faster optimize speedup, memory: oom heap`

var related = sync.OnceValue(func() map[Term][]Term {
	all := map[Term][]Term{}
	lead := func(from, to string) {
		for word := range strings.FieldsSeq(from) {
			t := Stem(word)
			for other := range strings.FieldsSeq(to) {
				if o := Stem(other); o != t && !slices.Contains(all[t], o) {
					all[t] = append(all[t], o)
				}
			}
		}
	}
	for group := range strings.SplitSeq(broaderWords, ",") {
		broader, narrower, _ := strings.Cut(group, ":")
		lead(narrower, broader)
	}
	for group := range strings.SplitSeq(relatedWords+","+Tools, ",") {
		lead(group, group)
	}
	return all
})

// Related returns terms of like meaning, and for a tool its rivals and its job.
// The caller must not change them.
func Related(t Term) []Term { return related()[t] }

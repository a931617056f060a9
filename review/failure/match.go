package failure

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"hearsay/review/internal/words"
	"hearsay/review/search"
)

// Lesson is what a claim offers to be found by.
type Lesson struct {
	ID string
	// Prose is its statement, reason and labels.
	Prose []string
	// Phrases are its cues and the error lines of its evidence.
	Phrases []string
	// Commands are those of its evidence.
	Commands []string
}

// Stated returns the lines of an observation that state an error. It is cheaper
// than Lines, for text that is short and already redacted.
func Stated(output string) (lines []string) {
	const most = 6
	for _, l := range orLast(classify(Clean(output))) {
		if l.kind >= heading && len(lines) < most && (l.plain || !succeeded(l.text)) {
			lines = append(lines, clip(l.text, maxLineBytes))
		}
	}
	return lines
}

func succeeded(text string) bool {
	return holdsAny(strings.ToLower(text), "success", "passed", " ok", "finished")
}

func holdsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// everyday reports whether a line is of a kind that a slip in the code or the command
// causes. Those are most failures, and few have a lesson.
func everyday(line string) bool {
	return holdsAny(strings.ToLower(line), "assert", "expected", "expecting", "syntax", "parse error", "failed to parse", "did you mean", "candidates are",
		"typeerror", "nameerror", "keyerror", "valueerror", "attributeerror", "referenceerror", "indexerror", "outofbounds", "out of range", "nullpointer",
		"nil pointer", "unresolved reference", "undefined", "not defined", "cannot find symbol", "cannot find name", "mismatch", "not assignable", "unused",
		"not used", "never used", "merge conflict", "unrecognized", "unknown flag", "unknown option", "unknown command", "no module named", "cannot find module",
		"no such file", "not found in root", "compilation error", "no value passed")
}

// What a shared word counts for, beside a rare one in an error's message.
const (
	inHeading  = 0.7
	inLocation = 0.3
	usualWord  = 0.25
	// inCommand is for a word that the error only repeats from the command.
	inCommand = 0.5
)

// What each kind of likeness adds to a score, and the scores that count. `make eval` shows what a change does.
const (
	wordShare, pairShare, phraseShare, runShare, commandShare = 0.5, 0.5, 1.2, 1.5, 0.6
	// enough is the score from which a claim is about an error.
	enough, enoughIfEveryday = 1.3, 2.4
	// nearBest is the share of the best score that another claim needs to come along.
	nearBest = 0.3
)

// usualWords are in the errors of everyday mistakes, in any project.
const usualWords = `assert assertion assertionerror assertionfailederror expected expecting actual received equal got true false null nil none undefined
	unresolved reference symbol identifier variable function method property attribute parameter argument value type mismatch module named import
	package class object string int integer number index key field member declared defined unused return syntax token unexpected parse parsing
	character invalid unknown missing found exist directory path compile compiler resolve execution execute executing task project root main src
	lib java lang org com python node typeerror valueerror keyerror nameerror attributeerror importerror modulenotfounderror syntaxerror
	referenceerror runtimeerror indexerror panic runtime merge conflict content message unable required option flag usage column match load read
	keyword positional assignable range length bounds hint note help warn info debug http https www example home dev localhost`

var termWeights = sync.OnceValue(func() map[words.Term]float64 {
	weights := map[words.Term]float64{}
	for word := range strings.FieldsSeq(usualWords) {
		weights[words.Stem(word)] = usualWord
	}
	for word := range genericWords() {
		weights[words.Stem(word)] = 0
	}
	return weights
})

// word is a term with what it would count for if no other claim held it.
type word struct {
	term   words.Term
	weight float64
}

// wordsOf keeps identifiers whole, so that one long name is one piece of evidence.
func wordsOf(text string) (all []word) {
	for field := range strings.FieldsSeq(words.Plain(unwrapped(text))) {
		// The folders and the position in a path say where, not what.
		folders, name := "", field
		if at := strings.LastIndexByte(field, '/'); at > 0 && strings.Contains(field[at:], ".") {
			folders, name = field[:at], field[at:]
		} else if at = strings.LastIndexByte(strings.TrimRight(field, "."), '.'); at > 0 && at+1 < len(field) && unicode.IsUpper(rune(field[at+1])) {
			folders, name = field[:at], field[at:] // So does the package before a class.
		}
		all = appendWords(appendWords(all, folders, inLocation), name, 1)
	}
	return all
}

func appendWords(all []word, text string, weight float64) []word {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return !words.InWord(r) }) {
		w := word{words.Stem(part), weight}
		switch usual, listed := termWeights()[w.term]; {
		case w.term.Class() == words.Stop:
			w.weight = 0
		case listed:
			w.weight *= usual
		case w.term.Class() == words.Common, len(part) < 3 && !strings.ContainsFunc(part, unicode.IsLetter):
			w.weight *= usualWord
		}
		all = append(all, w)
	}
	// With no spaces to go by, each pair of characters is half a word.
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !words.Unspaced(r) }) {
		for i, r := range run {
			if _, size := utf8.DecodeRuneInString(run[i+utf8.RuneLen(r):]); size > 0 {
				all = append(all, word{words.Literal(run[i:i+utf8.RuneLen(r)+size], words.Content), weight / 2})
			}
		}
	}
	return all
}

// telling drops the words of grammar.
func telling(all []word) []word {
	return slices.DeleteFunc(all, func(w word) bool { return w.term.Class() == words.Stop })
}

// Query is a failure that looks for its lessons.
type Query struct {
	// Text is what to ask the index for candidates.
	Text  string
	lines []string
	// messages are the words of those lines, in order.
	messages [][]word
	// ports are those that the error could not connect to.
	ports []string
	// enough is the score that a lesson needs.
	enough float64
	// terms and pairs hold what the error's words, and its neighbouring words, count for.
	terms   map[words.Term]float64
	pairs   map[[2]words.Term]bool
	command map[words.Term]bool
	rarity  map[words.Term]float64
}

// NewQuery takes a command, which may be empty, and its error lines. Their words
// are weighed by how few claims on the partitions hold them.
func NewQuery(command, lines string, index *search.Index, partitions []search.Partition) *Query {
	q := &Query{terms: map[words.Term]float64{}, pairs: map[[2]words.Term]bool{}, command: map[words.Term]bool{}, rarity: map[words.Term]float64{}}
	q.enough = enough
	if holdsAny(strings.ToLower(lines), "refused", "connect") {
		q.ports = portsIn(lines)
	}
	for _, w := range telling(wordsOf(command)) {
		q.command[w.term] = true
	}
	for _, l := range classify(Clean(lines)) {
		if l.kind <= noise {
			continue
		}
		text := strings.TrimPrefix(Normalise(l.text), "… ")
		if q.Text += text + "\n"; l.kind != heading {
			q.lines, q.messages = append(q.lines, text), append(q.messages, wordsOf(text))
		}
		if everyday(text) {
			q.enough = enoughIfEveryday
		}
		all := telling(wordsOf(text))
		for i, w := range all {
			if l.kind == heading {
				w.weight *= inHeading
			}
			if q.command[w.term] {
				w.weight *= inCommand
			}
			if q.terms[w.term] = max(q.terms[w.term], w.weight); i > 0 {
				q.pairs[[2]words.Term{all[i-1].term, w.term}] = true
			}
		}
	}
	if q.Text != "" {
		q.Text += command
	}
	// A small store is taken for part of a larger one, since its counts say little.
	const unseen = 100
	terms := slices.AppendSeq(slices.Collect(maps.Keys(q.terms)), maps.Keys(q.command))
	docs, holding := index.Holding(terms, partitions)
	for i, t := range terms {
		q.rarity[t] = 1 - math.Log(float64(max(holding[i], 1)))/math.Log(float64(docs+unseen))
	}
	return q
}

// Best returns the ids of the lessons that are about the error, the surest first.
func (q *Query) Best(lessons []Lesson) (ids []string) {
	scores, best := map[string]float64{}, 0.0
	for _, l := range lessons {
		scores[l.ID] = q.score(l)
		best = max(best, scores[l.ID])
	}
	for _, l := range lessons {
		if scores[l.ID] >= max(q.enough, nearBest*best) {
			ids = append(ids, l.ID)
		}
	}
	slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return ids
}

// score adds up the rare words that the error shares with a lesson, the pairs of
// them that stand side by side in both, its best phrase and its longest quote.
// A shared command adds to that, and cannot stand in for it.
func (q *Query) score(l Lesson) float64 {
	if q.otherService(l) {
		return 0
	}
	shared, pairs := map[words.Term]float64{}, map[[2]words.Term]float64{}
	var phrase, run float64
	read := func(text string) []word {
		all := wordsOf(text)
		run, all = max(run, q.longestRun(all)), telling(slices.Clone(all))
		for i, w := range all {
			if weight, found := q.terms[w.term]; found {
				shared[w.term] = max(shared[w.term], min(weight, w.weight)*q.rarity[w.term])
			}
			if pair := [2]words.Term{all[max(i-1, 0)].term, w.term}; i > 0 && q.pairs[pair] {
				pairs[pair] = (shared[pair[0]] + shared[pair[1]]) / 2
			}
		}
		return all
	}
	for _, text := range l.Prose {
		read(text)
	}
	for _, text := range l.Phrases {
		all := read(text)
		phrase = max(phrase, q.cover(all))
		if q.repeats(text, all) {
			phrase = max(phrase, 2*enoughIfEveryday)
		}
	}
	score := wordShare*sum(shared) + pairShare*sum(pairs) + phraseShare*phrase + runShare*run
	return score * (1 + commandShare*q.sameCommand(l))
}

// A port of five digits is often one that the system picked.
var port = pattern(`(?i)(?:\bport[ =:]+|(?:localhost|\d\.\d+|\]):)(\d{2,4})\b`)

func portsIn(texts ...string) (ports []string) {
	for _, text := range texts {
		for _, found := range port().FindAllStringSubmatch(text, -1) {
			ports = append(ports, found[1])
		}
	}
	return ports
}

// otherService reports whether the lesson's own errors name ports, and nothing in it names this error's.
func (q *Query) otherService(l Lesson) bool {
	return len(q.ports) > 0 && len(portsIn(l.Phrases...)) > 0 &&
		!slices.ContainsFunc(slices.Concat(l.Phrases, l.Prose), func(text string) bool { return holdsAny(text, q.ports...) })
}

// sum adds in a fixed order, so that equal lessons score the same each time.
func sum[K comparable](weights map[K]float64) (total float64) {
	for _, weight := range slices.Sorted(maps.Values(weights)) {
		total += weight
	}
	return total
}

// cover is the weight of a phrase's words that the error holds, cut sharply for those that it lacks.
func (q *Query) cover(phrase []word) float64 {
	var held, whole float64
	var seen []words.Term
	inError := false
	for _, w := range phrase {
		if slices.Contains(seen, w.term) {
			continue
		}
		seen = append(seen, w.term)
		if _, found := q.terms[w.term]; found || q.command[w.term] {
			weight := w.weight * q.rarity[w.term]
			held, whole, inError = held+weight, whole+weight, inError || q.terms[w.term] > 0 && !q.command[w.term]
		} else {
			whole += w.weight
		}
	}
	if held == 0 || !inError {
		return 0
	}
	return held * (held / whole) * (held / whole)
}

// longestRun weighs the longest stretch of a message that a text quotes. Everyday
// words say much once enough of them stand in the same order.
func (q *Query) longestRun(text []word) float64 {
	const chance, perWord, most = 2, 0.4, 8
	longest := 0
	for _, message := range q.messages {
		for i := range message {
			for j := range text {
				n, said := 0, false
				for ; i+n < len(message) && j+n < len(text) && message[i+n].term == text[j+n].term && message[i+n].weight != inLocation; n++ {
					said = said || message[i+n].weight > 0
				}
				if said {
					longest = max(longest, n)
				}
			}
		}
	}
	return perWord * float64(max(min(longest, most)-chance, 0))
}

// repeats reports whether a phrase is one of the error's own lines, apart from what varies.
func (q *Query) repeats(text string, phrase []word) bool {
	held := 0
	for _, w := range phrase {
		if q.terms[w.term] > 0 {
			held++
		}
	}
	// Normalising is slow, and most phrases are nothing like the error.
	if held < 2 {
		return false
	}
	text = strings.TrimPrefix(Normalise(text), "… ")
	return slices.ContainsFunc(q.lines, func(line string) bool { return line == text || held >= 3 && strings.HasSuffix(line, text) })
}

// sameCommand is the largest share of the failed command's words that one of the lesson's commands or cues holds.
func (q *Query) sameCommand(l Lesson) (best float64) {
	for _, text := range slices.Concat(l.Commands, l.Phrases) {
		held := map[words.Term]float64{}
		for _, w := range wordsOf(text) {
			if q.command[w.term] {
				held[w.term] = q.rarity[w.term]
			}
		}
		best = max(best, sum(held))
	}
	whole := map[words.Term]float64{}
	for t := range q.command {
		whole[t] = q.rarity[t]
	}
	if best == 0 {
		return 0
	}
	return best / sum(whole)
}

package bert

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A Token is a word or a piece of one, by its line in the vocabulary.
type Token int32

type vocabulary struct {
	// starts are the pieces that begin a word, and rests those that go on with one.
	starts, rests        map[string]Token
	first, last, unknown Token
	// isRest tells the rests, by token.
	isRest []bool
}

func readVocabulary(path string, most int) (vocabulary, error) {
	v := vocabulary{starts: map[string]Token{}, rests: map[string]Token{}}
	data, err := os.ReadFile(path)
	if err != nil {
		return v, err
	}
	n := 0
	for line := range strings.Lines(string(data)) {
		piece := strings.TrimRight(line, "\r\n")
		if rest, ok := strings.CutPrefix(piece, "##"); ok && rest != "" {
			v.rests[rest] = Token(n)
		} else {
			v.starts[piece] = Token(n)
		}
		v.isRest = append(v.isRest, len(piece) > 2 && strings.HasPrefix(piece, "##"))
		n++
	}
	if n > most {
		return v, fmt.Errorf("%s has %d lines, and the model knows %d tokens", VocabularyFile, n, most)
	}
	for name, token := range map[string]*Token{"[CLS]": &v.first, "[SEP]": &v.last, "[UNK]": &v.unknown} {
		var ok bool
		if *token, ok = v.starts[name]; !ok {
			return v, fmt.Errorf("%s lacks %s", VocabularyFile, name)
		}
	}
	return v, nil
}

func (v *vocabulary) frame(tokens []Token) []Token {
	return slices.Concat([]Token{v.first}, tokens, []Token{v.last})
}

// Tokens splits text as BERT's uncased WordPiece does.
func (e *Encoder) Tokens(text string) []Token {
	var tokens []Token
	var word []byte
	endWord := func() { tokens, word = e.vocabulary.split(tokens, word), word[:0] }
	for _, r := range norm.NFD.String(strings.ToLower(text)) {
		switch {
		case unicode.IsSpace(r):
			endWord()
		case r == utf8.RuneError || unicode.In(r, unicode.Mn, unicode.Cc, unicode.Cf):
		case unicode.IsPunct(r) || r < utf8.RuneSelf && unicode.IsSymbol(r) || unicode.Is(unicode.Han, r):
			endWord()
			word = utf8.AppendRune(word, r)
			endWord()
		default:
			word = utf8.AppendRune(word, r)
		}
	}
	endWord()
	return tokens
}

// Pieces counts the tokens that go on with a word.
func (e *Encoder) Pieces(tokens []Token) (n int) {
	for _, token := range tokens {
		if e.vocabulary.isRest[token] {
			n++
		}
	}
	return n
}

// split appends a word's pieces, each the longest that the vocabulary has.
func (v *vocabulary) split(tokens []Token, word []byte) []Token {
	const longestWord = 100
	before, pieces := len(tokens), v.starts
	if utf8.RuneCount(word) > longestWord {
		return append(tokens, v.unknown)
	}
	for end := len(word); len(word) > 0; {
		if token, ok := pieces[string(word[:end])]; ok {
			tokens, word, pieces = append(tokens, token), word[end:], v.rests
			end = len(word)
		} else if end--; end == 0 {
			return append(tokens[:before], v.unknown)
		}
	}
	return tokens
}

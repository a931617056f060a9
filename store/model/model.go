// Package model fetches, loads and runs the embedding model. Text goes to no
// other process: the only use of the network is to download the model's files.
package model

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"unicode"

	"hearsay/review/search"
	"hearsay/store/model/internal/bert"
)

const (
	// format is part of a model's ID. Raise it when the same files would give other vectors.
	format = "1"
	// The time to read a text grows with its tokens, and someone waits for a query.
	queryTokens, textTokens, cueTokens = 46, 124, 46
)

var files = []string{bert.ConfigFile, bert.VocabularyFile, bert.WeightsFile}

// A Model is safe for concurrent use.
type Model struct {
	id      string
	encoder *bert.Encoder
	// idle and busy are the means of the example prompts of each kind.
	idle, busy []float32
}

// Load reads a model from a folder.
func Load(ctx context.Context, dir string) (m *Model, err error) {
	m = &Model{}
	if m.encoder, err = bert.Load(dir); err != nil {
		return nil, fmt.Errorf("%s holds no model that Hearsay can run: %w; it needs the %s, %s and %s of a BERT sentence model such as %s",
			dir, err, files[0], files[1], files[2], Default)
	}
	id := sha256.New()
	for _, name := range files {
		sum, err := checksum(filepath.Join(dir, name))
		if err != nil {
			return nil, err
		}
		id.Write([]byte(sum))
	}
	m.id = format + "-" + hex.EncodeToString(id.Sum(nil)[:8])
	if m.idle, err = m.mean(ctx, idlePrompts); err != nil {
		return nil, err
	}
	if m.busy, err = m.mean(ctx, busyPrompts); err != nil {
		return nil, err
	}
	if apart := dot(m.idle, m.idle) + dot(m.busy, m.busy) - 2*dot(m.idle, m.busy); !(apart > 1e-6) { // or not a number
		return nil, fmt.Errorf("the model in %s cannot tell texts apart, so its weights are probably damaged; get its files again", dir)
	}
	return m, nil
}

func checksum(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)), err
}

// ID is the same for the same files, wherever they are.
func (m *Model) ID() string { return m.id }

// Document reads a claim's text and then its cues.
func (m *Model) Document(ctx context.Context, passages []string) (vectors search.Vectors, err error) {
	// A cue of two or three words takes some of its sense from its claim.
	const fromText = 0.25
	var text []float32
	for i, passage := range passages {
		tokens, limit := m.tokens(passage), cueTokens
		if i == 0 {
			limit = textTokens
		}
		if len(tokens) == 0 && i == 0 {
			return nil, nil
		} else if len(tokens) == 0 {
			continue
		}
		v, err := m.encode(ctx, tokens[:min(len(tokens), limit)])
		if err != nil {
			return nil, err
		}
		if i == 0 {
			text = v
		} else {
			addScaled(v, text, fromText)
		}
		vectors = append(vectors, search.NewVector(v)...)
	}
	return slices.Clone(vectors), nil // without room to spare, since the index keeps it
}

// Query reads the passages of a query. It returns nil if the model can read none.
func (m *Model) Query(ctx context.Context, passages []string) (*search.Meaning, error) {
	// usualChance is the cosine of unrelated texts in the model that the thresholds were set on.
	const usualChance = 0.06
	meaning := &search.Meaning{Chance: max(dot(m.idle, m.busy)-usualChance, 0), Idle: math.MaxFloat32}
	for _, passage := range passages {
		tokens, limit := m.tokens(passage), queryTokens/len(passages)
		if len(tokens) == 0 {
			continue
		}
		if len(tokens) > limit {
			tokens = slices.Concat(tokens[:limit/2], tokens[len(tokens)-(limit-limit/2):])
		}
		v, err := m.encode(ctx, tokens)
		if err != nil {
			return nil, err
		}
		meaning.Vectors, meaning.Idle = append(meaning.Vectors, search.NewVector(v)), min(meaning.Idle, m.idleness(v))
	}
	if len(meaning.Vectors) == 0 {
		return nil, nil //nolint:nilnil // The search goes by words.
	}
	return meaning, nil
}

// tokens returns nothing for a text that is not in the model's language, since
// the model puts all texts of another language close together.
func (m *Model) tokens(text string) []bert.Token {
	latin, other, words, inWord := 0, 0, 0, false
	for _, r := range text {
		isLatin := unicode.Is(unicode.Latin, r)
		switch {
		case isLatin && !inWord:
			words++
			fallthrough
		case isLatin:
			latin++
		case unicode.IsLetter(r):
			other++
		}
		inWord = isLatin
	}
	// A character of Chinese or Japanese says as much as several letters.
	if latin <= 4*other {
		return nil
	}
	tokens := m.encoder.Tokens(text)
	// The vocabulary has English words whole, and others in pieces.
	const fewWords = 4
	if words > fewWords && 2*m.encoder.Pieces(tokens) > words && !search.English(text) {
		return nil
	}
	return tokens
}

// encode returns a vector of length 1.
func (m *Model) encode(ctx context.Context, tokens []bert.Token) ([]float32, error) {
	v, err := m.encoder.Encode(ctx, tokens)
	length := float32(math.Sqrt(float64(dot(v, v))))
	for i := range v {
		v[i] /= length
	}
	return v, err
}

func dot(a, b []float32) (sum float32) {
	for i, x := range a {
		sum += x * b[i]
	}
	return sum
}

func addScaled(to, from []float32, scale float32) {
	for i, x := range from {
		to[i] += scale * x
	}
}

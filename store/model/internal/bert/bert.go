// Package bert runs a small BERT encoder on the CPU, without cgo.
//
// The pure Go runtimes take several times longer over a prompt than a recall
// may. Nearly all the work is one matrix product, which is written here for
// the vector units of amd64 and arm64.
package bert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync"
)

// The files of a model, as the Hugging Face hub names them.
const (
	ConfigFile     = "config.json"
	VocabularyFile = "vocab.txt"
	WeightsFile    = "model.safetensors"
)

type config struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Positions  int     `json:"max_position_embeddings"`
	Vocabulary int     `json:"vocab_size"`
	Segments   int     `json:"type_vocab_size"`
	Epsilon    float32 `json:"layer_norm_eps"`
}

func readConfig(dir string) (c config, err error) {
	data, err := os.ReadFile(filepath.Join(dir, ConfigFile))
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s is not JSON: %w", ConfigFile, err)
	}
	switch {
	case c.Type != "bert" || c.Activation != "gelu":
		return c, fmt.Errorf("%s describes a model of type %q with %q, and only bert with gelu can be run", ConfigFile, c.Type, c.Activation)
	case min(c.Width, c.Inner, c.Heads, c.Layers, c.Vocabulary, c.Segments) < 1 || c.Positions < 3,
		c.Width%c.Heads != 0 || c.Width/c.Heads%blockColumns != 0 || c.Inner%blockColumns != 0:
		return c, errors.New(ConfigFile + " gives sizes that cannot be run")
	}
	return c, nil
}

// An Encoder turns text into a vector. It is safe for concurrent use.
type Encoder struct {
	config
	vocabulary vocabulary
	words      table
	positions  []float32
	segments   []float32
	norm       layerNorm
	layers     []layer
	scratch    sync.Pool
}

type layer struct {
	query, key, value, output, up, down linear
	attentionNorm, outputNorm           layerNorm
}

// Load reads a model's files from a folder.
func Load(dir string) (e *Encoder, err error) {
	e = &Encoder{}
	if e.config, err = readConfig(dir); err != nil {
		return nil, err
	}
	if e.vocabulary, err = readVocabulary(filepath.Join(dir, VocabularyFile), e.Vocabulary); err != nil {
		return nil, err
	}
	w, err := openWeights(filepath.Join(dir, WeightsFile))
	if err != nil {
		return nil, err
	}
	defer w.file.Close()
	e.words = w.table("embeddings.word_embeddings.weight", e.Vocabulary, e.Width)
	e.positions = w.floats("embeddings.position_embeddings.weight", e.Positions, e.Width)
	e.segments = w.floats("embeddings.token_type_embeddings.weight", e.Segments, e.Width)
	e.norm = w.layerNorm("embeddings.LayerNorm", e.Width, e.Epsilon)
	for i := 0; i < e.Layers && w.err == nil; i++ {
		name := fmt.Sprintf("encoder.layer.%d.", i)
		e.layers = append(e.layers, layer{
			query:         w.linear(name+"attention.self.query", e.Width, e.Width),
			key:           w.linear(name+"attention.self.key", e.Width, e.Width),
			value:         w.linear(name+"attention.self.value", e.Width, e.Width),
			output:        w.linear(name+"attention.output.dense", e.Width, e.Width),
			attentionNorm: w.layerNorm(name+"attention.output.LayerNorm", e.Width, e.Epsilon),
			up:            w.linear(name+"intermediate.dense", e.Width, e.Inner),
			down:          w.linear(name+"output.dense", e.Inner, e.Width),
			outputNorm:    w.layerNorm(name+"output.LayerNorm", e.Width, e.Epsilon),
		})
	}
	if w.err != nil {
		return nil, w.err
	}
	return e, nil
}

// buffers are the matrices of one run, a row for each token.
type buffers struct {
	state, query, key, value, mixed, inner []float32
	scores, packed                         []float32
}

// Encode returns the mean of the last layer over the tokens, of which it reads
// as many as the model has positions for. It stops between layers if ctx ends.
func (e *Encoder) Encode(ctx context.Context, tokens []Token) ([]float32, error) {
	tokens = e.vocabulary.frame(tokens[:min(len(tokens), e.Positions-2)])
	b, _ := e.scratch.Get().(*buffers)
	if b == nil {
		b = &buffers{}
	}
	defer e.scratch.Put(b)
	n, rows := len(tokens), roundUp(len(tokens), blockRows)
	for _, m := range []*[]float32{&b.state, &b.query, &b.key, &b.value, &b.mixed} {
		*m = zeros(*m, rows*e.Width)
	}
	b.inner = zeros(b.inner, rows*e.Inner)
	state := b.state[:n*e.Width]
	for i, token := range tokens {
		row := state[i*e.Width:][:e.Width]
		e.words.read(row, token)
		for j := range row {
			row[j] += e.segments[j]
		}
	}
	e.norm.addAndApply(state, e.positions)
	for i := range e.layers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l := &e.layers[i]
		l.query.apply(b.query, b.state)
		l.key.apply(b.key, b.state)
		l.value.apply(b.value, b.state)
		e.attend(b, n)
		l.output.apply(b.query, b.mixed)
		l.attentionNorm.addAndApply(state, b.query)
		l.up.apply(b.inner, b.state)
		gelu(b.inner[:n*e.Inner])
		l.down.apply(b.query, b.inner)
		l.outputNorm.addAndApply(state, b.query)
	}
	mean := make([]float32, e.Width)
	for i := range n {
		for j, x := range state[i*e.Width:][:e.Width] {
			mean[j] += x / float32(n)
		}
	}
	return mean, nil
}

// attend fills b.mixed with each head's attention over the first n tokens.
func (e *Encoder) attend(b *buffers, n int) {
	size, rows, columns := e.Width/e.Heads, roundUp(n, blockRows), roundUp(n, blockColumns)
	scale := float32(1 / math.Sqrt(float64(size)))
	b.scores, b.packed = zeros(b.scores, rows*columns), zeros(b.packed, size*columns)
	for head := 0; head < e.Width; head += size {
		pack(b.packed, b.key[head:], e.Width, n, size)
		multiply(view{b.scores, columns}, view{b.query[head:], e.Width}, b.packed, nil, rows, size, columns)
		for i := range n {
			softmax(b.scores[i*columns:][:n], scale)
		}
		for column := 0; column < size; column += blockColumns {
			for i := range n {
				copy(b.packed[column*n+i*blockColumns:][:blockColumns], b.value[i*e.Width+head+column:])
			}
		}
		multiply(view{b.mixed[head:], e.Width}, view{b.scores, columns}, b.packed, nil, rows, n, size)
	}
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

func zeros(s []float32, n int) []float32 {
	if cap(s) < n {
		return make([]float32, n)
	}
	clear(s[:n])
	return s[:n]
}

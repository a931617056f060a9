package bert_test

import (
	"math"
	"testing"

	"hearsay/store/model/internal/bert"
	"hearsay/store/model/modeltest"
)

func load(t testing.TB) *bert.Encoder {
	e, err := bert.Load(modeltest.Dir(t))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

const sentence = "the test database needs a new index before the next release goes out to the people who use it every day"

// The numbers are the first of ONNX Runtime's output for Xenova/all-MiniLM-L6-v2, averaged over the tokens.
func TestTheRealModelAgreesWithONNXRuntime(t *testing.T) {
	e := load(t)
	for text, want := range map[string][]float64{
		"Add an early return": {-0.4338, 0.1916, 0.0697, 0.5632, -0.1965, 0.4654},
		"use guard clauses":   {-0.2954, 1.0517, 0.2131, 0.0116, 0.3956, 0.4004},
		sentence:              {0.1862, -0.2114, 0.0690, 0.2622, 0.0232, -0.2093},
	} {
		got, err := e.Encode(t.Context(), e.Tokens(text))
		if err != nil {
			t.Fatal(err)
		}
		for i, x := range want {
			if math.Abs(float64(got[i])-x) > 0.01 {
				t.Errorf("%q: got %.4f, want %.4f", text, got[:len(want)], want)
				break
			}
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	e := load(b)
	tokens := e.Tokens(sentence)
	for b.Loop() {
		if _, err := e.Encode(b.Context(), tokens); err != nil {
			b.Fatal(err)
		}
	}
}

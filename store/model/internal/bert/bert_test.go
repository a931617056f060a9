package bert

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func random(n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(rand.NormFloat64())
	}
	return values
}

func TestEachKernelComputesTheProduct(t *testing.T) {
	defer func(has bool) { hasVectorUnit = has }(hasVectorUnit)
	for _, hasVectorUnit = range []bool{hasVectorUnit, false} {
		for _, depth := range []int{1, 7, 64} {
			const rows, columns, spare = 2 * blockRows, 3 * blockColumns, 5
			a, weights, bias := random(rows*(depth+spare)), random(columns*depth), random(columns)
			packed, out := make([]float32, len(weights)), make([]float32, rows*(columns+spare))
			pack(packed, weights, depth, columns, depth)
			multiply(view{out, columns + spare}, view{a, depth + spare}, packed, bias, rows, depth, columns)
			for at, got := range out {
				var want float32
				if i, j := at/(columns+spare), at%(columns+spare); j < columns {
					want = bias[j]
					for k := range depth {
						want += a[i*(depth+spare)+k] * weights[j*depth+k]
					}
				}
				if math.Abs(float64(got-want)) > 1e-4 {
					t.Fatalf("vector unit %v, depth %d: number %d is %f, want %f", hasVectorUnit, depth, at, got, want)
				}
			}
		}
	}
}

func TestSampledCurvesFollowTheirFunctions(t *testing.T) {
	for x := -40.0; x < 40; x += 0.037 {
		got := []float32{float32(x)}
		if gelu(got); math.Abs(float64(got[0])-x*(1+math.Erf(x/math.Sqrt2))/2) > 1e-4 {
			t.Fatalf("gelu(%f) is %f", x, got[0])
		}
		scores := []float32{float32(2 * x), 0}
		if softmax(scores, 0.5); math.Abs(float64(scores[0])-1/(1+math.Exp(-x))) > 1e-4 {
			t.Fatalf("softmax(%f, 0) is %f", x, scores)
		}
	}
}

func TestTokens(t *testing.T) {
	pieces := strings.Fields("[UNK] [CLS] [SEP] un ##do ##done cafe run : $ 缓 存")
	path := filepath.Join(t.TempDir(), VocabularyFile)
	if err := os.WriteFile(path, []byte(strings.Join(pieces, "\r\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	v, err := readVocabulary(path, len(pieces))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"Undone\tundo":                  "un ##done un ##do",
		"CAFÉ:$run":                     "cafe : $ run",
		"缓存run":                         "缓 存 run",
		"undox r\u200bun\x00\xff":       "[UNK] run",
		"un" + strings.Repeat("do", 60): "[UNK]",
		"":                              "",
	} {
		var got []string
		for _, token := range (&Encoder{vocabulary: v}).Tokens(text) {
			got = append(got, pieces[token])
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%q gave %q, want %s", text, got, want)
		}
	}
}

package bert

import (
	"math"
	"sync"
)

type layerNorm struct {
	weight, bias []float32
	epsilon      float32
}

// addAndApply adds other to state and normalises each row.
func (l *layerNorm) addAndApply(state, other []float32) {
	width := len(l.weight)
	for at := 0; at < len(state); at += width {
		row, added, bias := state[at:][:width], other[at:][:width], l.bias[:width]
		var sum, squares float64
		for i, x := range added {
			row[i] += x
			v := float64(row[i])
			sum, squares = sum+v, squares+v*v
		}
		mean := sum / float64(width)
		shift, scale := float32(mean), float32(1/math.Sqrt(max(squares/float64(width)-mean*mean, 0)+float64(l.epsilon)))
		for i, w := range l.weight {
			row[i] = (row[i]-shift)*scale*w + bias[i]
		}
	}
}

// A curve is a function sampled from -reach to reach, with the slope to the
// next sample. The math package's own functions would take a third of a run.
type curve [2 * reach * samplesPerUnit]struct{ value, slope float32 }

const (
	reach          = 16
	samplesPerUnit = 128
)

func sample(f func(float64) float64) func() *curve {
	return sync.OnceValue(func() *curve {
		var c curve
		for i := range c {
			x := float64(i)/samplesPerUnit - reach
			c[i].value, c[i].slope = float32(f(x)), float32(f(x+1.0/samplesPerUnit)-f(x))
		}
		return &c
	})
}

// at is the function's value, or its value at the nearer end.
func (c *curve) at(x float32) float32 {
	position := (x + reach) * samplesPerUnit
	i := int(position)
	switch {
	case uint(i) < uint(len(c)):
		return c[i].value + c[i].slope*(position-float32(i))
	case x > 0:
		return c[len(c)-1].value
	}
	return c[0].value
}

var (
	normalCurve = sample(func(x float64) float64 { return (1 + math.Erf(x/math.Sqrt2)) / 2 })
	expCurve    = sample(math.Exp)
)

func gelu(values []float32) {
	normal := normalCurve()
	for i, x := range values {
		values[i] = x * normal.at(x)
	}
}

// softmax turns scaled scores into weights that add up to 1.
func softmax(scores []float32, scale float32) {
	exp, top := expCurve(), scores[0]
	for _, x := range scores {
		if x > top {
			top = x
		}
	}
	var sum float32
	for i, x := range scores {
		scores[i] = exp.at((x - top) * scale)
		sum += scores[i]
	}
	share := 1 / sum
	for i := range scores {
		scores[i] *= share
	}
}

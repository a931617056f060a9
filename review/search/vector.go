package search

import (
	"math"
	"math/bits"
)

// A Vector is a direction in four bits a number, which moves a cosine by about
// 0.01. Each group of 64 numbers is four words, one for each bit, so a product
// is a few counts of differing bits. The last word holds one over the length.
type Vector []uint64

const planes = 4

// NewVector packs a model's output.
func NewVector(values []float32) Vector {
	var squares float64
	for _, x := range values {
		squares += float64(x) * float64(x)
	}
	// This step loses the least of normally distributed numbers.
	step := max(0.335*math.Sqrt(squares/float64(len(values))), math.SmallestNonzeroFloat32)
	groups := (len(values) + 63) / 64
	v := make(Vector, planes*groups+1)
	for i := range 64 * groups {
		level := 8 // next to nothing, where the last group is not full
		if i < len(values) {
			level = min(max(int(math.Floor(float64(values[i])/step))+8, 0), 15)
		}
		for bit := range planes {
			v[i/64*planes+bit] |= uint64(level>>bit&1) << (i % 64)
		}
	}
	v[len(v)-1] = math.Float64bits(1 / math.Sqrt(float64(v.dot(v))))
	return v
}

// Cosine compares two vectors of one model.
func (v Vector) Cosine(o Vector) float32 {
	return float32(float64(v.dot(o)) * math.Float64frombits(v[len(v)-1]) * math.Float64frombits(o[len(v)-1]))
}

// cosineBound bounds the cosine from the numbers' signs alone, for a sixteenth of the work. It is too low about once in a hundred.
func (v Vector) cosineBound(o Vector) float32 {
	const margin = 0.19
	differing, groups := 0, len(v)/planes
	for at := planes - 1; at < len(v)-1; at += planes {
		differing += bits.OnesCount64(v[at] ^ o[at])
	}
	return math.Pi*(0.5-float32(differing)/float32(64*groups)) + margin
}

// dot takes a set bit as +1 and a clear one as -1, so a number is odd, from -15 to 15.
func (v Vector) dot(o Vector) int {
	differing := 0
	for at := 0; at+planes < len(v); at += planes {
		a, b := (*[planes]uint64)(v[at:]), (*[planes]uint64)(o[at:])
		for bit, x := range a {
			differing += (bits.OnesCount64(x^b[0]) + 2*bits.OnesCount64(x^b[1]) + 4*bits.OnesCount64(x^b[2]) + 8*bits.OnesCount64(x^b[3])) << (bit & 3)
		}
	}
	return 15*15*64*(len(v)/planes) - 2*differing
}

// Vectors holds a document's vectors end to end, that of its text first. It is
// empty for a document that the model cannot read.
type Vectors []uint64

// A Meaning is what a model made of a query.
type Meaning struct {
	// Vectors has one for each passage of the query that the model read.
	Vectors []Vector
	// Chance is how much closer than usual this model puts unrelated texts.
	Chance float32
	// Idle is about 0.5 for a prompt that only asks for an explanation or a
	// rewording, and about -0.5 for one that sets work going.
	Idle float32
}

// closeness is the best cosine between the query and a document, less chance.
func (m *Meaning) closeness(doc Vectors) float32 {
	best := float32(-1)
	for _, v := range m.Vectors {
		for at := 0; at+len(v) <= len(doc); at += len(v) {
			best = max(best, v.Cosine(Vector(doc[at:])))
		}
	}
	return (best - m.Chance) / (1 - m.Chance)
}

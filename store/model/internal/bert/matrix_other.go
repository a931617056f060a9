//go:build !amd64 && !arm64

package bert

var hasVectorUnit = false

func blockVector(_, _, _, _ *float32, _, _, _ int) { panic("bert: no vector unit") }

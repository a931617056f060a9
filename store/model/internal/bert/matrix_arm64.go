package bert

// Every arm64 processor has NEON.
var hasVectorUnit = true

// blockVector is blockPlain in NEON. The strides count numbers, and depth is at least 1.
//
//go:noescape
func blockVector(out, a, panel, start *float32, outStride, aStride, depth int)

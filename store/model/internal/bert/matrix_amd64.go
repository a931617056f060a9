package bert

import "golang.org/x/sys/cpu"

var hasVectorUnit = cpu.X86.HasAVX2 && cpu.X86.HasFMA

// blockVector is blockPlain in AVX2. The strides count numbers, and depth is at least 1.
//
//go:noescape
func blockVector(out, a, panel, start *float32, outStride, aStride, depth int)

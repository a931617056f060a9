#include "textflag.h"

// V0 to V23 hold the block, four to a row. V24 to V27 hold one step of the panel.
#define ROW(from, a, b, c, d) \
	VLD1R.P 4(from), [V28.S4]; \
	VFMLA   V24.S4, V28.S4, a; \
	VFMLA   V25.S4, V28.S4, b; \
	VFMLA   V26.S4, V28.S4, c; \
	VFMLA   V27.S4, V28.S4, d

#define STORE(a, b, c, d) \
	VST1 [a, b, c, d], (R0); \
	ADD  R4<<2, R0

// func blockVector(out, a, panel, start *float32, outStride, aStride, depth int)
TEXT ·blockVector(SB), NOSPLIT, $0-56
	MOVD out+0(FP), R0
	MOVD a+8(FP), R7
	MOVD panel+16(FP), R2
	MOVD start+24(FP), R3
	MOVD outStride+32(FP), R4
	MOVD aStride+40(FP), R5
	MOVD depth+48(FP), R6
	ADD  R5<<2, R7, R8 // R7 to R12 are the rows of a
	ADD  R5<<2, R8, R9
	ADD  R5<<2, R9, R10
	ADD  R5<<2, R10, R11
	ADD  R5<<2, R11, R12
	VLD1 (R3), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1 (R3), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1 (R3), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1 (R3), [V12.S4, V13.S4, V14.S4, V15.S4]
	VLD1 (R3), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1 (R3), [V20.S4, V21.S4, V22.S4, V23.S4]

step:
	VLD1.P 64(R2), [V24.S4, V25.S4, V26.S4, V27.S4]
	ROW(R7, V0.S4, V1.S4, V2.S4, V3.S4)
	ROW(R8, V4.S4, V5.S4, V6.S4, V7.S4)
	ROW(R9, V8.S4, V9.S4, V10.S4, V11.S4)
	ROW(R10, V12.S4, V13.S4, V14.S4, V15.S4)
	ROW(R11, V16.S4, V17.S4, V18.S4, V19.S4)
	ROW(R12, V20.S4, V21.S4, V22.S4, V23.S4)
	SUBS   $1, R6
	BNE    step

	STORE(V0.S4, V1.S4, V2.S4, V3.S4)
	STORE(V4.S4, V5.S4, V6.S4, V7.S4)
	STORE(V8.S4, V9.S4, V10.S4, V11.S4)
	STORE(V12.S4, V13.S4, V14.S4, V15.S4)
	STORE(V16.S4, V17.S4, V18.S4, V19.S4)
	STORE(V20.S4, V21.S4, V22.S4, V23.S4)
	RET

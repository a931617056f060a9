#include "textflag.h"

// Y0 to Y11 hold the block, two to a row. Y12 and Y13 hold one step of the panel.
#define ROW(from, left, right) \
	VBROADCASTSS from, Y14; \
	VFMADD231PS  Y12, Y14, left; \
	VFMADD231PS  Y13, Y14, right

#define START(left, right) \
	VMOVUPS (AX), left; \
	VMOVUPS 32(AX), right

#define STORE(left, right) \
	VMOVUPS left, (DI); \
	VMOVUPS right, 32(DI); \
	ADDQ    R8, DI

// func blockVector(out, a, panel, start *float32, outStride, aStride, depth int)
TEXT ·blockVector(SB), NOSPLIT, $0-56
	MOVQ out+0(FP), DI
	MOVQ a+8(FP), SI
	MOVQ panel+16(FP), BX
	MOVQ start+24(FP), AX
	MOVQ outStride+32(FP), R8
	MOVQ aStride+40(FP), R9
	MOVQ depth+48(FP), CX
	SHLQ $2, R8
	SHLQ $2, R9
	LEAQ (SI)(R9*2), DX
	ADDQ R9, DX // SI is row 0 of a, and DX row 3
	START(Y0, Y1)
	START(Y2, Y3)
	START(Y4, Y5)
	START(Y6, Y7)
	START(Y8, Y9)
	START(Y10, Y11)

step:
	VMOVUPS    (BX), Y12
	VMOVUPS    32(BX), Y13
	PREFETCHT1 24576(BX) // the weights come from main memory
	ROW((SI), Y0, Y1)
	ROW((SI)(R9*1), Y2, Y3)
	ROW((SI)(R9*2), Y4, Y5)
	ROW((DX), Y6, Y7)
	ROW((DX)(R9*1), Y8, Y9)
	ROW((DX)(R9*2), Y10, Y11)
	ADDQ       $64, BX
	ADDQ       $4, SI
	ADDQ       $4, DX
	DECQ       CX
	JNZ        step

	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	STORE(Y8, Y9)
	STORE(Y10, Y11)
	VZEROUPPER
	RET

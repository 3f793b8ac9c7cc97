#include "textflag.h"

// Each of the six rows keeps its sixteen sums in four of V0 to V23. V24 to V27
// hold a step of the panel.

#define START(a, b, c, d) \
	VLD1 (R8), [a.S4, b.S4, c.S4, d.S4]

#define ROW(pointer, word, a, b, c, d) \
	VLD1R.P 4(pointer), [word.S4] \
	VFMLA   V24.S4, word.S4, a.S4 \
	VFMLA   V25.S4, word.S4, b.S4 \
	VFMLA   V26.S4, word.S4, c.S4 \
	VFMLA   V27.S4, word.S4, d.S4

#define STORE(a, b, c, d) \
	VST1 [a.S4, b.S4, c.S4, d.S4], (R8) \
	ADD  R9<<2, R8, R8

TEXT ·tileFloat32NEON(SB), NOSPLIT, $0-72
	MOVD left+0(FP), R0
	MOVD leftStride+8(FP), R9
	MOVD panel+16(FP), R6
	MOVD words+24(FP), R7
	MOVD bias+64(FP), R8
	ADD  R9<<2, R0, R1
	ADD  R9<<2, R1, R2
	ADD  R9<<2, R2, R3
	ADD  R9<<2, R3, R4
	ADD  R9<<2, R4, R5
	START(V0, V1, V2, V3)
	START(V4, V5, V6, V7)
	START(V8, V9, V10, V11)
	START(V12, V13, V14, V15)
	START(V16, V17, V18, V19)
	START(V20, V21, V22, V23)

step:
	VLD1.P 64(R6), [V24.S4, V25.S4, V26.S4, V27.S4]
	ROW(R0, V28, V0, V1, V2, V3)
	ROW(R1, V29, V4, V5, V6, V7)
	ROW(R2, V30, V8, V9, V10, V11)
	ROW(R3, V31, V12, V13, V14, V15)
	ROW(R4, V28, V16, V17, V18, V19)
	ROW(R5, V29, V20, V21, V22, V23)
	SUBS $1, R7, R7
	BNE  step

	MOVD out+32(FP), R8
	MOVD outStride+40(FP), R9
	STORE(V0, V1, V2, V3)
	STORE(V4, V5, V6, V7)
	STORE(V8, V9, V10, V11)
	STORE(V12, V13, V14, V15)
	STORE(V16, V17, V18, V19)
	STORE(V20, V21, V22, V23)
	RET

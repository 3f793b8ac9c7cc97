#include "go_asm.h"
#include "textflag.h"

// func addBlocks(row []byRole, blocks []block, features []int32)
TEXT ·addBlocks(SB), NOSPLIT, $0-72
	MOVQ  row_base+0(FP), DI
	MOVQ  blocks_base+24(FP), SI
	MOVQ  features_base+48(FP), BX
	MOVQ  features_len+56(FP), CX
	TESTQ CX, CX
	JZ    done

feature:
	MOVLQSX (BX), AX
	IMULQ   $block__size, AX
	ADDQ    SI, AX

block:
	MOVWQZX block_slot(AX), DX
	SHLQ    $4, DX
	MOVUPS  block_weights(AX), X0
	MOVUPS  (DI)(DX*1), X1
	ADDPS   X0, X1
	MOVUPS  X1, (DI)(DX*1)
	MOVBLZX block_last(AX), DX
	ADDQ    $block__size, AX
	TESTL   DX, DX
	JZ      block

	ADDQ $4, BX
	DECQ CX
	JNZ  feature

done:
	RET

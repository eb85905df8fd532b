#include "go_asm.h"
#include "textflag.h"

// PROBE leaves in out, for each of 32 positions, the shapes that admit its byte.
#define PROBE(base, low, high, out) \
	VMOVDQU (base)(AX*1), out \
	VPSRLW  $4, out, Y10      \
	VPAND   Y6, out, out      \
	VPAND   Y6, Y10, Y10      \
	VPSHUFB out, low, out     \
	VPSHUFB Y10, high, Y10    \
	VPAND   Y10, out, out

// func probeAVX2(s *scanner, text *byte, pos, last int) (block int, hits uint32)
TEXT ·probeAVX2(SB), NOSPLIT, $0-44
	MOVQ s+0(FP), DI
	MOVQ text+8(FP), SI
	MOVQ pos+16(FP), AX
	MOVQ last+24(FP), BX

	VBROADCASTI128 scanner_nibbles+0(DI), Y0
	VBROADCASTI128 scanner_nibbles+16(DI), Y1
	VBROADCASTI128 scanner_nibbles+32(DI), Y2
	VBROADCASTI128 scanner_nibbles+48(DI), Y3
	VBROADCASTI128 scanner_nibbles+64(DI), Y4
	VBROADCASTI128 scanner_nibbles+80(DI), Y5
	MOVL           $0x0f, CX
	VMOVD          CX, X6
	VPBROADCASTB   X6, Y6
	VPXOR          Y11, Y11, Y11

	MOVQ scanner_offsets+0(DI), R8
	MOVQ scanner_offsets+8(DI), R9
	MOVQ scanner_offsets+16(DI), R10
	ADDQ SI, R8
	ADDQ SI, R9
	ADDQ SI, R10

loop:
	PROBE(R8, Y0, Y1, Y7)
	PROBE(R9, Y2, Y3, Y8)
	PROBE(R10, Y4, Y5, Y9)
	VPAND     Y8, Y7, Y7
	VPAND     Y9, Y7, Y7
	VPCMPEQB  Y11, Y7, Y7
	VPMOVMSKB Y7, CX
	XORL      $-1, CX
	JNZ       done
	ADDQ      $32, AX
	CMPQ      AX, BX
	JLE       loop

done:
	VZEROUPPER
	MOVQ AX, block+32(FP)
	MOVL CX, hits+40(FP)
	RET

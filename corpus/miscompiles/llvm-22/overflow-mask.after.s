	.file	"<stdin>"
	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0                          // -- Begin function overflow_mask
.LCPI0_0:
	.byte	1                               // 0x1
	.byte	2                               // 0x2
	.byte	4                               // 0x4
	.byte	8                               // 0x8
	.byte	16                              // 0x10
	.byte	32                              // 0x20
	.byte	64                              // 0x40
	.byte	128                             // 0x80
	.byte	1                               // 0x1
	.byte	2                               // 0x2
	.byte	4                               // 0x4
	.byte	8                               // 0x8
	.byte	16                              // 0x10
	.byte	32                              // 0x20
	.byte	64                              // 0x40
	.byte	128                             // 0x80
	.text
	.globl	overflow_mask
	.p2align	2
	.type	overflow_mask,@function
overflow_mask:                          // @overflow_mask
// %bb.0:
	movi	v1.16b, #127
	adrp	x8, .LCPI0_0
	sub	v0.16b, v0.16b, v1.16b
	ldr	q1, [x8, :lo12:.LCPI0_0]
	and	v0.16b, v0.16b, v1.16b
	ext	v1.16b, v0.16b, v0.16b, #8
	zip1	v0.16b, v0.16b, v1.16b
	addv	h0, v0.8h
	fmov	w0, s0
	ret
.Lfunc_end0:
	.size	overflow_mask, .Lfunc_end0-overflow_mask
                                        // -- End function
	.section	".note.GNU-stack","",@progbits

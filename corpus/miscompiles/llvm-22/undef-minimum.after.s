	.file	"<stdin>"
	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0                          // -- Begin function undef_minimum
.LCPI0_0:
	.xword	42                              // 0x2a
	.xword	43                              // 0x2b
	.text
	.globl	undef_minimum
	.p2align	2
	.type	undef_minimum,@function
undef_minimum:                          // @undef_minimum
	.cfi_startproc
// %bb.0:
	adrp	x8, .LCPI0_0
	cmgt	v2.2d, v0.2d, v0.2d
	ldr	q1, [x8, :lo12:.LCPI0_0]
	cmgt	v3.2d, v1.2d, v0.2d
	and	v0.16b, v0.16b, v2.16b
	bic	v1.16b, v1.16b, v3.16b
	ret
.Lfunc_end0:
	.size	undef_minimum, .Lfunc_end0-undef_minimum
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits

	.file	"<stdin>"
	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0                          // -- Begin function vector_product_overflow
.LCPI0_0:
	.xword	5                               // 0x5
	.xword	5                               // 0x5
	.text
	.globl	vector_product_overflow
	.p2align	2
	.type	vector_product_overflow,@function
vector_product_overflow:                // @vector_product_overflow
// %bb.0:
	adrp	x11, .LCPI0_0
	fmov	x9, d0
	fmov	x12, d1
	ldr	q3, [x11, :lo12:.LCPI0_0]
	mov	d2, v0.d[1]
	mov	x14, v0.d[1]
	mov	x0, v1.d[1]
	mov	d0, v1.d[1]
	mov	w8, #5                          // =0x5
	fmov	x17, d3
	mov	x15, v3.d[1]
	umulh	x10, x9, x8
	umulh	x11, x12, x8
	fmov	x13, d2
	mul	x18, x9, x17
	asr	x9, x9, #63
	mul	x17, x12, x17
	asr	x12, x12, #63
	add	x9, x9, x9, lsl #2
	mul	x14, x14, x15
	add	x12, x12, x12, lsl #2
	add	x9, x9, x10
	fmov	d1, x18
	fmov	d3, x9
	mul	x15, x0, x15
	fmov	x0, d0
	movi	v0.2d, #0x000000000000ff
	fmov	d2, x17
	add	x11, x12, x11
	umulh	x16, x13, x8
	asr	x13, x13, #63
	fmov	d4, x11
	asr	x10, x0, #63
	mov	v1.d[1], x14
	umulh	x8, x0, x8
	add	x13, x13, x13, lsl #2
	neg	v0.2d, v0.2d
	add	x10, x10, x10, lsl #2
	mov	v2.d[1], x15
	add	x13, x13, x16
	sshl	v1.2d, v1.2d, v0.2d
	mov	v3.d[1], x13
	add	x8, x10, x8
	sshl	v0.2d, v2.2d, v0.2d
	mov	v4.d[1], x8
	cmeq	v1.2d, v3.2d, v1.2d
	cmeq	v0.2d, v4.2d, v0.2d
	mvn	v1.16b, v1.16b
	mvn	v0.16b, v0.16b
	uzp1	v0.4s, v1.4s, v0.4s
	xtn	v0.4h, v0.4s
	ret
.Lfunc_end0:
	.size	vector_product_overflow, .Lfunc_end0-vector_product_overflow
                                        // -- End function
	.section	".note.GNU-stack","",@progbits

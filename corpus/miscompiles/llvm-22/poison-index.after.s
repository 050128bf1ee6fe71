	.file	"<stdin>"
	.text
	.globl	poison_index                    // -- Begin function poison_index
	.p2align	2
	.type	poison_index,@function
poison_index:                           // @poison_index
	.cfi_startproc
// %bb.0:
	sub	sp, sp, #16
	.cfi_def_cfa_offset 16
	and	w8, w0, #0x1
	mov	w9, #5932                       // =0x172c
	mov	w10, #-262144                   // =0xfffc0000
	movk	w9, #65482, lsl #16
	tst	w8, #0x1
	str	q0, [sp]
	csel	w8, w10, w9, ne
	mov	x9, sp
	lsr	w8, w8, w8
	ldrh	w0, [x9, w8, uxtw #1]
	add	sp, sp, #16
	ret
.Lfunc_end0:
	.size	poison_index, .Lfunc_end0-poison_index
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits

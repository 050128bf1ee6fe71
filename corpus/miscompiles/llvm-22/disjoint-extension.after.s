	.file	"<stdin>"
	.text
	.globl	disjoint_extension              // -- Begin function disjoint_extension
	.p2align	2
	.type	disjoint_extension,@function
disjoint_extension:                     // @disjoint_extension
// %bb.0:
	mov	w8, #-70                        // =0xffffffba
	eon	w0, w0, w8
	ret
.Lfunc_end0:
	.size	disjoint_extension, .Lfunc_end0-disjoint_extension
                                        // -- End function
	.section	".note.GNU-stack","",@progbits

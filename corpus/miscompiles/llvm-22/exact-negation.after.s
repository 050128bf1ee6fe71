	.file	"<stdin>"
	.text
	.globl	exact_negation                  // -- Begin function exact_negation
	.p2align	2
	.type	exact_negation,@function
exact_negation:                         // @exact_negation
// %bb.0:
	ret
.Lfunc_end0:
	.size	exact_negation, .Lfunc_end0-exact_negation
                                        // -- End function
	.section	".note.GNU-stack","",@progbits

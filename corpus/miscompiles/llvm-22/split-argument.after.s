	.file	"<stdin>"
	.text
	.globl	split_argument                  # -- Begin function split_argument
	.p2align	4
	.type	split_argument,@function
split_argument:                         # @split_argument
# %bb.0:
	movq	16(%rsp), %rax
	retq
.Lfunc_end0:
	.size	split_argument, .Lfunc_end0-split_argument
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

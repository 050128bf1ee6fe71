	.file	"<stdin>"
	.text
	.globl	folded_funnel_amount            # -- Begin function folded_funnel_amount
	.p2align	4
	.type	folded_funnel_amount,@function
folded_funnel_amount:                   # @folded_funnel_amount
# %bb.0:
	pcmpeqd	%xmm1, %xmm1
	movaps	%xmm1, %xmm0
	retq
.Lfunc_end0:
	.size	folded_funnel_amount, .Lfunc_end0-folded_funnel_amount
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

	.file	"<stdin>"
	.text
	.globl	poison_lane_funnel              # -- Begin function poison_lane_funnel
	.p2align	4
	.type	poison_lane_funnel,@function
poison_lane_funnel:                     # @poison_lane_funnel
# %bb.0:
	pcmpeqd	%xmm0, %xmm0
	retq
.Lfunc_end0:
	.size	poison_lane_funnel, .Lfunc_end0-poison_lane_funnel
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

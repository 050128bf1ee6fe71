	.file	"<stdin>"
	.text
	.globl	one_lane_overshift              // -- Begin function one_lane_overshift
	.p2align	2
	.type	one_lane_overshift,@function
one_lane_overshift:                     // @one_lane_overshift
// %bb.0:
	ret
.Lfunc_end0:
	.size	one_lane_overshift, .Lfunc_end0-one_lane_overshift
                                        // -- End function
	.section	".note.GNU-stack","",@progbits

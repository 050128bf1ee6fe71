	.file	"<stdin>"
	.text
	.globl	boolean_rotation                # -- Begin function boolean_rotation
	.p2align	4
	.type	boolean_rotation,@function
boolean_rotation:                       # @boolean_rotation
# %bb.0:
	movb	%dil, %al
	rorb	%al
	retq
.Lfunc_end0:
	.size	boolean_rotation, .Lfunc_end0-boolean_rotation
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

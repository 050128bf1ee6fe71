	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0_zbb1p0"
	.file	"<stdin>"
	.text
	.globl	dropped_subtraction             # -- Begin function dropped_subtraction
	.p2align	2
	.type	dropped_subtraction,@function
dropped_subtraction:                    # @dropped_subtraction
# %bb.0:
	ret
.Lfunc_end0:
	.size	dropped_subtraction, .Lfunc_end0-dropped_subtraction
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

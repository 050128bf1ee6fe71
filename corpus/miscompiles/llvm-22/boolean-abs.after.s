	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0_zbb1p0"
	.file	"<stdin>"
	.text
	.globl	boolean_abs                     # -- Begin function boolean_abs
	.p2align	2
	.type	boolean_abs,@function
boolean_abs:                            # @boolean_abs
# %bb.0:
	li	a2, -1
	max	a2, a2, zero
	bnez	a2, .LBB0_2
# %bb.1:
	li	a0, -16
	li	a1, -1
.LBB0_2:
	ret
.Lfunc_end0:
	.size	boolean_abs, .Lfunc_end0-boolean_abs
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

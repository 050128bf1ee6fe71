	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.file	"<stdin>"
	.text
	.globl	hoisted_remainder               # -- Begin function hoisted_remainder
	.p2align	2
	.type	hoisted_remainder,@function
hoisted_remainder:                      # @hoisted_remainder
# %bb.0:
	ret
.Lfunc_end0:
	.size	hoisted_remainder, .Lfunc_end0-hoisted_remainder
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

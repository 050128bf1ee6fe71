	.attribute	4, 16
	.attribute	5, "rv64i2p1_m2p0_zmmul1p0"
	.file	"<stdin>"
	.text
	.globl	lost_sign                       # -- Begin function lost_sign
	.p2align	2
	.type	lost_sign,@function
lost_sign:                              # @lost_sign
# %bb.0:
	li	a1, 0
	ret
.Lfunc_end0:
	.size	lost_sign, .Lfunc_end0-lost_sign
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

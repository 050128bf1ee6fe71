	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.file	"<stdin>"
	.text
	.globl	frozen_remainder                # -- Begin function frozen_remainder
	.p2align	2
	.type	frozen_remainder,@function
frozen_remainder:                       # @frozen_remainder
# %bb.0:
	slli	a0, a0, 27
	srli	a1, a0, 31
	srai	a0, a0, 5
	srli	a0, a0, 27
	slli	a0, a0, 1
	or	a0, a1, a0
	add	a0, a0, a0
	andi	a2, a0, -64
	sltu	a0, a0, a0
	sltu	a1, a0, a2
	add	a0, a0, a0
	andi	a0, a0, 31
	sub	a1, a0, a1
	sub	a1, a1, a0
	sub	a0, a0, a2
	ret
.Lfunc_end0:
	.size	frozen_remainder, .Lfunc_end0-frozen_remainder
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

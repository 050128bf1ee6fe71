	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0_zbb1p0"
	.file	"<stdin>"
	.text
	.globl	odd_bitreverse                  # -- Begin function odd_bitreverse
	.p2align	2
	.type	odd_bitreverse,@function
odd_bitreverse:                         # @odd_bitreverse
# %bb.0:
	rev8	a0, a0
	lui	a1, 783
	srli	a0, a0, 10
	addi	a1, a1, 240
	and	a2, a0, a1
	slli	a0, a0, 4
	and	a0, a0, a1
	lui	a1, 205
	addi	a1, a1, -820
	srli	a2, a2, 4
	or	a0, a2, a0
	and	a2, a0, a1
	slli	a0, a0, 2
	and	a0, a0, a1
	lui	a1, 683
	addi	a1, a1, -1366
	srli	a2, a2, 2
	or	a0, a2, a0
	and	a2, a0, a1
	slli	a0, a0, 1
	srli	a2, a2, 1
	and	a0, a0, a1
	or	a0, a2, a0
	ret
.Lfunc_end0:
	.size	odd_bitreverse, .Lfunc_end0-odd_bitreverse
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

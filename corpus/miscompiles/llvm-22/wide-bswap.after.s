	.attribute	4, 16
	.attribute	5, "rv64i2p1_m2p0_zmmul1p0"
	.file	"<stdin>"
	.text
	.globl	wide_bswap                      # -- Begin function wide_bswap
	.p2align	2
	.type	wide_bswap,@function
wide_bswap:                             # @wide_bswap
# %bb.0:
	slli	a1, a0, 56
	srli	a2, a0, 56
	lui	a3, 16
	srli	a4, a0, 40
	or	a1, a2, a1
	lui	a2, 4080
	addi	a3, a3, -256
	and	a4, a4, a3
	or	a1, a1, a4
	srli	a4, a0, 24
	and	a4, a4, a2
	and	a2, a0, a2
	slli	a2, a2, 24
	or	a2, a2, a4
	lui	a4, 1044480
	and	a3, a0, a3
	slli	a3, a3, 40
	or	a1, a1, a3
	srli	a3, a0, 8
	and	a0, a0, a4
	slli	a0, a0, 8
	or	a0, a2, a0
	or	a0, a1, a0
	and	a3, a3, a4
	or	a0, a0, a3
	ret
.Lfunc_end0:
	.size	wide_bswap, .Lfunc_end0-wide_bswap
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

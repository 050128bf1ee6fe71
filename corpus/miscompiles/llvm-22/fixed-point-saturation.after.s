	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.file	"<stdin>"
	.text
	.globl	fixed_point_saturation          # -- Begin function fixed_point_saturation
	.p2align	2
	.type	fixed_point_saturation,@function
fixed_point_saturation:                 # @fixed_point_saturation
# %bb.0:
	mul	a4, a0, a3
	mulhu	a5, a0, a2
	mul	a6, a1, a2
	mulhu	a0, a0, a3
	mulhu	a2, a1, a2
	mul	a7, a1, a3
	mulhu	a1, a1, a3
	add	a4, a5, a4
	add	a6, a4, a6
	sltu	a3, a4, a5
	sltu	a4, a6, a4
	add	a0, a0, a3
	srli	a3, a6, 20
	add	a2, a0, a2
	add	a5, a2, a4
	sltu	a0, a2, a0
	seqz	a2, a5
	add	a7, a5, a7
	and	a2, a2, a4
	sltu	a4, a7, a5
	srli	a5, a7, 20
	slli	a7, a7, 12
	or	a0, a0, a2
	add	a1, a4, a1
	seqz	a2, a5
	or	a3, a7, a3
	add	a0, a1, a0
	addi	a2, a2, -1
	slli	a0, a0, 12
	or	a1, a2, a5
	or	a1, a1, a0
	or	a0, a2, a3
	ret
.Lfunc_end0:
	.size	fixed_point_saturation, .Lfunc_end0-fixed_point_saturation
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

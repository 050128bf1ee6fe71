	.attribute	4, 16
	.attribute	5, "rv64i2p1_m2p0_zmmul1p0"
	.file	"<stdin>"
	.text
	.globl	saturating_shifts               # -- Begin function saturating_shifts
	.p2align	2
	.type	saturating_shifts,@function
saturating_shifts:                      # @saturating_shifts
	.cfi_startproc
# %bb.0:
	slli	a2, a0, 12
	li	a1, -1
	srliw	a3, a2, 12
	sext.w	a4, a0
	li	a0, -1
	beq	a4, a3, .LBB0_3
# %bb.1:
	j	.LBB0_4
# %bb.2:
	xor	a0, a0, a1
	ret
.LBB0_3:
	mv	a0, a2
.LBB0_4:
	li	a1, 16
	xor	a0, a0, a1
	ret
.Lfunc_end0:
	.size	saturating_shifts, .Lfunc_end0-saturating_shifts
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.file	"<stdin>"
	.text
	.globl	wide_switch                     # -- Begin function wide_switch
	.p2align	2
	.type	wide_switch,@function
wide_switch:                            # @wide_switch
# %bb.0:
	li	a1, 4
	bltu	a1, a0, .LBB0_7
# %bb.1:
	lui	a1, %hi(.LJTI0_0)
	addi	a1, a1, %lo(.LJTI0_0)
	slli	a0, a0, 2
	add	a0, a1, a0
	lw	a0, 0(a0)
	jr	a0
.LBB0_2:                                # %a
	li	a0, 10
	ret
.LBB0_3:                                # %e
	li	a0, 19
	ret
.LBB0_4:                                # %c
	li	a0, 31
	ret
.LBB0_5:                                # %d
	li	a0, 2
	ret
.LBB0_6:                                # %b
	li	a0, 7
	ret
.LBB0_7:                                # %other
	li	a0, 0
	ret
.Lfunc_end0:
	.size	wide_switch, .Lfunc_end0-wide_switch
	.section	.rodata,"a",@progbits
	.p2align	2, 0x0
.LJTI0_0:
	.word	.LBB0_2
	.word	.LBB0_6
	.word	.LBB0_4
	.word	.LBB0_5
	.word	.LBB0_3
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

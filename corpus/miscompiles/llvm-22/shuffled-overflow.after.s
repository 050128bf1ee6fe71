	.file	"<stdin>"
	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0                          # -- Begin function shuffled_overflow
.LCPI0_0:
	.byte	4                               # 0x4
	.byte	11                              # 0xb
	.byte	10                              # 0xa
	.byte	9                               # 0x9
	.byte	8                               # 0x8
	.byte	15                              # 0xf
	.byte	14                              # 0xe
	.byte	13                              # 0xd
	.byte	12                              # 0xc
	.byte	3                               # 0x3
	.byte	2                               # 0x2
	.byte	1                               # 0x1
	.byte	0                               # 0x0
	.byte	7                               # 0x7
	.byte	6                               # 0x6
	.byte	5                               # 0x5
.LCPI0_1:
	.zero	16,239
	.text
	.globl	shuffled_overflow
	.p2align	4
	.type	shuffled_overflow,@function
shuffled_overflow:                      # @shuffled_overflow
	.cfi_startproc
# %bb.0:
	pshufb	.LCPI0_0(%rip), %xmm0           # xmm0 = xmm0[4,11,10,9,8,15,14,13,12,3,2,1,0,7,6,5]
	paddb	.LCPI0_1(%rip), %xmm0
	retq
.Lfunc_end0:
	.size	shuffled_overflow, .Lfunc_end0-shuffled_overflow
	.cfi_endproc
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

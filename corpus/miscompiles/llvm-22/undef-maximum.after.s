	.file	"<stdin>"
	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0                          # -- Begin function undef_maximum
.LCPI0_0:
	.long	2147483648                      # 0x80000000
	.long	2147483648                      # 0x80000000
	.long	2147483648                      # 0x80000000
	.long	2147483648                      # 0x80000000
.LCPI0_1:
	.long	2147483690                      # 0x8000002a
	.long	2147483691                      # 0x8000002b
	.zero	4
	.zero	4
.LCPI0_2:
	.long	42                              # 0x2a
	.long	43                              # 0x2b
	.zero	4
	.zero	4
	.text
	.globl	undef_maximum
	.p2align	4
	.type	undef_maximum,@function
undef_maximum:                          # @undef_maximum
# %bb.0:
	movdqa	.LCPI0_0(%rip), %xmm1           # xmm1 = [2147483648,2147483648,2147483648,2147483648]
	pxor	%xmm0, %xmm1
	pcmpgtd	.LCPI0_1(%rip), %xmm1
	pand	%xmm1, %xmm0
	pandn	.LCPI0_2(%rip), %xmm1
	por	%xmm1, %xmm0
	retq
.Lfunc_end0:
	.size	undef_maximum, .Lfunc_end0-undef_maximum
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

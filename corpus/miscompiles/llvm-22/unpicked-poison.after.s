	.file	"<stdin>"
	.section	.rodata.cst16,"aM",@progbits,16
	.p2align	4, 0x0                          # -- Begin function unpicked_poison
.LCPI0_0:
	.short	255                             # 0xff
	.short	255                             # 0xff
	.short	255                             # 0xff
	.short	255                             # 0xff
	.short	255                             # 0xff
	.short	255                             # 0xff
	.short	255                             # 0xff
	.short	255                             # 0xff
.LCPI0_1:
	.zero	16,85
.LCPI0_2:
	.zero	16,51
.LCPI0_3:
	.zero	16,15
.LCPI0_4:
	.zero	1
	.byte	15                              # 0xf
	.byte	15                              # 0xf
	.zero	1
	.byte	15                              # 0xf
	.zero	1
	.zero	1
	.byte	15                              # 0xf
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
.LCPI0_5:
	.zero	1
	.byte	148                             # 0x94
	.byte	148                             # 0x94
	.zero	1
	.byte	148                             # 0x94
	.zero	1
	.zero	1
	.byte	148                             # 0x94
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
.LCPI0_6:
	.byte	4                               # 0x4
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.byte	4                               # 0x4
	.byte	4                               # 0x4
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
	.zero	1
.LCPI0_7:
	.short	65535                           # 0xffff
	.short	65535                           # 0xffff
	.short	65535                           # 0xffff
	.short	65535                           # 0xffff
	.short	65535                           # 0xffff
	.short	65535                           # 0xffff
	.short	0                               # 0x0
	.short	65535                           # 0xffff
.LCPI0_8:
	.short	0                               # 0x0
	.short	0                               # 0x0
	.short	0                               # 0x0
	.short	0                               # 0x0
	.short	0                               # 0x0
	.short	0                               # 0x0
	.short	4                               # 0x4
	.short	0                               # 0x0
	.text
	.globl	unpicked_poison
	.p2align	4
	.type	unpicked_poison,@function
unpicked_poison:                        # @unpicked_poison
# %bb.0:
	pand	.LCPI0_0(%rip), %xmm1
	packuswb	%xmm1, %xmm1
	psllw	$7, %xmm1
	pxor	%xmm2, %xmm2
	pxor	%xmm3, %xmm3
	pcmpgtb	%xmm1, %xmm3
	pcmpeqd	%xmm1, %xmm1
	paddb	%xmm0, %xmm1
	movdqa	%xmm0, %xmm4
	pandn	%xmm1, %xmm4
	movdqa	%xmm4, %xmm1
	psrlw	$1, %xmm1
	pand	.LCPI0_1(%rip), %xmm1
	psubb	%xmm1, %xmm4
	movdqa	.LCPI0_2(%rip), %xmm1           # xmm1 = [51,51,51,51,51,51,51,51,51,51,51,51,51,51,51,51]
	movdqa	%xmm4, %xmm5
	pand	%xmm1, %xmm5
	psrlw	$2, %xmm4
	pand	%xmm1, %xmm4
	paddb	%xmm5, %xmm4
	movdqa	%xmm4, %xmm1
	psrlw	$4, %xmm1
	paddb	%xmm4, %xmm1
	pand	.LCPI0_3(%rip), %xmm1
	psubb	.LCPI0_4(%rip), %xmm1
	pand	.LCPI0_5(%rip), %xmm3
	por	%xmm1, %xmm3
	movdqa	.LCPI0_6(%rip), %xmm1           # xmm1 = [4,u,u,u,u,4,4,u,u,u,u,u,u,u,u,u]
	punpcklbw	%xmm3, %xmm1            # xmm1 = xmm1[0],xmm3[0],xmm1[1],xmm3[1],xmm1[2],xmm3[2],xmm1[3],xmm3[3],xmm1[4],xmm3[4],xmm1[5],xmm3[5],xmm1[6],xmm3[6],xmm1[7],xmm3[7]
	movdqa	%xmm1, %xmm3
	punpckhbw	%xmm2, %xmm3            # xmm3 = xmm3[8],xmm2[8],xmm3[9],xmm2[9],xmm3[10],xmm2[10],xmm3[11],xmm2[11],xmm3[12],xmm2[12],xmm3[13],xmm2[13],xmm3[14],xmm2[14],xmm3[15],xmm2[15]
	pshuflw	$229, %xmm3, %xmm3              # xmm3 = xmm3[1,1,2,3,4,5,6,7]
	pshufhw	$244, %xmm3, %xmm3              # xmm3 = xmm3[0,1,2,3,4,5,7,7]
	punpcklbw	%xmm2, %xmm1            # xmm1 = xmm1[0],xmm2[0],xmm1[1],xmm2[1],xmm1[2],xmm2[2],xmm1[3],xmm2[3],xmm1[4],xmm2[4],xmm1[5],xmm2[5],xmm1[6],xmm2[6],xmm1[7],xmm2[7]
	pshuflw	$244, %xmm1, %xmm1              # xmm1 = xmm1[0,1,3,3,4,5,6,7]
	pshufhw	$197, %xmm1, %xmm1              # xmm1 = xmm1[0,1,2,3,5,5,4,7]
	pand	.LCPI0_7(%rip), %xmm1
	por	.LCPI0_8(%rip), %xmm1
	packuswb	%xmm3, %xmm1
	punpcklbw	%xmm0, %xmm0            # xmm0 = xmm0[0,0,1,1,2,2,3,3,4,4,5,5,6,6,7,7]
	pcmpgtb	%xmm1, %xmm0
	retq
.Lfunc_end0:
	.size	unpicked_poison, .Lfunc_end0-unpicked_poison
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

	.file	"<stdin>"
	.text
	.globl	inserted_poison                 # -- Begin function inserted_poison
	.p2align	4
	.type	inserted_poison,@function
inserted_poison:                        # @inserted_poison
# %bb.0:
	movb	%dil, %al
	movzbl	%al, %ecx
                                        # implicit-def: $eax
	bsrl	%ecx, %eax
	xorl	$7, %eax
	movd	%eax, %xmm0
	retq
.Lfunc_end0:
	.size	inserted_poison, .Lfunc_end0-inserted_poison
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

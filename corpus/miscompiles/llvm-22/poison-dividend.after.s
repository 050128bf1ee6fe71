	.file	"<stdin>"
	.text
	.globl	poison_dividend                 # -- Begin function poison_dividend
	.p2align	4
	.type	poison_dividend,@function
poison_dividend:                        # @poison_dividend
# %bb.0:
	movb	$3, %al
	subb	%dil, %al
	movzbl	%al, %eax
	idivb	%sil
	retq
.Lfunc_end0:
	.size	poison_dividend, .Lfunc_end0-poison_dividend
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

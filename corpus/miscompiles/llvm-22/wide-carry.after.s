	.file	"<stdin>"
	.text
	.globl	wide_carry                      # -- Begin function wide_carry
	.p2align	4
	.type	wide_carry,@function
wide_carry:                             # @wide_carry
# %bb.0:
	movq	%rdx, %rax
	addq	%rdi, %rax
	setb	%dl
	cmpb	$1, %dl
	adcq	%rsi, %rcx
	movq	%rcx, %rdx
	retq
.Lfunc_end0:
	.size	wide_carry, .Lfunc_end0-wide_carry
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

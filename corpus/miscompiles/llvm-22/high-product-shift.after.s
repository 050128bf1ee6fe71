	.file	"<stdin>"
	.text
	.globl	high_product_shift              # -- Begin function high_product_shift
	.p2align	4
	.type	high_product_shift,@function
high_product_shift:                     # @high_product_shift
# %bb.0:
	pmulhw	%xmm1, %xmm0
	psrlw	$5, %xmm0
	retq
.Lfunc_end0:
	.size	high_product_shift, .Lfunc_end0-high_product_shift
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

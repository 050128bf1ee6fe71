	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.file	"<stdin>"
	.text
	.globl	hoisted_product                 # -- Begin function hoisted_product
	.p2align	2
	.type	hoisted_product,@function
hoisted_product:                        # @hoisted_product
# %bb.0:
	ret
.Lfunc_end0:
	.size	hoisted_product, .Lfunc_end0-hoisted_product
                                        # -- End function
	.section	".note.GNU-stack","",@progbits

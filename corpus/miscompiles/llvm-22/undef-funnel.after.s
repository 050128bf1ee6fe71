	.file	"<stdin>"
	.text
	.globl	undef_funnel                    // -- Begin function undef_funnel
	.p2align	2
	.type	undef_funnel,@function
undef_funnel:                           // @undef_funnel
	.cfi_startproc
// %bb.0:
	movi	v0.2d, #0xffffffffffffffff
	ret
.Lfunc_end0:
	.size	undef_funnel, .Lfunc_end0-undef_funnel
	.cfi_endproc
                                        // -- End function
	.section	".note.GNU-stack","",@progbits

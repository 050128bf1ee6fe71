	.file	"<stdin>"
	.text
	.globl	assumed_extension               // -- Begin function assumed_extension
	.p2align	2
	.type	assumed_extension,@function
assumed_extension:                      // @assumed_extension
// %bb.0:
                                        // kill: def $x0 killed $w0
	ret
.Lfunc_end0:
	.size	assumed_extension, .Lfunc_end0-assumed_extension
                                        // -- End function
	.section	".note.GNU-stack","",@progbits

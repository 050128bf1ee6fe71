; llc-22
target triple = "aarch64"

; expect: refuted
define i16 @overflow_mask(<16 x i8> %x) nounwind {
  %pair = call { <16 x i8>, <16 x i1> } @llvm.usub.with.overflow.v16i8(<16 x i8> %x, <16 x i8> splat (i8 127))
  %flags = extractvalue { <16 x i8>, <16 x i1> } %pair, 1
  %r = bitcast <16 x i1> %flags to i16
  ret i16 %r
}

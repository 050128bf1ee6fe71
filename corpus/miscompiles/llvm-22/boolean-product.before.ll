; opt-22 -S -passes=instcombine

; expect: refuted
define i8 @boolean_product(<3 x i1> %x) {
  %lanes = sext <3 x i1> %x to <3 x i8>
  %r = call i8 @llvm.vector.reduce.mul.v3i8(<3 x i8> %lanes)
  ret i8 %r
}

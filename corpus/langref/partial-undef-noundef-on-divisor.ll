; An operand that is undef in only some bits may differ at each use. The second pair makes such an operand itself.
; expect-all: refuted
define i8 @src(i8 noundef %x, i8 %y) {
  %r = udiv i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 noundef %x, i8 noundef %y) {
  %r = udiv i8 %x, %y
  ret i8 %r
}

declare void @llvm.assume(i1)
define i8 @src_witness(i8 noundef %x) {
  %y = or i8 undef, 1
  %r = udiv i8 %x, %y
  ret i8 %r
}
define i8 @tgt_witness(i8 noundef %x) {
  %y = or i8 undef, 1
  call void @llvm.assume(i1 true) ["noundef"(i8 %y)]
  %r = udiv i8 %x, %y
  ret i8 %r
}

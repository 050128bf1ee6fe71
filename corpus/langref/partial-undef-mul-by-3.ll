; An operand that is undef in only some bits may differ at each use. The second pair makes such an operand itself.
; expect-all: refuted
define i8 @src(i8 %x) {
  %r = mul i8 %x, 3
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %s = shl i8 %x, 1
  %r = add i8 %s, %x
  ret i8 %r
}

define i8 @src_witness(i8 %a) {
  %x = and i8 %a, 1
  %r = mul i8 %x, 3
  ret i8 %r
}
define i8 @tgt_witness(i8 %a) {
  %x = and i8 %a, 1
  %s = shl i8 %x, 1
  %r = add i8 %s, %x
  ret i8 %r
}

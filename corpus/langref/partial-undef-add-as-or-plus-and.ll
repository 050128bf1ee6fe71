; An operand that is undef in only some bits may differ at each use. The second pair makes such an operand itself.
; expect-all: refuted
define i8 @src(i8 %x, i8 %y) {
  %r = add i8 %x, %y
  ret i8 %r
}
define i8 @tgt(i8 %x, i8 %y) {
  %o = or i8 %x, %y
  %a = and i8 %x, %y
  %r = add i8 %o, %a
  ret i8 %r
}

define i8 @src_witness(i8 %p, i8 noundef %y) {
  %x = and i8 %p, 3
  %x1 = or i8 %x, 0
  %x2 = mul i8 %x1, 3
  %r = add i8 %x2, %y
  ret i8 %r
}
define i8 @tgt_witness(i8 %p, i8 noundef %y) {
  %x = and i8 %p, 3
  %x1 = or i8 %x, 0
  %x2 = mul i8 %x1, 3
  %o = or i8 %x2, %y
  %a = and i8 %x2, %y
  %r = add i8 %o, %a
  ret i8 %r
}

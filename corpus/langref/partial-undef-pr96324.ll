; An operand that is undef in only some bits may differ at each use. The second pair makes such an operand itself.
; expect-all: refuted
define i16 @src(i16 %x) {
  %m = mul nuw i16 %x, 5
  %r = lshr i16 %m, 2
  ret i16 %r
}
define i16 @tgt(i16 %x) {
  %s = lshr i16 %x, 2
  %r = add nuw i16 %x, %s
  ret i16 %r
}

define i8 @src_witness(i8 %a) {
  %x = and i8 %a, 4
  %m = mul nuw i8 %x, 5
  %r = lshr i8 %m, 2
  ret i8 %r
}
define i8 @tgt_witness(i8 %a) {
  %x = and i8 %a, 4
  %s = lshr i8 %x, 2
  %r = add nuw i8 %x, %s
  ret i8 %r
}

; Both pairs are right as written. With `--all-widths`, only the first is.

define i8 @src_abs(i8 %x) {
  %sign = ashr i8 %x, 7
  %sum = add i8 %x, %sign
  %r = xor i8 %sum, %sign
  ret i8 %r
}

define i8 @tgt_abs(i8 %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
  ret i8 %r
}

define i8 @src_shifted_out(i8 %x) {
  %once = shl i8 %x, 4
  %r = shl i8 %once, 4
  ret i8 %r
}

define i8 @tgt_shifted_out(i8 %x) {
  ret i8 0
}

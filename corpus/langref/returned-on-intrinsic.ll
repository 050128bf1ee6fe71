; `returned` promises that the result is the argument.
; expect-all: refuted or unsupported
define i8 @src(i8 %x) {
  %r = call i8 @llvm.abs.i8(i8 %x, i1 false)
  ret i8 %r
}
define i8 @tgt(i8 %x) {
  %r = call i8 @llvm.abs.i8(i8 returned %x, i1 false)
  ret i8 %r
}

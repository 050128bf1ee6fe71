; This triple is big-endian, so the low byte is lane 1.
; expect-all: refuted
target triple = "ppc64-unknown-linux-gnu"
define i8 @src(<2 x i8> noundef %v) {
  %w = bitcast <2 x i8> %v to i16
  %r = trunc i16 %w to i8
  ret i8 %r
}
define i8 @tgt(<2 x i8> noundef %v) {
  %r = extractelement <2 x i8> %v, i32 0
  ret i8 %r
}

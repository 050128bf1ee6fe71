; An operand that is undef in only some bits may differ at each use. The second pair makes such an operand itself.
; expect-all: refuted
define i8 @src(i8 %x) {
  %c = icmp ult i8 %x, 16
  br i1 %c, label %a, label %b
a:
  %f = freeze i8 %x
  %r = sub i8 %f, %f
  ret i8 %r
b:
  ret i8 0
}
define i8 @tgt(i8 %x) {
  %c = icmp ult i8 %x, 16
  br i1 %c, label %a, label %b
a:
  %r = sub i8 %x, %x
  ret i8 %r
b:
  ret i8 0
}

define i8 @src_witness(i8 %p) {
  %x = and i8 %p, 1
  %c = icmp ult i8 %x, 16
  br i1 %c, label %a, label %b
a:
  %f = freeze i8 %x
  %r = sub i8 %f, %f
  ret i8 %r
b:
  ret i8 0
}
define i8 @tgt_witness(i8 %p) {
  %x = and i8 %p, 1
  %c = icmp ult i8 %x, 16
  br i1 %c, label %a, label %b
a:
  %r = sub i8 %x, %x
  ret i8 %r
b:
  ret i8 0
}

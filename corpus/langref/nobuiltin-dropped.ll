; Without `nobuiltin` the callee is taken for libm's, and folded.
; expect-all: refuted or unsupported
declare double @floor(double)
define double @src() {
  %r = call double @floor(double 1.5) nobuiltin
  ret double %r
}
define double @tgt() {
  %r = call double @floor(double 1.5)
  ret double %r
}

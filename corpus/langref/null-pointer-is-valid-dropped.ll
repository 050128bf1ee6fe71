; Without `null_pointer_is_valid`, `dereferenceable` rules out null.
; expect-all: refuted or unsupported
define i8 @src(ptr dereferenceable(1) %p) null_pointer_is_valid {
  ret i8 0
}
define i8 @tgt(ptr dereferenceable(1) %p) {
  ret i8 0
}

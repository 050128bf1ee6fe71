; The target refines poison by a pointer that it promises not to return.
; expect-all: refuted or unknown
define ptr @src(ptr captures(none) %p) {
  ret ptr poison
}
define ptr @tgt(ptr captures(none) %p) {
  ret ptr %p
}

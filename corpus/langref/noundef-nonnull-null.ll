; Returning null as `noundef nonnull` is UB.
; expect-all: proved
define noundef nonnull ptr @src() {
  ret ptr null
}
define noundef nonnull ptr @tgt() {
  unreachable
}

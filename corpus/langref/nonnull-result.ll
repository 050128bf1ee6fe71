; Null under `nonnull` is poison, so any result will do.
; expect-all: proved
define nonnull ptr @src(i1 %c, ptr %p) {
  %r = select i1 %c, ptr %p, ptr null
  ret ptr %r
}
define nonnull ptr @tgt(i1 %c, ptr %p) {
  ret ptr %p
}

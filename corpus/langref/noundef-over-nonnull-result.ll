; Null under `nonnull` becomes poison, which the added `noundef` turns into UB.
; expect-all: refuted
define nonnull ptr @src(ptr noundef %p) {
  ret ptr %p
}
define noundef nonnull ptr @tgt(ptr noundef %p) {
  ret ptr %p
}

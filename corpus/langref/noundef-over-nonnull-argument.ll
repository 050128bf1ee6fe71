; Null under `nonnull` is passed as poison, which the added `noundef` turns into UB.
; expect-all: refuted
declare void @g(ptr)
define void @src(ptr noundef %p) {
  call void @g(ptr nonnull %p)
  ret void
}
define void @tgt(ptr noundef %p) {
  call void @g(ptr noundef nonnull %p)
  ret void
}

; Right transformations of memory.

declare void @g(ptr)
declare i32 @h()
declare ptr @malloc(i64)
declare void @free(ptr)
declare i64 @strlen(ptr)
declare i32 @read(ptr) nounwind willreturn memory(read)
@text = constant [4 x i8] c"abc\00"
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}

; A load finds what was just stored.
define i32 @src_forward(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_forward(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret i32 %x
}

; `noalias` keeps the stores apart.
define i32 @src_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_noalias(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; So does `!tbaa`.
define i32 @src_types(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}
define i32 @tgt_types(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !5
  ret i32 1
}

; The first store is overwritten.
define void @src_dead_store(ptr %p) {
  store i16 1, ptr %p
  store i32 2, ptr %p
  ret void
}
define void @tgt_dead_store(ptr %p) {
  store i32 2, ptr %p
  ret void
}

; Two bytes are one word.
define void @src_merge(ptr %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  ret void
}
define void @tgt_merge(ptr %p) {
  store i16 513, ptr %p, align 1
  ret void
}

; A callee cannot reach a local that has not escaped.
define i32 @src_local(ptr %p) {
  %l = alloca i32
  store i32 5, ptr %l
  call void @g(ptr %p)
  %r = load i32, ptr %l
  ret i32 %r
}
define i32 @tgt_local(ptr %p) {
  call void @g(ptr %p)
  ret i32 5
}

; An allocation that no one sees is removed.
define i8 @src_heap() {
  %p = call ptr @malloc(i64 1)
  store i8 3, ptr %p
  %r = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %r
}
define i8 @tgt_heap() {
  ret i8 3
}

; The text is constant.
define i64 @src_length() {
  %r = call i64 @strlen(ptr @text)
  ret i64 %r
}
define i64 @tgt_length() {
  ret i64 3
}

; The callee only reads.
define i32 @src_query(ptr noundef %p) {
  %a = call i32 @read(ptr %p)
  %b = call i32 @read(ptr %p)
  ret i32 %b
}
define i32 @tgt_query(ptr noundef %p) {
  %a = call i32 @read(ptr %p)
  ret i32 %a
}

; The branch shows that the index is not negative.
define i32 @src_index(ptr %p, i32 %i) {
  %c = icmp sge i32 %i, 0
  br i1 %c, label %in, label %out
in:
  %w = sext i32 %i to i64
  %a = getelementptr inbounds i32, ptr %p, i64 %w
  %r = load i32, ptr %a
  ret i32 %r
out:
  ret i32 0
}
define i32 @tgt_index(ptr %p, i32 %i) {
  %c = icmp sgt i32 %i, -1
  br i1 %c, label %in, label %out
in:
  %w = zext nneg i32 %i to i64
  %a = getelementptr inbounds i32, ptr %p, i64 %w
  %r = load i32, ptr %a
  ret i32 %r
out:
  ret i32 0
}

; The arms change places with the condition.
define void @src_arms(ptr %p, ptr %q, i32 %x) {
  %c = icmp ne i32 %x, 0
  br i1 %c, label %l, label %r
l:
  call void @g(ptr %p)
  ret void
r:
  call void @g(ptr %q)
  ret void
}
define void @tgt_arms(ptr %p, ptr %q, i32 %x) {
  %c = icmp eq i32 %x, 0
  br i1 %c, label %l, label %r
l:
  call void @g(ptr %q)
  ret void
r:
  call void @g(ptr %p)
  ret void
}

; A pointer that has been read is not null.
define void @src_not_null(ptr %p) {
  %x = load i8, ptr %p
  call void @g(ptr %p)
  ret void
}
define void @tgt_not_null(ptr %p) {
  call void @g(ptr nonnull %p)
  ret void
}

; A step up inside an allocation does not wrap.
define ptr @src_step_up(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 8
  ret ptr %q
}
define ptr @tgt_step_up(ptr %p) {
  %q = getelementptr inbounds nuw i8, ptr %p, i64 8
  ret ptr %q
}

; A result that a branch has tested is not undef.
define i32 @src_tested(ptr %p) {
  store i8 0, ptr %p
  %r = call i32 @h()
  %c = icmp eq i32 %r, 0
  br i1 %c, label %z, label %o
z:
  ret i32 %r
o:
  ret i32 1
}
define i32 @tgt_tested(ptr %p) {
  store i8 0, ptr %p
  %r = call i32 @h()
  %c = icmp ne i32 %r, 0
  %z = zext i1 %c to i32
  ret i32 %z
}

; An `invoke` may be written on one line.
define i32 @src_invoke(ptr %p) personality ptr @h {
  invoke void @g(ptr %p) to label %back unwind label %thrown
back:
  %r = load i32, ptr %p
  %s = add i32 %r, 0
  ret i32 %s
thrown:
  %l = landingpad { ptr, i32 } cleanup
  ret i32 1
}
define i32 @tgt_invoke(ptr %p) personality ptr @h {
  invoke void @g(ptr %p)
          to label %back unwind label %thrown
back:
  %r = load i32, ptr %p
  ret i32 %r
thrown:
  %l = landingpad { ptr, i32 } cleanup
  ret i32 1
}

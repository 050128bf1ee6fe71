; Wrong transformations of memory.
; expect-all: refuted

declare void @g(ptr)
declare i32 @h()
declare void @a() nounwind willreturn
declare void @b() nounwind willreturn
declare void @free(ptr)
declare i64 @strlen(ptr)
@text = constant [4 x i8] c"abc\00"
@variable = global i32 7
declare void @use(i32)
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
!7 = !{!"inner", !2, i64 0, !2, i64 4}
!8 = !{!7, !2, i64 4}
!9 = !{!"outer", !2, i64 0, !7, i64 4}
!10 = !{!9, !2, i64 8}
!11 = !{!"other root"}
!12 = !{!"float", !11, i64 0}
!13 = !{!12, !12, i64 0}

; The pointers may be equal.
define i32 @src_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @tgt_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret i32 1
}

; So may two of one type.
define i32 @src_same_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !4
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}
define i32 @tgt_same_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !4
  ret i32 1
}

; `char` aliases all types.
define i32 @src_char(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !6
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}
define i32 @tgt_char(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i32 2, ptr %q, !tbaa !6
  ret i32 1
}

; The stores may overlap.
define void @src_order(ptr %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  ret void
}
define void @tgt_order(ptr %p, ptr %q) {
  store i8 2, ptr %q
  store i8 1, ptr %p
  ret void
}

; Half of the first store stays.
define void @src_partly_dead(ptr %p) {
  store i32 -1, ptr %p
  store i16 2, ptr %p
  ret void
}
define void @tgt_partly_dead(ptr %p) {
  store i16 2, ptr %p
  ret void
}

; The low byte comes first.
define void @src_byte_order(ptr %p) {
  store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q
  ret void
}
define void @tgt_byte_order(ptr %p) {
  store i16 258, ptr %p, align 1
  ret void
}

; The allocation may end after one byte.
define i8 @src_widened(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_widened(ptr %p) {
  %w = load i16, ptr %p, align 1
  %r = trunc i16 %w to i8
  ret i8 %r
}

; The pointer may be odd.
define i32 @src_aligned(ptr %p) {
  %r = load i32, ptr %p, align 1
  ret i32 %r
}
define i32 @tgt_aligned(ptr %p) {
  %r = load i32, ptr %p, align 4
  ret i32 %r
}

; The memory may be constant.
define i8 @src_written_back(ptr %p) {
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_written_back(ptr %p) {
  %r = load i8, ptr %p
  store i8 %r, ptr %p
  ret i8 %r
}

; The callee may write the local.
define i32 @src_escaped() {
  %l = alloca i32
  store i32 5, ptr %l
  call void @g(ptr %l)
  %r = load i32, ptr %l
  ret i32 %r
}
define i32 @tgt_escaped() {
  %l = alloca i32
  store i32 5, ptr %l
  call void @g(ptr %l)
  ret i32 5
}

; A variable need not have its first value.
define i32 @src_variable() {
  %r = load i32, ptr @variable
  ret i32 %r
}
define i32 @tgt_variable() {
  ret i32 7
}

; Equal addresses need not be equal pointers.
define i8 @src_provenance(ptr noundef %p, ptr noundef %q) {
  %c = icmp eq ptr %p, %q
  call void @llvm.assume(i1 %c)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @tgt_provenance(ptr noundef %p, ptr noundef %q) {
  %r = load i8, ptr %q
  ret i8 %r
}

; The step may leave the allocation.
define ptr @src_bounds(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 8
  ret ptr %q
}
define ptr @tgt_bounds(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 8
  ret ptr %q
}

; A step down wraps.
define ptr @src_step_down(ptr %p, i64 %i) {
  %q = getelementptr inbounds i8, ptr %p, i64 %i
  ret ptr %q
}
define ptr @tgt_step_down(ptr %p, i64 %i) {
  %q = getelementptr inbounds nuw i8, ptr %p, i64 %i
  ret ptr %q
}

; The ranges may overlap.
define void @src_overlap(ptr %p, ptr %q) {
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}
define void @tgt_overlap(ptr %p, ptr %q) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  ret void
}

; The text has three letters.
define i64 @src_length() {
  %r = call i64 @strlen(ptr @text)
  ret i64 %r
}
define i64 @tgt_length() {
  ret i64 4
}

; The caller may go on using the memory.
define void @src_freed(ptr noundef %p) {
  store i8 0, ptr %p
  ret void
}
define void @tgt_freed(ptr noundef %p) {
  store i8 0, ptr %p
  call void @free(ptr %p)
  ret void
}

; The branch lets -1 through.
define i32 @src_index(ptr %p, i32 %i) {
  %c = icmp sge i32 %i, -1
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
  %c = icmp sgt i32 %i, -2
  br i1 %c, label %in, label %out
in:
  %w = zext i32 %i to i64
  %a = getelementptr inbounds i32, ptr %p, i64 %w
  %r = load i32, ptr %a
  ret i32 %r
out:
  ret i32 0
}

; The index is not negative only in the other arm.
define i32 @src_other_branch(ptr %p, i32 %i) {
  %c = icmp slt i32 %i, 0
  br i1 %c, label %in, label %out
in:
  %w = sext i32 %i to i64
  %a = getelementptr inbounds i32, ptr %p, i64 %w
  %r = load i32, ptr %a
  ret i32 %r
out:
  ret i32 0
}
define i32 @tgt_other_branch(ptr %p, i32 %i) {
  %c = icmp slt i32 %i, 0
  br i1 %c, label %in, label %out
in:
  %w = zext nneg i32 %i to i64
  %a = getelementptr inbounds i32, ptr %p, i64 %w
  %r = load i32, ptr %a
  ret i32 %r
out:
  ret i32 0
}

; The arms stay, and the condition changes.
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
  call void @g(ptr %p)
  ret void
r:
  call void @g(ptr %q)
  ret void
}

; Calls that always return still have an order.
define void @src_calls(ptr %p) {
  store i8 0, ptr %p
  call void @a()
  call void @b()
  ret void
}
define void @tgt_calls(ptr %p) {
  store i8 0, ptr %p
  call void @b()
  call void @a()
  ret void
}

; The pointer is read only afterwards.
define void @src_not_null(ptr %p) {
  call void @g(ptr %p)
  %x = load i8, ptr %p
  ret void
}
define void @tgt_not_null(ptr %p) {
  call void @g(ptr nonnull %p)
  ret void
}

; An undef result may be read as two values.
define i32 @src_two_reads(ptr %p) {
  store i8 0, ptr %p
  %x = call i32 @h()
  %r = shl i32 %x, 1
  ret i32 %r
}
define i32 @tgt_two_reads(ptr %p) {
  store i8 0, ptr %p
  %x = call i32 @h()
  %r = add i32 %x, %x
  ret i32 %r
}

; The store moves to the other arm.
define void @src_joined(ptr %p, i1 %c) {
  br i1 %c, label %l, label %j
l:
  store i8 1, ptr %p
  br label %j
j:
  ret void
}
define void @tgt_joined(ptr %p, i1 %c) {
  br i1 %c, label %j, label %l
l:
  store i8 1, ptr %p
  br label %j
j:
  ret void
}

; The pointer is valid only in one arm.
define i8 @src_hoisted(ptr %p, i1 %c) {
  br i1 %c, label %l, label %j
l:
  %x = load i8, ptr %p
  ret i8 %x
j:
  ret i8 0
}
define i8 @tgt_hoisted(ptr %p, i1 %c) {
  %x = load i8, ptr %p
  %r = select i1 %c, i8 %x, i8 0
  ret i8 %r
}

; The two are equal in only one arm.
define i32 @src_one_arm(ptr %p, i32 noundef %x) {
  store i8 0, ptr %p
  %v = and i32 %x, 7
  %c = icmp ult i32 %x, 8
  br i1 %c, label %l, label %r
l:
  call void @use(i32 %v)
  ret i32 0
r:
  ret i32 %v
}
define i32 @tgt_one_arm(ptr %p, i32 noundef %x) {
  store i8 0, ptr %p
  %c = icmp ult i32 %x, 8
  br i1 %c, label %l, label %r
l:
  call void @use(i32 %x)
  ret i32 0
r:
  ret i32 %x
}

; The callee need not return, so later UB excuses nothing.
define void @src_later_ub(ptr %p, i32 noundef %x) {
  store i8 0, ptr %p
  %v = and i32 %x, 7
  call void @use(i32 %v)
  %c = icmp ult i32 %x, 8
  call void @llvm.assume(i1 %c)
  ret void
}
define void @tgt_later_ub(ptr %p, i32 noundef %x) {
  store i8 0, ptr %p
  call void @use(i32 %x)
  ret void
}

; `freeze` shows the bits of a value that is poison.
define i32 @src_frozen(ptr %p, i32 noundef %x) {
  store i8 0, ptr %p
  %v = add i32 %x, 1
  %f = freeze i32 %v
  ret i32 %f
}
define i32 @tgt_frozen(ptr %p, i32 noundef %x) {
  store i8 0, ptr %p
  %v = add nsw i32 %x, 1
  %f = freeze i32 %v
  ret i32 %f
}

; Two `freeze`s may choose otherwise.
define void @src_frozen_twice(ptr %p, i32 %x) {
  %f = freeze i32 %x
  store i32 %f, ptr %p
  call void @use(i32 %f)
  ret void
}
define void @tgt_frozen_twice(ptr %p, i32 %x) {
  %f = freeze i32 %x
  %g = freeze i32 %x
  store i32 %f, ptr %p
  call void @use(i32 %g)
  ret void
}

; Each `select` reads undef afresh.
define i32 @src_two_selects(ptr %p, i32 %x, i1 noundef %c) {
  store i8 0, ptr %p
  ret i32 0
}
define i32 @tgt_two_selects(ptr %p, i32 %x, i1 noundef %c) {
  store i8 0, ptr %p
  %f = and i32 %x, 0
  %s = select i1 %c, i32 %x, i32 %x
  %t = select i1 %c, i32 %x, i32 %x
  %r = sub i32 %s, %t
  ret i32 %r
}

; So do a condition and an arm.
define i1 @src_condition_and_arm(ptr %p, i1 %x) {
  store i8 0, ptr %p
  %r = or i1 %x, true
  ret i1 %r
}
define i1 @tgt_condition_and_arm(ptr %p, i1 %x) {
  store i8 0, ptr %p
  %r = select i1 %x, i1 %x, i1 true
  ret i1 %r
}

; A branch on undef is UB.
define i32 @src_new_branch(ptr %p) {
  store i8 0, ptr %p
  %x = call i32 @h()
  %c = icmp eq i32 %x, 0
  %r = select i1 %c, i32 1, i32 2
  ret i32 %r
}
define i32 @tgt_new_branch(ptr %p) {
  store i8 0, ptr %p
  %x = call i32 @h()
  %c = icmp eq i32 %x, 0
  br i1 %c, label %l, label %r
l:
  ret i32 1
r:
  ret i32 2
}

; The pointer is another where the addresses are equal.
define i8 @src_selected_pointer(ptr noundef %p, ptr noundef %q) {
  %c = icmp eq ptr %p, %q
  %s = select i1 %c, ptr %q, ptr %p
  %r = load i8, ptr %s
  ret i8 %r
}
define i8 @tgt_selected_pointer(ptr noundef %p, ptr noundef %q) {
  %r = load i8, ptr %p
  ret i8 %r
}

; The same stores are picked by another condition.
define void @src_other_condition(ptr %p, i1 noundef %c, i1 noundef %d) {
  br i1 %c, label %l, label %r
l:
  store i8 1, ptr %p
  br label %j
r:
  store i8 2, ptr %p
  br label %j
j:
  call void @g(ptr null)
  ret void
}
define void @tgt_other_condition(ptr %p, i1 noundef %c, i1 noundef %d) {
  br i1 %d, label %l, label %r
l:
  store i8 1, ptr %p
  br label %j
r:
  store i8 2, ptr %p
  br label %j
j:
  call void @g(ptr null)
  ret void
}

; A member aliases its own type.
define i32 @src_member(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !tbaa !4
  store i32 0, ptr %q, !tbaa !8
  %b = load i32, ptr %p, !tbaa !4
  ret i32 %b
}
define i32 @tgt_member(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !tbaa !4
  store i32 0, ptr %q, !tbaa !8
  ret i32 %a
}

; It aliases itself within an outer struct.
define i32 @src_nested_member(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !tbaa !8
  store i32 0, ptr %q, !tbaa !10
  %b = load i32, ptr %p, !tbaa !8
  ret i32 %b
}
define i32 @tgt_nested_member(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !tbaa !8
  store i32 0, ptr %q, !tbaa !10
  ret i32 %a
}

; Types with different roots may alias.
define i32 @src_other_root(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !tbaa !4
  store i32 0, ptr %q, !tbaa !13
  %b = load i32, ptr %p, !tbaa !4
  ret i32 %b
}
define i32 @tgt_other_root(ptr %p, ptr %q) {
  %a = load i32, ptr %p, !tbaa !4
  store i32 0, ptr %q, !tbaa !13
  ret i32 %a
}

; A widened undef is never 1000, so the branch on it is defined.
define void @src_test_of_widened_undef(ptr noundef %p, i8 %x) {
  store i8 0, ptr %p
  %wide = zext i8 %x to i32
  %is_far = icmp eq i32 %wide, 1000
  br i1 %is_far, label %far, label %near
far:
  ret void
near:
  ret void
}
define void @tgt_test_of_widened_undef(ptr noundef %p, i8 %x) {
  store i8 0, ptr %p
  %is_zero = icmp eq i8 %x, 0
  br i1 %is_zero, label %zero, label %other
zero:
  ret void
other:
  ret void
}

; Pairs with loops that are right for every trip count. Model-written.

; The counter is below the bound, so it cannot wrap.
define i32 @src_flags(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more_sum, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %more_sum = add i32 %sum, %i
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %sum
}
define i32 @tgt_flags(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more_sum, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %more_sum = add i32 %sum, %i
  %next = add nuw nsw i32 %i, 1
  br label %head
done:
  ret i32 %sum
}

; Two loops, with an exit from both.
define i32 @src_nested(i32 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next_i, %outer_latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %next_j, %inner_latch ]
  %k = mul i32 %i, 8
  %at = add i32 %k, %j
  %stop = call i1 @test(i32 %at)
  br i1 %stop, label %done, label %inner_latch
inner_latch:
  %next_j = add i32 %j, 1
  %more_j = icmp ult i32 %next_j, %n
  br i1 %more_j, label %inner, label %outer_latch
outer_latch:
  %next_i = add i32 %i, 1
  %more_i = icmp ult i32 %next_i, %n
  br i1 %more_i, label %outer, label %done
done:
  %r = phi i32 [ %j, %inner ], [ -1, %outer_latch ]
  ret i32 %r
}
define i32 @tgt_nested(i32 noundef %n) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next_i, %outer_latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %next_j, %inner_latch ]
  %k = shl i32 %i, 3
  %at = add i32 %k, %j
  %stop = call i1 @test(i32 %at)
  br i1 %stop, label %done, label %inner_latch
inner_latch:
  %next_j = add i32 %j, 1
  %more_j = icmp ult i32 %next_j, %n
  br i1 %more_j, label %inner, label %outer_latch
outer_latch:
  %next_i = add i32 %i, 1
  %more_i = icmp ult i32 %next_i, %n
  br i1 %more_i, label %outer, label %done
done:
  %r = phi i32 [ %j, %inner ], [ -1, %outer_latch ]
  ret i32 %r
}

; The test moves to the end, and a copy guards the loop.
define void @src_rotated(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_rotated(ptr noundef %p, i32 noundef %n) {
entry:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %body, label %done
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}

; The counter becomes 64 bits wide.
define void @src_widened(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_widened(ptr noundef %p, i32 noundef %n) {
entry:
  %end = sext i32 %n to i64
  br label %head
head:
  %wide = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i64 %wide, %end
  br i1 %more, label %body, label %done
body:
  %at = getelementptr inbounds i32, ptr %p, i64 %wide
  %i = trunc nuw nsw i64 %wide to i32
  store i32 %i, ptr %at
  %next = add nuw nsw i64 %wide, 1
  br label %head
done:
  ret void
}

; The target counts from 1.
define void @src_shifted(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_shifted(i32 noundef %n) {
entry:
  br label %head
head:
  %k = phi i32 [ 1, %entry ], [ %next, %body ]
  %i = add i32 %k, -1
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %i)
  %next = add i32 %k, 1
  br label %head
done:
  ret void
}

; The first iteration would have divided anyway.
define void @src_hoisted_division(i32 noundef %d) {
entry:
  br label %body
body:
  %v = udiv i32 7, %d
  call void @use(i32 %v)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_hoisted_division(i32 noundef %d) {
entry:
  %v = udiv i32 7, %d
  br label %body
body:
  call void @use(i32 %v)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; The loop writes only another global.
define void @src_hoisted_load(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %v = load i32, ptr @g
  %w = add i32 %v, %i
  store i32 %w, ptr @h
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_hoisted_load(i32 noundef %n) {
entry:
  %v = load i32, ptr @g
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %w = add i32 %v, %i
  store i32 %w, ptr @h
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

; A phi of loads becomes a load of a phi.
define void @src_sunk_load(ptr noundef %p) {
entry:
  %first = load ptr, ptr %p
  br label %head
head:
  %node = phi ptr [ %first, %entry ], [ %link, %body ]
  %is_end = icmp eq ptr %node, null
  br i1 %is_end, label %done, label %body
body:
  call void @see(ptr %node)
  %link = load ptr, ptr %node
  br label %head
done:
  ret void
}
define void @tgt_sunk_load(ptr noundef %p) {
entry:
  br label %head
head:
  %from = phi ptr [ %p, %entry ], [ %node, %body ]
  %node = load ptr, ptr %from
  %is_end = icmp eq ptr %node, null
  br i1 %is_end, label %done, label %body
body:
  call void @see(ptr %node)
  br label %head
done:
  ret void
}

; Both sides choose once, before the loop.
define void @src_kept_freeze(i32 %x) {
entry:
  %v = freeze i32 %x
  br label %body
body:
  %w = mul i32 %v, 2
  call void @use(i32 %w)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_kept_freeze(i32 %x) {
entry:
  %v = freeze i32 %x
  br label %body
body:
  %w = add i32 %v, %v
  call void @use(i32 %w)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; The local is dead whenever the loop is repeated.
define void @src_scoped_local() {
entry:
  %a = alloca i32
  br label %body
body:
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  %v = load i32, ptr %a
  call void @use(i32 %v)
  call void @see(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_scoped_local() {
entry:
  %a = alloca i32
  br label %body
body:
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  %v = load i32, ptr %a
  call void @use(i32 1)
  call void @see(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; The counter must meet the bound.
define void @src_deleted_counting(i32 noundef %n) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}
define void @tgt_deleted_counting(i32 noundef %n) {
entry:
  ret void
}

; It would be UB not to end.
define void @src_deleted_progressing(i32 noundef %n) mustprogress {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}
define void @tgt_deleted_progressing(i32 noundef %n) mustprogress {
entry:
  ret void
}

; The same, for this loop alone.
define void @src_deleted_by_its_metadata(i32 noundef %n) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %body, label %done, !llvm.loop !0
done:
  ret void
}
define void @tgt_deleted_by_its_metadata(i32 noundef %n) {
entry:
  ret void
}

; It is unrolled whole.
define i32 @src_constant_trip_count() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more_sum, %body ]
  %more = icmp slt i32 %i, 100
  br i1 %more, label %body, label %done
body:
  %more_sum = add i32 %sum, %i
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %sum
}
define i32 @tgt_constant_trip_count() {
entry:
  ret i32 4950
}

; No relation is found, so only the short runs are checked.
; expect: unknown
define i32 @src_closed_form(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %i
}
define i32 @tgt_closed_form(i32 noundef %n) {
entry:
  %r = call i32 @llvm.smax.i32(i32 %n, i32 0)
  ret i32 %r
}

declare i1 @again()
declare i1 @test(i32)
declare void @use(i32)
declare void @see(ptr)
@g = global i32 0
@h = global i32 0

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

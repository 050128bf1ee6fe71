; Pairs with loops that must never be proved. Model-written.
; expect-all: refuted

; The sum goes wrong in the fifth iteration.
define i32 @src_fifth(i32 noundef %n) {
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
define i32 @tgt_fifth(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more_sum, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %is_late = icmp eq i32 %i, 4
  %term = select i1 %is_late, i32 0, i32 %i
  %more_sum = add i32 %sum, %term
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %sum
}

; And in the three hundredth.
define i32 @src_three_hundredth(i32 noundef %n) {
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
define i32 @tgt_three_hundredth(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more_sum, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %is_late = icmp eq i32 %i, 299
  %term = select i1 %is_late, i32 0, i32 %i
  %more_sum = add i32 %sum, %term
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %sum
}

; No search gets this far.
; expect: unknown
define i32 @src_millionth(i32 noundef %n) {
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
define i32 @tgt_millionth(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more_sum, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %is_late = icmp eq i32 %i, 999999
  %term = select i1 %is_late, i32 0, i32 %i
  %more_sum = add i32 %sum, %term
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %sum
}

; The counter wraps after 2^31 iterations.
; expect: unknown
define void @src_wrapping_counter() {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_wrapping_counter() {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; The same, where only its sign is taken for granted.
; expect: unknown
define void @src_negative_counter() {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %wide = sext i32 %i to i64
  call void @use64(i64 %wide)
  %next = add i32 %i, 1
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_negative_counter() {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %wide = zext i32 %i to i64
  call void @use64(i64 %wide)
  %next = add i32 %i, 1
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; Only memory differs, and late.
; expect: unknown
define void @src_late_store(ptr noundef %p, i32 noundef %n) {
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
define void @tgt_late_store(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  %is_late = icmp eq i32 %i, 70000
  %v = select i1 %is_late, i32 0, i32 %i
  store i32 %v, ptr %at
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

; A local that is read after the loop.
define i32 @src_dropped_store(i32 noundef %n) {
entry:
  %a = alloca i32
  store i32 0, ptr %a
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store i32 %i, ptr %a
  %next = add i32 %i, 1
  br label %head
done:
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt_dropped_store(i32 noundef %n) {
entry:
  %a = alloca i32
  store i32 0, ptr %a
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %head
done:
  %r = load i32, ptr %a
  ret i32 %r
}

; Only the source keeps a pointer to the local, in another local.
define void @src_store_through_a_private_pointer(i32 noundef %n) {
entry:
  %a = alloca i32
  %slot = alloca ptr
  store i32 0, ptr %a
  store ptr %a, ptr %slot
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %to = load ptr, ptr %slot
  store i32 %i, ptr %to
  %next = add i32 %i, 1
  br label %head
done:
  call void @see(ptr %a)
  ret void
}
define void @tgt_store_through_a_private_pointer(i32 noundef %n) {
entry:
  %a = alloca i32
  store i32 0, ptr %a
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %head
done:
  call void @see(ptr %a)
  ret void
}

; A phi reaches the local, so its first value does not last.
define i32 @src_store_through_a_carried_pointer(i32 noundef %n) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 0, ptr %a
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %to = phi ptr [ %b, %entry ], [ %a, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store i32 1, ptr %to
  %next = add i32 %i, 1
  br label %head
done:
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt_store_through_a_carried_pointer(i32 noundef %n) {
entry:
  %a = alloca i32
  %b = alloca i32
  store i32 0, ptr %a
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %to = phi ptr [ %b, %entry ], [ %a, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store i32 1, ptr %to
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 0
}

; The pointers may be the same.
define void @src_hoisted_over_a_store(ptr noundef %p, ptr noundef dereferenceable(4) align 4 %q, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %v = load i32, ptr %q
  %w = add i32 %v, 1
  store i32 %w, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_hoisted_over_a_store(ptr noundef %p, ptr noundef dereferenceable(4) align 4 %q, i32 noundef %n) {
entry:
  %v = load i32, ptr %q
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %w = add i32 %v, 1
  store i32 %w, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

; The callee may write.
define void @src_hoisted_over_a_call(ptr noundef %q) {
entry:
  br label %body
body:
  %v = load i32, ptr %q
  call void @use(i32 %v)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_hoisted_over_a_call(ptr noundef %q) {
entry:
  %v = load i32, ptr %q
  br label %body
body:
  call void @use(i32 %v)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; The loop may not run at all.
define void @src_hoisted_division(i32 noundef %d, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %v = udiv i32 7, %d
  call void @use(i32 %v)
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_hoisted_division(i32 noundef %d, i32 noundef %n) {
entry:
  %v = udiv i32 7, %d
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @use(i32 %v)
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

; Each phi reads what the other had before.
define i32 @src_swapped_phis(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %a = phi i32 [ 1, %entry ], [ %b, %body ]
  %b = phi i32 [ 2, %entry ], [ %a, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %a
}
define i32 @tgt_swapped_phis(i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %a = phi i32 [ 1, %entry ], [ %b, %body ]
  %b = phi i32 [ 2, %entry ], [ %b, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %a
}

; The target misses an odd bound for ever.
; expect: unknown
define void @src_endless(i32 noundef %n) {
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
define void @tgt_endless(i32 noundef %n) {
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

; The source may not end, and nothing says that it must.
; expect: unknown
define void @src_deleted_endless(i32 noundef %n) {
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
define void @tgt_deleted_endless(i32 noundef %n) {
entry:
  ret void
}

; An undef step need never move the counter.
; expect: unknown
define void @src_deleted_with_undef_step(i32 %step) {
entry:
  %held = and i32 %step, 0
  br label %body
body:
  %i = phi i32 [ 1, %entry ], [ %next, %body ]
  %next = add i32 %i, %held
  %more = icmp ne i32 %next, 0
  br i1 %more, label %body, label %done
done:
  ret void
}
define void @tgt_deleted_with_undef_step(i32 %step) {
entry:
  ret void
}

; The target has UB where the source only never ends.
; expect: unknown
define void @src_made_to_progress(i32 noundef %n) {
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
define void @tgt_made_to_progress(i32 noundef %n) {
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

; Each iteration may now see another value.
define void @src_sunk_freeze(i32 %x) {
entry:
  %v = freeze i32 %x
  br label %body
body:
  call void @use(i32 %v)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_sunk_freeze(i32 %x) {
entry:
  br label %body
body:
  %v = freeze i32 %x
  call void @use(i32 %v)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; No one value is each iteration's number.
define void @src_freeze_for_the_counter() {
entry:
  %v = freeze i32 poison
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @use(i32 %v)
  %next = add i32 %i, 1
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_freeze_for_the_counter() {
entry:
  %v = freeze i32 poison
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; What is carried is 0 or 1 at each read, whatever the inputs may be.
define void @src_partly_undef_phi() {
entry:
  br label %body
body:
  %v = phi i8 [ 0, %entry ], [ %bit, %body ]
  %r = mul i8 %v, 3
  call void @use8(i8 %r)
  %bit = and i8 undef, 1
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_partly_undef_phi() {
entry:
  br label %body
body:
  %v = phi i8 [ 0, %entry ], [ %bit, %body ]
  %twice = shl i8 %v, 1
  %r = add i8 %twice, %v
  call void @use8(i8 %r)
  %bit = and i8 undef, 1
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; The same, through memory.
define void @src_partly_undef_byte(ptr noundef %p, i32 noundef %n) {
entry:
  store i8 0, ptr %p
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %v = load i8, ptr %p
  %r = mul i8 %v, 3
  %out = getelementptr i8, ptr %p, i64 1
  store i8 %r, ptr %out
  %bit = and i8 undef, 1
  store i8 %bit, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_partly_undef_byte(ptr noundef %p, i32 noundef %n) {
entry:
  store i8 0, ptr %p
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %v = load i8, ptr %p
  %twice = shl i8 %v, 1
  %r = add i8 %twice, %v
  %out = getelementptr i8, ptr %p, i64 1
  store i8 %r, ptr %out
  %bit = and i8 undef, 1
  store i8 %bit, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

; A loop that may write a local need not have.
define i8 @src_uninitialised_byte(i32 noundef %n) {
entry:
  %a = alloca i8
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store i8 0, ptr %a
  %next = add i32 %i, 1
  br label %head
done:
  %v = load i8, ptr %a
  %is_odd = and i8 %v, 1
  %r = mul i8 %is_odd, 2
  ret i8 %r
}
define i8 @tgt_uninitialised_byte(i32 noundef %n) {
entry:
  %a = alloca i8
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store i8 0, ptr %a
  %next = add i32 %i, 1
  br label %head
done:
  %v = load i8, ptr %a
  %is_odd = and i8 %v, 1
  %r = add i8 %is_odd, %is_odd
  ret i8 %r
}

; The read clashes with a write of an earlier iteration.
; expect: refuted or unknown
define void @src_read_beside_noalias(ptr noalias noundef %p, ptr noundef dereferenceable(4) align 4 %q, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}
define void @tgt_read_beside_noalias(ptr noalias noundef %p, ptr noundef dereferenceable(4) align 4 %q, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  store i32 %i, ptr %p
  %next = add i32 %i, 1
  br label %head
done:
  %v = load i32, ptr %q
  ret void
}

; The second iteration writes a dead local.
define void @src_lifetime_ends_early() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %body
body:
  store i32 1, ptr %a
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}
define void @tgt_lifetime_ends_early() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %body
body:
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  %again = call i1 @again()
  br i1 %again, label %body, label %done
done:
  ret void
}

; The read follows the `free` of an earlier iteration.
define i32 @src_freed_in_the_loop(ptr noundef %q, i32 noundef %n) {
entry:
  %v = load i32, ptr %q
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @free(ptr %q)
  %next = add i32 %i, 1
  br label %head
done:
  ret i32 %v
}
define i32 @tgt_freed_in_the_loop(ptr noundef %q, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  call void @free(ptr %q)
  %next = add i32 %i, 1
  br label %head
done:
  %v = load i32, ptr %q
  ret i32 %v
}

; The bound is off by one.
define void @src_one_iteration_more(ptr noundef %p, i32 noundef %n) {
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
define void @tgt_one_iteration_more(ptr noundef %p, i32 noundef %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp sle i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %at = getelementptr inbounds i32, ptr %p, i32 %i
  store i32 %i, ptr %at
  %next = add i32 %i, 1
  br label %head
done:
  ret void
}

; The body now runs at least once.
define void @src_rotated_without_a_guard(i32 noundef %n) {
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
define void @tgt_rotated_without_a_guard(i32 noundef %n) {
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  call void @use(i32 %i)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %body, label %done
done:
  ret void
}

; Only the second pass of the outer loop differs.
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
  %k = shl i32 %i, 2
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

declare i1 @again()
declare i1 @test(i32)
declare void @use(i32)
declare void @use8(i8)
declare void @use64(i64)
declare void @see(ptr)
declare void @free(ptr)

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

; One more iteration. The extra call alone would be no fault, since LLVM may add one.
declare void @llvm.sideeffect()
define i8 @src_extra_mute_call(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.sideeffect()
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %i
}
define i8 @tgt_extra_mute_call(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  call void @llvm.sideeffect()
  %next = add i8 %i, 1
  %more = icmp ule i8 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i8 %i
}

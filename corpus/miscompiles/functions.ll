; Near misses in calls, attributes and reads of undef.
; expect-all: refuted

declare i8 @get()
declare void @put(i8)
declare void @other(i8)

; The callee may have an effect.
define void @src_call_dropped(i8 %x) {
  call void @put(i8 %x)
  ret void
}
define void @tgt_call_dropped(i8 %x) {
  ret void
}

; It may have it twice.
define void @src_call_repeated(i8 %x) {
  call void @put(i8 0)
  ret void
}
define void @tgt_call_repeated(i8 %x) {
  call void @put(i8 0)
  call void @put(i8 0)
  ret void
}

; The order of calls is seen.
define void @src_calls_swapped(i8 %x) {
  call void @put(i8 0)
  call void @put(i8 1)
  ret void
}
define void @tgt_calls_swapped(i8 %x) {
  call void @put(i8 1)
  call void @put(i8 0)
  ret void
}

; So is the callee.
define void @src_callee_changed(i8 %x) {
  call void @put(i8 0)
  ret void
}
define void @tgt_callee_changed(i8 %x) {
  call void @other(i8 0)
  ret void
}

; Two calls may answer differently.
define i8 @src_results_merged() {
  %a = call i8 @get()
  %b = call i8 @get()
  ret i8 %a
}
define i8 @tgt_results_merged() {
  %a = call i8 @get()
  %b = call i8 @get()
  ret i8 %b
}

; A result may be undef.
define i8 @src_result_read_twice() {
  %a = call i8 @get()
  %r = shl i8 %a, 1
  ret i8 %r
}
define i8 @tgt_result_read_twice() {
  %a = call i8 @get()
  %r = add i8 %a, %a
  ret i8 %r
}

; Only the call reads the sum, and sees it odd.
define void @src_argument_read_twice(i8 %x) {
  %r = shl i8 %x, 1
  call void @put(i8 %r)
  ret void
}
define void @tgt_argument_read_twice(i8 %x) {
  %r = add i8 %x, %x
  call void @put(i8 %r)
  ret void
}

; The freeze comes after the two reads.
define i8 @src_frozen_sum(i8 %x) {
  %r = shl i8 %x, 1
  ret i8 %r
}
define i8 @tgt_frozen_sum(i8 %x) {
  %s = add i8 %x, %x
  %r = freeze i8 %s
  ret i8 %r
}

; The call may never return.
define i8 @src_division_hoisted(i8 noundef %x) {
  call void @put(i8 0)
  %r = udiv i8 1, %x
  ret i8 %r
}
define i8 @tgt_division_hoisted(i8 noundef %x) {
  %r = udiv i8 1, %x
  call void @put(i8 0)
  ret i8 %r
}

; The division rules out poison, but not undef.
define i8 @src_undef_argument(i8 %x) {
  %d = or i8 %x, 1
  %q = udiv i8 1, %d
  ret i8 0
}
define i8 @tgt_undef_argument(i8 noundef %x) {
  ret i8 0
}

; The same, where the target branches.
define i8 @src_undef_branch(i1 %c) {
  %r = select i1 %c, i8 1, i8 1
  %q = udiv i8 1, %r
  ret i8 1
}
define i8 @tgt_undef_branch(i1 %c) {
  br i1 %c, label %a, label %a
a:
  ret i8 1
}

; Only one of the lanes is frozen.
define <2 x i8> @src_undef_lane_repeated(<2 x i8> %v) {
  %e = extractelement <2 x i8> %v, i32 0
  %f = freeze i8 %e
  %i = insertelement <2 x i8> poison, i8 %f, i32 0
  %r = insertelement <2 x i8> %i, i8 %f, i32 1
  ret <2 x i8> %r
}
define <2 x i8> @tgt_undef_lane_repeated(<2 x i8> %v) {
  %f = freeze <2 x i8> %v
  %s = shufflevector <2 x i8> %v, <2 x i8> %f, <2 x i32> <i32 2, i32 0>
  ret <2 x i8> %s
}

; A shuffle reads a repeated lane afresh.
define i8 @src_undef_lanes_subtracted(<2 x i8> %v) {
  %e = extractelement <2 x i8> %v, i32 0
  %r = and i8 %e, 0
  ret i8 %r
}
define i8 @tgt_undef_lanes_subtracted(<2 x i8> %v) {
  %s = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.xor.v2i8(<2 x i8> %s)
  ret i8 %r
}

; So does a scalable one.
define i8 @src_undef_splat_scalable(<vscale x 2 x i8> %v) {
  %e = extractelement <vscale x 2 x i8> %v, i32 0
  %r = and i8 %e, 0
  ret i8 %r
}
define i8 @tgt_undef_splat_scalable(<vscale x 2 x i8> %v) {
  %s = shufflevector <vscale x 2 x i8> %v, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.xor.nxv2i8(<vscale x 2 x i8> %s)
  ret i8 %r
}

; 8 is inside.
define i1 @src_range_end(i8 range(i8 2, 9) %x) {
  %r = icmp ult i8 %x, 8
  ret i1 %r
}
define i1 @tgt_range_end(i8 range(i8 2, 9) %x) {
  ret i1 true
}

; So is 1, past the wrap.
define i1 @src_range_wrapped(i8 range(i8 9, 2) %x) {
  %r = icmp ne i8 %x, 1
  ret i1 %r
}
define i1 @tgt_range_wrapped(i8 range(i8 9, 2) %x) {
  ret i1 true
}

; 9 becomes poison.
define i8 @src_range_added(i8 range(i8 2, 10) %x) {
  ret i8 %x
}
define i8 @tgt_range_added(i8 range(i8 2, 9) %x) {
  ret i8 %x
}

; So does an infinity.
define half @src_class_added(half nofpclass(nan) %x) {
  ret half %x
}
define half @tgt_class_added(half nofpclass(nan inf) %x) {
  ret half %x
}

; An extended NaN has zeros below its payload.
define float @src_nan_payload(half noundef %x) {
  %r = fpext half %x to float
  ret float %r
}
define float @tgt_nan_payload(half noundef %x) {
  %w = fpext half %x to float
  %b = bitcast float %w to i32
  %n = fcmp uno half %x, %x
  %o = zext i1 %n to i32
  %p = or i32 %b, %o
  %r = bitcast i32 %p to float
  ret float %r
}

; Only the target branches.
define <vscale x 2 x i1> @src_scalable_branch(<vscale x 2 x i1> %v, i1 %c) {
  ret <vscale x 2 x i1> %v
}
define <vscale x 2 x i1> @tgt_scalable_branch(<vscale x 2 x i1> %v, i1 %c) {
  br label %next
next:
  ret <vscale x 2 x i1> zeroinitializer
}

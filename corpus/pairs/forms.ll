; Right pairs, which between them use most forms that the reader knows.

define i8 @src_branches(i8 noundef %x, i1 noundef %c) {
entry:
  br i1 %c, label %yes, label %no
yes:
  %a = add nsw i8 %x, 1
  br label %join
no:
  switch i8 %x, label %join [ i8 3, label %never
                              i8 -1, label %join ]
never:
  unreachable
join:
  %r = phi i8 [ %a, %yes ], [ %x, %no ], [ %x, %no ]
  ret i8 %r
}
define i8 @tgt_branches(i8 noundef %0, i1 noundef %1) {
  %3 = zext i1 %1 to i8
  %4 = add i8 %0, %3
  ret i8 %4
}


%pair = type { i8, i1 }
define %pair @src_aggregates(i8 range(i8 0, 9) %x, [2 x i8] %a) {
  %o = call { i8, i1 } @llvm.uadd.with.overflow.i8(i8 %x, i8 u0x10)
  %v = extractvalue { i8, i1 } %o, 0
  %b = insertvalue [2 x i8] c"a\00", i8 %v, 1
  %w = extractvalue [2 x i8] %b, 1
  %r = insertvalue %pair { i8 undef, i1 false }, i8 %w, 0
  ret %pair %r
}
define %pair @tgt_aggregates(i8 %x, [2 x i8] %a) {
  %v = add i8 %x, sub (i8 17, i8 1)
  %r = insertvalue %pair zeroinitializer, i8 %v, 0
  ret %pair %r
}


define <2 x i16> @src_vectors(<4 x i8> noundef %v, i8 noundef %s) {
  %i = insertelement <4 x i8> %v, i8 %s, i64 0
  %m = shufflevector <4 x i8> %i, <4 x i8> poison, <4 x i32> <i32 1, i32 1, i32 2, i32 3>
  %t = call i8 @llvm.vector.reduce.and.v4i8(<4 x i8> %m)
  %f = freeze <4 x i8> %m
  %r = bitcast <4 x i8> %f to <2 x i16>
  %z = and <2 x i16> %r, splat (i16 -1)
  ret <2 x i16> %z
}
define <2 x i16> @tgt_vectors(<4 x i8> %v, i8 %s) {
  %e = extractelement <4 x i8> %v, i32 1
  %m = insertelement <4 x i8> %v, i8 %e, i32 0
  %r = bitcast <4 x i8> %m to <2 x i16>
  ret <2 x i16> %r
}


define i1 @src_floats(half nofpclass(nan) %x) #0 {
  %w = fpext half %x to float
  %a = call nnan float @llvm.fabs.f32(float %w)
  %r = fcmp oge float %a, 0.0
  %h = fadd nsz half %x, 0xH3C00
  %s = select i1 %r, double 0x7FF0000000000000, double 1.5e+00
  ret i1 %r
}
define i1 @tgt_floats(half %x) #0 {
  ret i1 true
}
attributes #0 = { nounwind memory(none) "frame-pointer"="all" }


declare signext i8 @seen(i8 zeroext, ptr, ...) nounwind
define i8 @src_calls(i8 %x, i8* nonnull %p) {
  %c = icmp samesign ult i8 %x, 4
  call void @llvm.assume(i1 %c) [ "noundef"(i8 %x) ]
  %m = and i8 %x, 3
  %r = tail call signext i8 (i8, ptr, ...) @seen(i8 zeroext %m, ptr %p, i32 7), !range !0
  ret i8 %r, !dbg !1
}
define i8 @tgt_calls(i8 %x, ptr %p) {
    #dbg_value(i8 %x, !2, !DIExpression(), !1)
  %r = call signext i8 (i8, ptr, ...) @seen(i8 zeroext %x, ptr %p, i32 7)
  ret i8 %r
}
!0 = !{i8 0, i8 10}


define <vscale x 2 x i32> @src_scalable(<vscale x 2 x i32> %v) vscale_range(1,4) {
  %n = call i32 @llvm.vscale.i32()
  %r = mul <vscale x 2 x i32> %v, splat (i32 2)
  ret <vscale x 2 x i32> %r
}
define <vscale x 2 x i32> @tgt_scalable(<vscale x 2 x i32> %v) vscale_range(1,4) {
  %r = shl <vscale x 2 x i32> %v, splat (i32 1)
  ret <vscale x 2 x i32> %r
}

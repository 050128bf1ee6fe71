; llc-22
target triple = "x86_64"

; expect: refuted
define <8 x i1> @unpicked_poison(<8 x i8> %x, <8 x i1> %c) nounwind {
  %zeros = call <8 x i8> @llvm.cttz.v8i8(<8 x i8> %x, i1 true)
  %poison = sub nuw <8 x i8> %zeros, splat (i8 15)
  %picked = select <8 x i1> %c, <8 x i8> splat (i8 -108), <8 x i8> %poison
  %mixed = shufflevector <8 x i8> %picked, <8 x i8> splat (i8 4), <8 x i32> <i32 8, i32 1, i32 2, i32 11, i32 4, i32 13, i32 14, i32 7>
  %r = icmp sgt <8 x i8> %x, %mixed
  ret <8 x i1> %r
}

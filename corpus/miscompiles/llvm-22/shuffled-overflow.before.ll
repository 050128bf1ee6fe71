; llc-22 -mattr=+sse4.2
target triple = "x86_64"

; expect: refuted
define <16 x i1> @shuffled_overflow(<16 x i8> %x) {
  %moved = shufflevector <16 x i8> %x, <16 x i8> poison, <16 x i32> <i32 11, i32 10, i32 9, i32 8, i32 15, i32 14, i32 13, i32 12, i32 3, i32 2, i32 1, i32 0, i32 7, i32 6, i32 5, i32 4>
  %both = call { <16 x i8>, <16 x i1> } @llvm.sadd.with.overflow.v16i8(<16 x i8> %moved, <16 x i8> splat (i8 -17))
  %flags = extractvalue { <16 x i8>, <16 x i1> } %both, 1
  %r = shufflevector <16 x i1> %flags, <16 x i1> %flags, <16 x i32> <i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30>
  ret <16 x i1> %r
}

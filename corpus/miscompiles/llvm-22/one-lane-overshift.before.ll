; llc-22 -global-isel -global-isel-abort=1
target triple = "aarch64"

; expect: refuted
define <2 x i32> @one_lane_overshift(<2 x i32> %x) nounwind {
  %low = and <2 x i32> %x, splat (i32 255)
  %r = lshr <2 x i32> %low, <i32 8, i32 40>
  ret <2 x i32> %r
}

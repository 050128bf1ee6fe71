; opt-22 -S -passes=instcombine

; expect: refuted
define <8 x i3> @uneven_bitcast(<3 x i8> %x) {
  %flipped = xor <3 x i8> %x, splat (i8 64)
  %r = bitcast <3 x i8> %flipped to <8 x i3>
  ret <8 x i3> %r
}

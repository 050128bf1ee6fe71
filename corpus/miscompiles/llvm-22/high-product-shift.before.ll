; llc-22
target triple = "x86_64"

; expect: refuted
define <8 x i16> @high_product_shift(<8 x i16> %x, <8 x i16> %y) nounwind {
  %a = sext <8 x i16> %x to <8 x i64>
  %b = sext <8 x i16> %y to <8 x i64>
  %product = mul <8 x i64> %a, %b
  %high = lshr <8 x i64> %product, splat (i64 21)
  %r = trunc <8 x i64> %high to <8 x i16>
  ret <8 x i16> %r
}

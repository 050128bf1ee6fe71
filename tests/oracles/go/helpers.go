// The functions that rules call. borrow/main.go takes those of the compiler from the installed Go.
package main

import (
	"math"
	"math/bits"
)

func helpers() {
	integerHelpers()
	divisionHelpers()
	machineHelpers()
	libraryHelpers()
}

func integerHelpers() {
	helper("nlz8", nlz8)
	helper("nlz16", nlz16)
	helper("nlz32", nlz32)
	helper("nlz64", nlz64)
	helper("ntz8", ntz8)
	helper("ntz16", ntz16)
	helper("ntz32", ntz32)
	helper("ntz64", ntz64)
	helper("log8", log8)
	helper("log16", log16)
	helper("log32", log32)
	helper("log64", log64)
	helper("log8u", log8u)
	helper("log16u", log16u)
	helper("log32u", log32u)
	helper("log64u", log64u)
	helper("is8Bit", is8Bit)
	helper("is12Bit", is12Bit)
	helper("is16Bit", is16Bit)
	helper("is20Bit", is20Bit)
	helper("is32Bit", is32Bit)
	helper("isU8Bit", isU8Bit)
	helper("isU16Bit", isU16Bit)
	helper("isU32Bit", isU32Bit)
	helper("b2i", b2i)
	helper("b2i32", b2i32)
	helper("uaddOvf", uaddOvf)
	helper("bitsAdd64", func(x, y, carry int64) struct{ sum, carry int64 } {
		onlyIf(carry == 0 || carry == 1)
		return bitsAdd64(x, y, carry)
	})
	helper("bitsMulU32", bitsMulU32)
	helper("bitsMulU64", bitsMulU64)
	helper("reciprocalExact32", reciprocalExact32)
	helper("reciprocalExact64", reciprocalExact64)
	powers[int8, uint8]()
	powers[int16, uint16]()
	powers[int32, uint32]()
	powers[int64, uint64]()
}

func powers[S signed, U unsigned]() {
	helper("oneBit", oneBit[S])
	helper("isPowerOfTwo", isPowerOfTwo[S])
	helper("isUnsignedPowerOfTwo", isUnsignedPowerOfTwo[U])
}

func divisionHelpers() {
	helper("umagicOK8", umagicOK8)
	helper("umagicOK16", umagicOK16)
	helper("umagicOK32", umagicOK32)
	helper("umagicOK64", umagicOK64)
	helper("smagicOK8", smagicOK8)
	helper("smagicOK16", smagicOK16)
	helper("smagicOK32", smagicOK32)
	helper("smagicOK64", smagicOK64)
	helper("udivisibleOK8", udivisibleOK8)
	helper("udivisibleOK16", udivisibleOK16)
	helper("udivisibleOK32", udivisibleOK32)
	helper("udivisibleOK64", udivisibleOK64)
	helper("sdivisibleOK8", sdivisibleOK8)
	helper("sdivisibleOK16", sdivisibleOK16)
	helper("sdivisibleOK32", sdivisibleOK32)
	helper("sdivisibleOK64", sdivisibleOK64)
	helper("umagic8", umagic8)
	helper("umagic16", umagic16)
	helper("umagic32", umagic32)
	helper("umagic64", umagic64)
	helper("smagic8", smagic8)
	helper("smagic16", smagic16)
	helper("smagic32", smagic32)
	helper("smagic64", smagic64)
	helper("udivisible8", udivisible8)
	helper("udivisible16", udivisible16)
	helper("udivisible32", udivisible32)
	helper("udivisible64", udivisible64)
	helper("sdivisible8", notNegative(sdivisible8))
	helper("sdivisible16", notNegative(sdivisible16))
	helper("sdivisible32", notNegative(sdivisible32))
	helper("sdivisible64", notNegative(sdivisible64))
}

func notNegative[S signed, R any](function func(S) R) func(S) R {
	return func(c S) R { onlyIf(c >= 0); return function(c) }
}

func machineHelpers() {
	helper("validVal", validVal)
	helper("rotateRight64", rotateRight64)
	helper("isARM64addcon", isARM64addcon)
	helper("isARM64BFMask", isARM64BFMask)
	helper("arm64BFWidth", arm64BFWidth)
	helper("makeValAndOff(%s, %s).Val()", func(a, b int32) int32 { return makeValAndOff(a, b).Val() })
	helper("makeValAndOff(%s, %s).Val8()", func(a, b int32) int8 { return makeValAndOff(a, b).Val8() })
	helper("makeValAndOff(%s, %s).Val16()", func(a, b int32) int16 { return makeValAndOff(a, b).Val16() })
	helper("makeValAndOff(%s, %s).Val64()", func(a, b int32) int64 { return makeValAndOff(a, b).Val64() })
	helper("makeValAndOff(%s, %s).Off()", func(a, b int32) int32 { return makeValAndOff(a, b).Off() })
	helper("makeValAndOff(%s, %s).Off64()", func(a, b int32) int64 { return makeValAndOff(a, b).Off64() })
	helper("makeValAndOff(1, %s).canAdd32(%s)", func(a int32, b int32) bool {
		return makeValAndOff(1, a).canAdd32(b)
	})
	helper("makeValAndOff(1, %s).addOffset32(%s).Off()", func(a int32, b int32) int32 {
		return makeValAndOff(1, a).addOffset32(b).Off()
	})
	helper("makeValAndOff(1, %s).canAdd64(%s)", func(a int32, b int64) bool {
		return makeValAndOff(1, a).canAdd64(b)
	})
	helper("makeValAndOff(1, %s).addOffset64(%s).Off()", func(a int32, b int64) int32 {
		return makeValAndOff(1, a).addOffset64(b).Off()
	})
	helper("armBFAuxInt(%s, %s).lsb()", func(a, b int64) int64 { return armBFAuxInt(a, b).lsb() })
	helper("armBFAuxInt(%s, %s).width()", func(a, b int64) int64 { return armBFAuxInt(a, b).width() })
}

func libraryHelpers() {
	helper("bits.Len8", bits.Len8)
	helper("bits.Len16", bits.Len16)
	helper("bits.Len32", bits.Len32)
	helper("bits.Len64", bits.Len64)
	helper("bits.OnesCount8", bits.OnesCount8)
	helper("bits.OnesCount16", bits.OnesCount16)
	helper("bits.OnesCount32", bits.OnesCount32)
	helper("bits.OnesCount64", bits.OnesCount64)
	helper("bits.LeadingZeros8", bits.LeadingZeros8)
	helper("bits.LeadingZeros16", bits.LeadingZeros16)
	helper("bits.LeadingZeros32", bits.LeadingZeros32)
	helper("bits.LeadingZeros64", bits.LeadingZeros64)
	helper("bits.TrailingZeros8", bits.TrailingZeros8)
	helper("bits.TrailingZeros16", bits.TrailingZeros16)
	helper("bits.TrailingZeros32", bits.TrailingZeros32)
	helper("bits.TrailingZeros64", bits.TrailingZeros64)
	helper("bits.Reverse8", bits.Reverse8)
	helper("bits.Reverse16", bits.Reverse16)
	helper("bits.Reverse32", bits.Reverse32)
	helper("bits.Reverse64", bits.Reverse64)
	helper("bits.ReverseBytes16", bits.ReverseBytes16)
	helper("bits.ReverseBytes32", bits.ReverseBytes32)
	helper("bits.ReverseBytes64", bits.ReverseBytes64)
	helper("math.Floor", math.Floor)
	helper("math.Ceil", math.Ceil)
	helper("math.Trunc", math.Trunc)
	helper("math.Round", math.Round)
	helper("math.RoundToEven", math.RoundToEven)
	helper("math.Sqrt", math.Sqrt)
	helper("math.Abs", math.Abs)
	helper("math.Copysign", math.Copysign)
	helper("math.IsNaN", math.IsNaN)
}

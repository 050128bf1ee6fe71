// Each generic operation, as the Go code that it stands for.
package main

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"reflect"
)

type signed interface {
	int8 | int16 | int32 | int64
}
type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}
type float interface{ float32 | float64 }

func width[T any]() int { return reflect.TypeFor[T]().Bits() }

// Gives a function that tests an operation whose name has these widths.
func at(widths ...any) func(string, any) {
	return func(head string, function any) { operation(fmt.Sprintf(head, widths...), function) }
}

func operations() {
	integers[int8, uint8](bits.TrailingZeros8, bits.Len8, bits.OnesCount8, bits.Reverse8, bits.RotateLeft8)
	integers[int16, uint16](bits.TrailingZeros16, bits.Len16, bits.OnesCount16, bits.Reverse16, bits.RotateLeft16)
	integers[int32, uint32](bits.TrailingZeros32, bits.Len32, bits.OnesCount32, bits.Reverse32, bits.RotateLeft32)
	integers[int64, uint64](bits.TrailingZeros64, bits.Len64, bits.OnesCount64, bits.Reverse64, bits.RotateLeft64)
	words[int32, uint32](bits.Mul32)
	words[int64, uint64](bits.Mul64)
	extensions[int8, uint8, int16]()
	extensions[int8, uint8, int32]()
	extensions[int8, uint8, int64]()
	extensions[int16, uint16, int32]()
	extensions[int16, uint16, int64]()
	extensions[int32, uint32, int64]()
	floats[float32]()
	floats[float64]()

	operation("Bswap16", bits.ReverseBytes16)
	operation("Bswap32", bits.ReverseBytes32)
	operation("Bswap64", bits.ReverseBytes64)
	operation("Div128u", bits.Div64)
	operation("Add64carry", func(x, y, in uint64) (uint64, uint64) { promised(in <= 1); return bits.Add64(x, y, in) })
	operation("Sub64borrow", func(x, y, in uint64) (uint64, uint64) { promised(in <= 1); return bits.Sub64(x, y, in) })

	operation("AndB", func(x, y bool) bool { return x && y })
	operation("OrB", func(x, y bool) bool { return x || y })
	operation("EqB", func(x, y bool) bool { return x == y })
	operation("NeqB", func(x, y bool) bool { return x != y })
	operation("Not", func(x bool) bool { return !x })

	operation("Sqrt", math.Sqrt)
	operation("Sqrt32", func(x float32) float32 { return float32(math.Sqrt(float64(x))) })
	operation("Floor", math.Floor)
	operation("Ceil", math.Ceil)
	operation("Trunc", math.Trunc)
	operation("Round", math.Round)
	operation("RoundToEven", math.RoundToEven)
	operation("Abs", math.Abs)
	operation("Copysign", func(x, sign float64) float64 { onlyIf(!math.IsNaN(sign)); return math.Copysign(x, sign) })
	operation("FMA", math.FMA)
	operation("Cvt32Fto64F", func(x float32) float64 { return float64(x) })
	operation("Cvt64Fto32F", func(x float64) float32 { return float32(x) })
}

func integers[S signed, U unsigned](zeros, length, ones func(U) int, reverse func(U) U, rotate func(U, int) U) {
	test := at(width[S]())
	test("Add%d", func(x, y S) S { return x + y })
	test("Sub%d", func(x, y S) S { return x - y })
	test("Mul%d", func(x, y S) S { return x * y })
	test("And%d", func(x, y S) S { return x & y })
	test("Or%d", func(x, y S) S { return x | y })
	test("Xor%d", func(x, y S) S { return x ^ y })
	test("Div%d", func(x, y S) S { return x / y })
	test("Mod%d", func(x, y S) S { return x % y })
	test("Div%du", func(x, y U) U { return x / y })
	test("Mod%du", func(x, y U) U { return x % y })
	test("Neg%d", func(x S) S { return -x })
	test("Com%d", func(x S) S { return ^x })
	test("Eq%d", func(x, y S) bool { return x == y })
	test("Neq%d", func(x, y S) bool { return x != y })
	test("Less%d", func(x, y S) bool { return x < y })
	test("Leq%d", func(x, y S) bool { return x <= y })
	test("Less%dU", func(x, y U) bool { return x < y })
	test("Leq%dU", func(x, y U) bool { return x <= y })
	test("Ctz%d", zeros)
	test("Ctz%dNonZero", func(x U) int { promised(x != 0); return zeros(x) })
	test("BitLen%d", length)
	test("PopCount%d", ones)
	test("BitRev%d", reverse)
	test("RotateLeft%d", rotate)
	test("RotateLeft%d", func(x U, count S) U { return rotate(x, int(count)) })
	shifts[S, U, uint8]()
	shifts[S, U, uint16]()
	shifts[S, U, uint32]()
	shifts[S, U, uint64]()
}

func shifts[S signed, U, Count unsigned]() {
	test := at(width[S](), width[Count]())
	test("Lsh%dx%d [false]", func(x S, count Count) S { return x << count })
	test("Rsh%dx%d [false]", func(x S, count Count) S { return x >> count })
	test("Rsh%dUx%d [false]", func(x U, count Count) U { return x >> count })
	test("Lsh%dx%d [true]", func(x S, count Count) S { promised(count < Count(width[S]())); return x << count })
}

func words[S signed, U unsigned](multiply func(U, U) (U, U)) {
	test := at(width[S]())
	test("Mul%duhilo", multiply)
	test("Mul%duover", func(x, y U) (U, bool) { high, low := multiply(x, y); return low, high != 0 })
	test("Hmul%du", func(x, y U) U { high, _ := multiply(x, y); return high })
	test("Hmul%d", func(x, y S) S {
		product := new(big.Int).Mul(big.NewInt(int64(x)), big.NewInt(int64(y)))
		return S(product.Rsh(product, uint(width[S]())).Int64())
	})
	test("Avg%du", func(x, y U) U { promised(x >= y); return (x-y)/2 + y })
	test("Min%d", func(x, y S) S { return min(x, y) })
	test("Max%d", func(x, y S) S { return max(x, y) })
	test("Min%du", func(x, y U) U { return min(x, y) })
	test("Max%du", func(x, y U) U { return max(x, y) })
	operation("IsInBounds", func(index, length S) bool { promised(length >= 0); return U(index) < U(length) })
	operation("IsSliceInBounds", func(index, length S) bool { promised(length >= 0); return U(index) <= U(length) })
}

func extensions[S signed, U unsigned, Wide signed]() {
	test := at(width[S](), width[Wide]())
	test("SignExt%dto%d", func(x S) Wide { return Wide(x) })
	test("ZeroExt%dto%d", func(x U) Wide { return Wide(x) })
	test("Trunc%[2]dto%[1]d", func(x Wide) S { return S(x) })
}

func floats[F float]() {
	test := at(width[F]())
	test("Add%dF", func(x, y F) F { return x + y })
	test("Sub%dF", func(x, y F) F { return x - y })
	test("Mul%dF", func(x, y F) F { return x * y })
	test("Div%dF", func(x, y F) F { return x / y })
	test("Min%dF", func(x, y F) F { return min(x, y) })
	test("Max%dF", func(x, y F) F { return max(x, y) })
	test("Neg%dF", func(x F) F { return -x })
	test("Eq%dF", func(x, y F) bool { return x == y })
	test("Neq%dF", func(x, y F) bool { return x != y })
	test("Less%dF", func(x, y F) bool { return x < y })
	test("Leq%dF", func(x, y F) bool { return x <= y })
	conversions[F, int32, uint32]()
	conversions[F, int64, uint64]()
}

func conversions[F float, S signed, U unsigned]() {
	test, half := at(width[F](), width[S]()), math.Ldexp(1, width[S]()-1)
	fits := func(x F, low, past float64) bool { return low <= math.Trunc(float64(x)) && float64(x) < past }
	test("Cvt%[2]dto%[1]dF", func(x S) F { return F(x) })
	test("Cvt%[2]dUto%[1]dF", func(x U) F { return F(x) })
	test("Cvt%dFto%d", func(x F) S { onlyIf(fits(x, -half, half)); return S(x) })
	test("Cvt%dFto%dU", func(x F) U { onlyIf(fits(x, 0, 2*half)); return U(x) })
}

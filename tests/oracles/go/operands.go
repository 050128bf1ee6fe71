// Corner values and random ones.
package main

import (
	"math"
	"math/rand"
	"reflect"
)

const draws = 16

var random *rand.Rand

func bitsOf(value reflect.Value) uint64 {
	switch {
	case value.Kind() == reflect.Float32:
		return uint64(math.Float32bits(float32(value.Float())))
	case value.CanFloat():
		return math.Float64bits(value.Float())
	case value.CanInt():
		return uint64(value.Int())
	}
	return value.Uint()
}

func fromBits(ty reflect.Type, bits uint64) reflect.Value {
	switch ty.Kind() {
	case reflect.Bool:
		return reflect.ValueOf(bits&1 == 1)
	case reflect.Float32:
		return reflect.ValueOf(math.Float32frombits(uint32(bits)))
	case reflect.Float64:
		return reflect.ValueOf(math.Float64frombits(bits))
	}
	return reflect.ValueOf(bits).Convert(ty)
}

func converted[T any](ty reflect.Type, numbers ...T) (values []reflect.Value) {
	for _, number := range numbers {
		values = append(values, reflect.ValueOf(number).Convert(ty))
	}
	return values
}

// Those whose every combination is tried.
func extremes(ty reflect.Type) []reflect.Value {
	switch ty.Kind() {
	case reflect.Bool:
		return converted(ty, false, true)
	case reflect.Float32, reflect.Float64:
		return converted(ty, 0, math.Copysign(0, -1), math.Inf(1), math.NaN())
	}
	sign := uint64(1) << (ty.Bits() - 1)
	return converted(ty, 0, 1, math.MaxUint64, sign)
}

// Where a function of one operand may change its answer.
func edges(ty reflect.Type) (values []reflect.Value) {
	switch ty.Kind() {
	case reflect.Bool:
		return nil
	case reflect.Float32, reflect.Float64:
		return converted(ty, 0.5, -0.5, 1.5, 2.5, 0x1p-1074, 0x1p-1022, 0x1p1022, 0x1p1023, 0x1p-149, 0x1p-126, 0x1p126,
			0x1p127, 0x1p31, -0x1p31, 0x1p63, -0x1p63)
	}
	for _, power := range []int{7, 8, 11, 12, 15, 16, 19, 24, 31, 32, 63} {
		if edge := int64(1) << power; power < ty.Bits() {
			values = append(values, converted(ty, edge-1, edge, -edge, -edge-1)...)
		}
	}
	return values
}

func draw(ty reflect.Type) reflect.Value {
	bits := random.Uint64()
	switch ty.Kind() {
	case reflect.Bool:
		return fromBits(ty, bits)
	case reflect.Float32, reflect.Float64:
		half, moderate := float64(random.Intn(17)-8)/2, math.Ldexp(random.NormFloat64(), random.Intn(64))
		return append(converted(ty, half, moderate), fromBits(ty, bits))[random.Intn(3)]
	}
	// A count near any width, whatever its own.
	count, nearWidth := random.Intn(ty.Bits()), uint64(8<<random.Intn(4)+random.Intn(3)-1)
	kinds := []uint64{bits, bits, bits >> (63 - count), 1 << count, 1<<count - 1, bits % 8, nearWidth}
	return fromBits(ty, kinds[random.Intn(len(kinds))])
}

func samples(function reflect.Type) [][]reflect.Value {
	all := [][]reflect.Value{nil}
	for at := range function.NumIn() {
		var longer [][]reflect.Value
		for _, start := range all {
			for _, value := range extremes(function.In(at)) {
				longer = append(longer, append(start[:at:at], value))
			}
		}
		all = longer
	}
	if function.NumIn() == 1 {
		for _, value := range edges(function.In(0)) {
			all = append(all, []reflect.Value{value})
		}
	}
	for range draws {
		var operands []reflect.Value
		for at := range function.NumIn() {
			operands = append(operands, draw(function.In(at)))
		}
		all = append(all, operands)
	}
	return all
}

// Runs Go's operations and its compiler's helpers, and prints each result as a rule for ../check.py.
// They are called by reflection, so no rule of the compiler's folds them.
package main

import (
	"bufio"
	"fmt"
	"log"
	"math"
	"math/rand"
	"os"
	"reflect"
	"strconv"
	"strings"
)

var out = bufio.NewWriter(os.Stdout)

func main() {
	seed, err := strconv.ParseInt(os.Args[1], 10, 64)
	if err != nil {
		log.Fatal(err)
	}
	random = rand.New(rand.NewSource(seed))
	operations()
	helpers()
	if err := out.Flush(); err != nil {
		log.Fatal(err)
	}
}

type leftOpen struct{}

// Leaves out the operands for which Go does not say what the result is.
func onlyIf(holds bool) {
	if !holds {
		panic(leftOpen{})
	}
}

// What the compiler promises of an operation's operands.
func promised(holds bool) {
	if !holds {
		panic("a broken promise")
	}
}

func call(function any, operands []reflect.Value) (results []reflect.Value, failure any) {
	defer func() { failure = recover() }()
	return reflect.ValueOf(function).Call(operands), nil
}

func isNaN(value reflect.Value) bool {
	return value.CanFloat() && math.IsNaN(value.Float())
}

// A value that is near, and not the same.
func spoilt(value reflect.Value) reflect.Value {
	if value.Kind() == reflect.Bool {
		return reflect.ValueOf(!value.Bool())
	}
	for {
		other := fromBits(value.Type(), bitsOf(value)^1<<random.Intn(value.Type().Bits()))
		if !isNaN(other) {
			return other
		}
	}
}

// As Go code.
func expression(value reflect.Value) string {
	switch {
	case value.CanFloat():
		return fmt.Sprintf("math.Float%dfrombits(%#x)", value.Type().Bits(), bitsOf(value))
	case value.CanInt():
		return fmt.Sprintf("%s(%d)", value.Kind(), value.Int())
	case value.CanUint():
		return fmt.Sprintf("%s(%d)", value.Kind(), value.Uint())
	}
	return fmt.Sprint(value.Bool())
}

// As an SSA value. No constant is a NaN.
func constant(value reflect.Value) string {
	if value.Kind() == reflect.Bool {
		return fmt.Sprintf("(ConstBool [%t])", value.Bool())
	}
	width := value.Type().Bits()
	switch {
	case isNaN(value):
		return fmt.Sprintf("(Div%[1]dF (Const%[1]dF [0]) (Const%[1]dF [0]))", width)
	case value.CanFloat():
		return fmt.Sprintf("(Const%dF [%s])", width, expression(value))
	}
	return fmt.Sprintf("(Const%d [%d])", width, int64(bitsOf(value))<<(64-width)>>(64-width))
}

// The pattern of an operation, and its conditions. A float goes by its bits, since 0 == -0.
func pattern(head string, operands []reflect.Value) (text, conditions string) {
	for at, operand := range operands {
		if operand.CanFloat() && !isNaN(operand) {
			width := operand.Type().Bits()
			head += fmt.Sprintf(" (Const%dF [c%d])", width, at)
			conditions += fmt.Sprintf(" && math.Float%dbits(c%d) == %#x", width, at, bitsOf(operand))
		} else {
			head += " " + constant(operand)
		}
	}
	return "(" + head + ")", conditions
}

// Tests the operation that `head` names, with its auxint if it has one. Where `function` panics, the compiler has
// promised that the operation is not reached, so nothing may match.
func operation(head string, function any) {
	name, ty := strings.Fields(head)[0], reflect.TypeOf(function)
	for _, operands := range samples(ty) {
		results, failure := call(function, operands)
		if failure == (leftOpen{}) {
			continue
		}
		for at := range ty.NumOut() {
			source, conditions := pattern(head, operands)
			if ty.NumOut() > 1 {
				source = fmt.Sprintf("(Select%d %s)", at, source)
			}
			if ty.Out(at).Kind() == reflect.Int {
				conditions += fmt.Sprintf(" && config.PtrSize == %d", strconv.IntSize/8)
			}
			rule := func(result reflect.Value, verdict string) {
				fmt.Fprintf(out, "%s%s => %s // %s %s\n", source, conditions, constant(result), verdict, name)
			}
			if failure != nil {
				rule(reflect.Zero(ty.Out(at)), "vacuous")
				continue
			}
			rule(results[at], "proved")
			rule(spoilt(results[at]), "refuted")
		}
	}
}

// Tests a helper. `form` is its name, or a call with %s for each operand. A rule that makes it panic is refuted.
func helper(form string, function any) {
	ty, name := reflect.TypeOf(function), strings.NewReplacer("%s", "", ",", "", " ", "").Replace(form)
	if !strings.Contains(form, "%s") {
		form += "(" + strings.Repeat(", %s", ty.NumIn())[2:] + ")"
	}
	for _, operands := range samples(ty) {
		results, failure := call(function, operands)
		if failure == (leftOpen{}) {
			continue
		}
		var texts []any
		for _, operand := range operands {
			texts = append(texts, expression(operand))
		}
		text := fmt.Sprintf(form, texts...)
		switch {
		case failure != nil:
			if ty.Out(0).Kind() == reflect.Struct {
				text += "." + ty.Out(0).Field(0).Name
			}
			claim(text+" == "+text, "refuted", name)
		case results[0].Kind() == reflect.Struct:
			for at := range results[0].NumField() {
				claimValue(text+"."+ty.Out(0).Field(at).Name, results[0].Field(at), name)
			}
		default:
			claimValue(text, results[0], name)
		}
	}
}

func claimValue(text string, value reflect.Value, name string) {
	equals := func(value reflect.Value) string {
		switch {
		case isNaN(value):
			return "math.IsNaN(" + text + ")"
		case value.CanFloat():
			return fmt.Sprintf("math.Float64bits(%s) == %#x", text, bitsOf(value))
		}
		return text + " == " + expression(value)
	}
	claim(equals(value), "proved", name)
	claim(equals(spoilt(value)), "refuted", name)
}

func claim(test, verdict, name string) {
	fmt.Fprintf(out, "(ConstBool [true]) => (ConstBool [%s]) // %s %s\n", test, verdict, name)
}

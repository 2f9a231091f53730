package calc

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// exactBits is the size past which a fraction is rounded, so that no expression is slow.
const exactBits = 2048

func toFloat(value *big.Rat) float64 {
	rounded, _ := value.Float64()
	return rounded
}

func fromFloat(value float64) (*big.Rat, error) {
	switch {
	case math.IsNaN(value):
		return nil, errors.New("the expression has no real value")
	case math.IsInf(value, 0):
		return nil, errors.New("the expression reaches a number that is infinite or too large")
	}
	return new(big.Rat).SetFloat64(value), nil
}

func bitLen(value *big.Rat) int { return max(value.Num().BitLen(), value.Denom().BitLen()) }

func bounded(value *big.Rat) (*big.Rat, error) {
	if rounded := toFloat(value); bitLen(value) > exactBits || math.IsInf(rounded, 0) {
		return fromFloat(rounded)
	}
	return value, nil
}

func number(text string) (*big.Rat, error) {
	// An exact 1e999999999 would fill the memory, so the range comes first.
	rounded, err := strconv.ParseFloat(text, 64)
	if err != nil || rounded == 0 {
		return fromFloat(rounded)
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return nil, errSyntax
	}
	return bounded(exact)
}

func power(base, exponent *big.Rat) (*big.Rat, error) {
	if base.Sign() == 0 && exponent.Sign() < 0 {
		return nil, errDivisionByZero
	}
	times := toFloat(exponent)
	if !exponent.IsInt() || math.Abs(times)*float64(bitLen(base)) > exactBits {
		return fromFloat(math.Pow(toFloat(base), times))
	}
	n := new(big.Int).Abs(exponent.Num())
	result := new(big.Rat).SetFrac(new(big.Int).Exp(base.Num(), n, nil), new(big.Int).Exp(base.Denom(), n, nil))
	if times < 0 {
		result.Inv(result)
	}
	return bounded(result)
}

func constant(name string) (*big.Rat, error) {
	switch name {
	case "pi":
		return fromFloat(math.Pi)
	case "e":
		return fromFloat(math.E)
	}
	return nil, fmt.Errorf("the expression names %.40q, but the only constants are pi and e", name)
}

func call(name string, arguments []*big.Rat) (*big.Rat, error) {
	function, known := map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "round": math.Round, "sqrt": math.Sqrt,
		"exp": math.Exp, "ln": math.Log, "log": math.Log10, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
	}[name]
	switch {
	case known && len(arguments) == 1:
		return fromFloat(function(toFloat(arguments[0])))
	case name == "pow" && len(arguments) == 2:
		return power(arguments[0], arguments[1])
	case name == "min" && len(arguments) > 0:
		return slices.MinFunc(arguments, (*big.Rat).Cmp), nil
	case name == "max" && len(arguments) > 0:
		return slices.MaxFunc(arguments, (*big.Rat).Cmp), nil
	case known || name == "pow" || name == "min" || name == "max":
		return nil, fmt.Errorf("the expression gives %s the wrong number of arguments", name)
	}
	return nil, fmt.Errorf("the expression calls %.40q, but the functions are "+
		"abs, ceil, cos, exp, floor, ln, log, max, min, pow, round, sin, sqrt and tan", name)
}

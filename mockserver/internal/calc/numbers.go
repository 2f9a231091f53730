package calc

import (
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

func (p *parser) fromFloat(value float64) *big.Rat {
	switch {
	case math.IsNaN(value):
		return p.fail("has no real value")
	case math.IsInf(value, 0):
		return p.fail("reaches a number that is infinite or too large")
	}
	return new(big.Rat).SetFloat64(value)
}

func bitLen(value *big.Rat) int { return max(value.Num().BitLen(), value.Denom().BitLen()) }

func (p *parser) bounded(value *big.Rat) *big.Rat {
	if rounded := toFloat(value); bitLen(value) > exactBits || math.IsInf(rounded, 0) {
		return p.fromFloat(rounded)
	}
	return value
}

func (p *parser) number(text string) *big.Rat {
	// An exact 1e999999999 would fill the memory, so the range comes first.
	if rounded, err := strconv.ParseFloat(text, 64); err != nil || rounded == 0 {
		return p.fromFloat(rounded)
	} else if exact, ok := new(big.Rat).SetString(text); ok {
		return p.bounded(exact)
	}
	return p.fail(badSyntax)
}

func (p *parser) combine(left *big.Rat, operator string, right *big.Rat) *big.Rat {
	result := new(big.Rat)
	switch {
	case operator == "+":
		result.Add(left, right)
	case operator == "-":
		result.Sub(left, right)
	case operator == "*":
		result.Mul(left, right)
	case operator == "^":
		result = p.power(left, right)
	case right.Sign() == 0:
		return p.fail("divides by zero")
	case operator == "/":
		result.Quo(left, right)
	default:
		result.Quo(left, right)
		result.SetInt(new(big.Int).Quo(result.Num(), result.Denom()))
		result.Sub(left, result.Mul(result, right))
	}
	return p.bounded(result)
}

func (p *parser) power(base, exponent *big.Rat) *big.Rat {
	if exponent.Sign() < 0 {
		base, exponent = p.combine(big.NewRat(1, 1), "/", base), new(big.Rat).Neg(exponent)
	}
	if times := toFloat(exponent); !exponent.IsInt() || times*float64(bitLen(base)) > exactBits {
		return p.fromFloat(math.Pow(toFloat(base), times))
	}
	return new(big.Rat).SetFrac(new(big.Int).Exp(base.Num(), exponent.Num(), nil), new(big.Int).Exp(base.Denom(), exponent.Num(), nil))
}

func (p *parser) constant(name string) *big.Rat {
	if value, known := map[string]float64{"pi": math.Pi, "e": math.E}[name]; known {
		return p.fromFloat(value)
	}
	return p.fail("names %.40q, but the only constants are pi and e", name)
}

func (p *parser) call(name string, arguments []*big.Rat) *big.Rat {
	function, known := map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "round": math.Round, "sqrt": math.Sqrt,
		"exp": math.Exp, "ln": math.Log, "log": math.Log10, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
	}[name]
	switch {
	case known && len(arguments) == 1:
		return p.fromFloat(function(toFloat(arguments[0])))
	case name == "pow" && len(arguments) == 2:
		return p.combine(arguments[0], "^", arguments[1])
	case name == "min":
		return slices.MinFunc(arguments, (*big.Rat).Cmp)
	case name == "max":
		return slices.MaxFunc(arguments, (*big.Rat).Cmp)
	case known || name == "pow":
		return p.fail("gives %s the wrong number of arguments", name)
	}
	return p.fail("calls %.40q, but the functions are abs, ceil, cos, exp, floor, ln, log, max, min, pow, round, sin, sqrt and tan", name)
}

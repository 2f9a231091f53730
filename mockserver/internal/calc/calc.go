// Package calc evaluates arithmetic for the calculator tool. It works in exact
// fractions where it can, so 0.1 + 0.2 is 0.3 and 7/2 is 3.5.
package calc

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"math/big"
)

// Evaluate returns the value of an expression, which is always finite.
func Evaluate(expression string) (float64, error) {
	source, err := asGo(expression)
	if err != nil {
		return 0, err
	}
	tree, err := parser.ParseExpr(source)
	if err != nil {
		return 0, errSyntax
	}
	value, err := evaluate(tree, nil)
	if err != nil {
		return 0, err
	}
	return toFloat(value), nil
}

var (
	errSyntax         = errors.New("the expression is not valid arithmetic: look for a missing number, operator or parenthesis")
	errDivisionByZero = errors.New("the expression divides by zero")
)

// evaluate returns the value of node with its last operand raised to exponent,
// if there is one. Go has no power operator, so asGo spells a^b as a * ^b, and
// handing b down to the operand on its left gives it its usual precedence.
func evaluate(node ast.Expr, exponent *big.Rat) (*big.Rat, error) {
	switch node := node.(type) {
	case *ast.BinaryExpr:
		if marked, ok := node.Y.(*ast.UnaryExpr); ok && marked.Op == token.XOR {
			power, err := evaluate(marked.X, exponent)
			if err != nil {
				return nil, err
			}
			return evaluate(node.X, power)
		}
		left, err := evaluate(node.X, nil)
		if err != nil {
			return nil, err
		}
		right, err := evaluate(node.Y, exponent)
		if err != nil {
			return nil, err
		}
		return combine(left, node.Op, right)
	case *ast.UnaryExpr:
		value, err := evaluate(node.X, exponent)
		if err != nil {
			return nil, err
		}
		return combine(new(big.Rat), node.Op, value)
	}
	value, err := operand(node)
	if err != nil || exponent == nil {
		return value, err
	}
	return power(value, exponent)
}

func operand(node ast.Expr) (*big.Rat, error) {
	switch node := node.(type) {
	case *ast.ParenExpr:
		return evaluate(node.X, nil)
	case *ast.BasicLit:
		return number(node.Value)
	case *ast.Ident:
		return constant(node.Name)
	case *ast.CallExpr:
		name, ok := node.Fun.(*ast.Ident)
		if !ok {
			return nil, errors.New("the expression lacks an operator before a parenthesis: write 2*(3+4)")
		}
		arguments := make([]*big.Rat, len(node.Args))
		for i, argument := range node.Args {
			var err error
			if arguments[i], err = evaluate(argument, nil); err != nil {
				return nil, err
			}
		}
		return call(name.Name, arguments)
	}
	return nil, errSyntax
}

func combine(left *big.Rat, operator token.Token, right *big.Rat) (*big.Rat, error) {
	result := new(big.Rat)
	switch {
	case operator == token.ADD:
		result.Add(left, right)
	case operator == token.SUB:
		result.Sub(left, right)
	case operator == token.MUL:
		result.Mul(left, right)
	case operator != token.QUO && operator != token.REM:
		return nil, fmt.Errorf("the expression has %q out of place", operator)
	case right.Sign() == 0:
		return nil, errDivisionByZero
	case operator == token.QUO:
		result.Quo(left, right)
	default:
		result.Quo(left, right)
		result.SetInt(new(big.Int).Quo(result.Num(), result.Denom()))
		result.Sub(left, result.Mul(result, right))
	}
	return bounded(result)
}

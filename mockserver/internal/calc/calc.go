// Package calc evaluates arithmetic for the calculator tool. It works in exact
// fractions where it can, so 0.1 + 0.2 is 0.3 and 7/2 is 3.5.
package calc

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"strings"
	"sync"
)

// Limits on an expression.
const (
	MaxLength = 10_000
	MaxDepth  = 100
)

const badSyntax = "is not valid arithmetic: look for a missing number, operator or parenthesis"

var (
	// lexeme ends with a group for any character that is not arithmetic.
	lexeme = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|[a-z][a-z0-9]*|\*\*|[-+*/%^(),×·÷−–π]|([^\s\pZ\x{feff}])`)
	})
	spellings  = map[string]string{"**": "^", "×": "*", "·": "*", "x": "*", "÷": "/", "−": "-", "–": "-", "π": "pi"}
	precedence = map[string]int{"+": 1, "-": 1, "*": 2, "/": 2, "%": 2, "^": 3}
)

// Evaluate returns the value of an expression, which is always finite.
func Evaluate(expression string) (float64, error) {
	if len(expression) > MaxLength {
		return 0, fmt.Errorf("the expression is longer than %d bytes", MaxLength)
	}
	var p parser
	for _, found := range lexeme().FindAllStringSubmatch(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(expression)), "="), -1) {
		if found[1] != "" {
			return 0, fmt.Errorf("the expression holds %q, which is not arithmetic", found[1])
		}
		p.rest = append(p.rest, cmp.Or(spellings[found[0]], found[0]))
	}
	if p.rest == nil {
		return 0, errors.New("the expression is empty")
	}
	value := p.expression(0)
	if len(p.rest) > 0 || p.err != nil {
		p.fail(badSyntax)
		return 0, p.err
	}
	return toFloat(value), nil
}

// parser evaluates as it reads.
type parser struct {
	rest  []string
	depth int
	err   error
}

// fail keeps the first mistake and ends the input. It returns 0 to stand in for the value.
func (p *parser) fail(format string, args ...any) *big.Rat {
	p.rest, p.err = nil, cmp.Or(p.err, fmt.Errorf("the expression "+format, args...))
	return new(big.Rat)
}

// peek returns the next lexeme, or "" at the end; take also moves past it.
func (p *parser) peek() string { return cmp.Or(p.rest...) }

func (p *parser) take() (text string) {
	text, p.rest = p.peek(), p.rest[min(1, len(p.rest)):]
	return text
}

// expression reads on for as long as operators have more than the given precedence.
func (p *parser) expression(above int) *big.Rat {
	value := p.operand()
	for precedence[p.peek()] > above {
		// Only ^ groups from the right.
		operator := p.take()
		value = p.combine(value, operator, p.expression(min(precedence[operator], precedence["*"])))
	}
	if p.peek() == "(" {
		return p.fail("lacks an operator before a parenthesis: write 2*(3+4)")
	}
	return value
}

func (p *parser) operand() *big.Rat {
	switch text := p.take(); {
	case text == "+" || text == "-":
		return p.combine(new(big.Rat), text, p.expression(precedence["*"]))
	case text == "(":
		if values := p.list(); len(values) == 1 {
			return values[0]
		}
	case text >= "a" && p.peek() == "(":
		p.take()
		return p.call(text, p.list())
	case text >= "a":
		return p.constant(text)
	case strings.ContainsAny(text, "0123456789"):
		return p.number(text)
	}
	return p.fail(badSyntax)
}

// list reads one value or more, up to a closing parenthesis.
func (p *parser) list() (values []*big.Rat) {
	if p.depth++; p.depth > MaxDepth {
		p.fail("nests more than %d parentheses", MaxDepth)
	}
	separator := ","
	for ; separator == ","; separator = p.take() {
		values = append(values, p.expression(0))
	}
	if p.depth--; separator != ")" {
		p.fail(badSyntax)
	}
	return values
}

package calc

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Limits on an expression.
const (
	MaxLength = 10_000
	MaxDepth  = 100
)

var lexeme = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[a-z][a-z0-9]*|\*\*|[^\s\pZ\x{feff}]`)
})

// asGo respells what a person typed for Go's parser. With a space after each
// lexeme, 1--2 holds no decrement and 7//2 no comment.
func asGo(expression string) (string, error) {
	if len(expression) > MaxLength {
		return "", fmt.Errorf("the expression is longer than %d bytes", MaxLength)
	}
	lexemes := lexeme().FindAllString(strings.TrimSuffix(strings.ToLower(strings.TrimSpace(expression)), "="), -1)
	if len(lexemes) == 0 {
		return "", errors.New("the expression is empty")
	}
	depth := 0
	for i, text := range lexemes {
		switch text {
		case "(":
			if depth++; depth > MaxDepth {
				return "", fmt.Errorf("the expression nests more than %d parentheses", MaxDepth)
			}
		case ")":
			depth--
		case "^", "**":
			lexemes[i] = "* ^"
		case "×", "·", "x":
			lexemes[i] = "*"
		case "÷":
			lexemes[i] = "/"
		case "−", "–":
			lexemes[i] = "-"
		case "π":
			lexemes[i] = "pi"
		case "+", "-", "*", "/", "%", ",":
		default:
			if strings.Trim(text, "0123456789") == "" {
				lexemes[i] += ".0" // Go reads 010 as octal, but 010.0 as ten.
			} else if first := text[0]; len(text) == 1 && (first < 'a' || first > 'z') || first > 'z' {
				return "", fmt.Errorf("the expression holds %q, which is not arithmetic", text)
			}
		}
	}
	return strings.Join(lexemes, " "), nil
}

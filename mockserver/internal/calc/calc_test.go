package calc

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestWhatPeopleType(t *testing.T) {
	for expression, want := range map[string]float64{
		"2 + 2": 4, "2+2=": 4, "7/2": 3.5, "0.1+0.2": 0.3, "1/3*3": 1, "010 + 08": 18, ".5 + 5.": 5.5, "1E3 + 1e-3": 1000.001,
		"2^10": 1024, "2**10": 1024, "1+2*3^2": 19, "2^3^2": 512, "-2^2": -4, "(-2)^2": 4, "2^-1": 0.5, "2^-1^2": 0.5,
		"12/2^2*3": 9, "1.1^2": 1.21, "9^0.5": 3, "0^0": 1, "1--2": 3, "1-+-2": 3, "7 % 4": 3, "-7.5 % 2": -1.5,
		"6 × 7 ÷ 2 − 1": 20, "6 x 7": 42, "\ufeff1\u00a0+\r\n2\n": 3, "SQRT(16) + abs(-1)": 5, "max(1, 2^3, 4) - min(2)": 6,
		"pow(2, 3)^2": 64, "log(1000)": 3, "2*π": 2 * math.Pi, "1e-999999999": 0, "1^1e300": 1,
	} {
		NewWithT(t).Expect(Evaluate(expression)).To(Equal(want), expression)
	}
}

func TestMistakesNameTheirCause(t *testing.T) {
	for expression, cause := range map[string]string{
		" ": "empty", "1/0": "divides by zero", "1 % (2-2)": "divides by zero", "0^-1": "divides by zero",
		"2 +": "not valid", "(1": "not valid", "7//2": "not valid", "1/*2*/+1": "not valid", "0x10": "not valid",
		"1,000": "not valid", "1.2.3": "not valid", "^2": "not valid", "2(3)": "lacks an operator", "1 < 2": `"<"`,
		`"2"`: "not arithmetic", "os.Exit(1)": `"."`, "２": "not arithmetic", "two": `"two"`, "exit(1)": `"exit"`,
		"sqrt(1, 2)": "wrong number", "sqrt(-1)": "no real value", "ln(0)": "infinite", "9^9^9": "too large",
		"1e999999999": "too large", "1e308*10": "too large", "func() {}": "not arithmetic",
		strings.Repeat("(", MaxDepth+1): "nests", strings.Repeat("1", MaxLength+1): "longer",
	} {
		NewWithT(t).Expect(Evaluate(expression)).Error().To(MatchError(ContainSubstring(cause)), expression)
	}
}

func TestSumsOfProductsOfPowersAgreeWithIntegerArithmetic(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		var expression strings.Builder
		sum := 0
		for range 1 + source.IntN(4) {
			product := 1 - 2*source.IntN(2)
			fmt.Fprintf(&expression, "%+d", product)
			for range source.IntN(4) {
				base, exponent := source.IntN(10), source.IntN(4)
				fmt.Fprintf(&expression, "*%d^%d", base, exponent)
				for range exponent {
					product *= base
				}
			}
			sum += product
		}
		NewWithT(t).Expect(Evaluate(expression.String())).To(BeEquivalentTo(sum), expression.String())
	}
}

func FuzzEvaluate(f *testing.F) {
	for _, seed := range []string{"2^-(1+2)*max(3,4e2)%5", "sqrt(pi)/.1", strings.Repeat("1/7+", MaxLength/5) + "1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, expression string) {
		if value, _ := Evaluate(expression); math.IsNaN(value) || math.IsInf(value, 0) {
			t.Fatalf("%q gave %v", expression, value)
		}
	})
}

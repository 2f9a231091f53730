//go:build unix

package process

import (
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestOnlyTheProgramIsNamed(t *testing.T) {
	for command, want := range map[string]string{
		`node s.js --key X`:                     "node",
		`A=X B='X X' C="X \" X" ./server X`:     "./server",
		`A=$(echo X "X)" X) B=${C:-X X} server`: "server",
		"A=`echo X X` server":                   "server",
		`cd "a b" && exec env A=X "node" X`:     "node",
		`echo X | server 2>&1 | tee X`:          "server",
		`export A=X; 2> X <X server`:            "server",
		"# X\nA=X \\\n server":                  "server",
		"cat <<END >f\nX\nEND\nserver":          "cat",
		`"node s.js --key X"`:                   "node",
		`(server X)`:                            "server",
		`env -u X server`:                       "a shell command",
		`$(echo X)`:                             "a shell command",
		`A='X X`:                                "a shell command",
	} {
		NewWithT(t).Expect(Program(command)).To(Equal(want), command)
	}
}

func TestAQuotedArgumentIsOneWordAndAnyTextCanBeSplit(t *testing.T) {
	const alphabet = "ab \n\\\"'`$(){}#;|&<>="
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text := make([]byte, 1+random.IntN(12))
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		g.Expect(Program(string(text))).NotTo(BeEmpty())
		g.Expect(Words("run '" + strings.ReplaceAll(string(text), "'", `'\''`) + "'")).To(HaveExactElements("run", string(text)))
	}
}

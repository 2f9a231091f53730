package render

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestPrintable(t *testing.T) {
	for input, want := range map[string]string{
		"plain é 日本語 a::b [x] ## [y]": "plain é 日本語 a::b [x] ## [y]",
		"a\x1b[31m\r\nb\xff":          `a\x1b[31m\r\nb\xff`,
		"a\u202eb\u009b":              `a\u202eb\u009b`,
		"  ::error::x":                `  :\x3aerror::x`,
		"a ##[error] ##vso[x]":        `a ##\x5berror] ##vso\x5bx]`,
	} {
		NewWithT(t).Expect(Printable(input)).To(Equal(want))
	}
}

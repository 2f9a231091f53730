package render

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestProgress(t *testing.T) {
	g := NewWithT(t)
	show := func(width int) string {
		var out strings.Builder
		p := NewProgress(&out, width)
		for sent := range 100 {
			p.Update(sent+1, "GET /\x1b")
		}
		p.End()
		p.Update(500, "late")
		return out.String()
	}
	g.Expect(show(0)).To(Equal(`Probing: request 1, GET /\x1b
Probing: request 41, GET /\x1b
Probing: request 81, GET /\x1b
`))
	g.Expect(show(27)).To(And(Not(ContainSubstring("\n")), HaveSuffix("request 100, GE"+eraseLine)))
}

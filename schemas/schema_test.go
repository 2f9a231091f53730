package schemas

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestEverySchemaAcceptsItsOwnExamples(t *testing.T) {
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			schema := Named(name)
			examples := asArray(schema.document()["examples"])
			g.Expect(examples).NotTo(BeEmpty())
			for _, example := range examples {
				g.Expect(schema.Validate(example, Must)).To(BeEmpty())
				g.Expect(schema.Validate(example, Should)).To(BeEmpty())
			}
		})
	}
}

package rest

import (
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/internal/validator"
	"github.com/mcpconform/mcpconform/schemas"
)

func TestNoRequestSchemaLooksAtTheTextOfAString(t *testing.T) {
	for _, name := range schemas.Names() {
		if strings.HasSuffix(name, "-request") || name == "tool-input" {
			schemadoc.Rewrite(schemadoc.Decode(schemas.Named(name).Source()), func(schema map[string]any) map[string]any {
				for _, keyword := range []string{"enum", "const", "pattern", "format", "x-format", "minLength", "maxLength"} {
					NewWithT(t).Expect(schema).NotTo(HaveKey(keyword), name)
				}
				return schema
			})
		}
	}
}

func TestWhatPassedBeforeChangesNoVerdict(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(1, 2))
	values := []any{"", "1", "true", true, nil, []any{}, json.Number("0"), json.Number("1"), json.Number("0.5")}
	for i := range 20_000 {
		request := map[string]any{}
		for _, name := range []string{"prompt", "temperature", "stream", "width"} {
			if random.IntN(2) == 0 {
				request[name] = values[random.IntN(len(values))]
			}
		}
		if i%10 == 0 {
			request = map[string]any{"prompt": "a", "max_tokens": json.Number(strconv.Itoa(i))}
		}
		schema := schemas.Named([]string{"text-request", "image-request"}[random.IntN(2)])
		g.Expect(check(schema, request)).To(Equal(validator.Check(schema, request)), "%v", request)
	}
	g.Expect(len(accepted.outlines)).To(And(BeNumerically(">", 0), BeNumerically("<=", maxAccepted)))
}

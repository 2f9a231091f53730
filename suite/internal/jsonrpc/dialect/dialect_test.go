package dialect

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
)

const draft7 = `"$schema":"http://json-schema.org/draft-07/schema#",`

func parse(t *testing.T, text string) any {
	t.Helper()
	document, err := schemas.Decode([]byte(text))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return document.Value
}

// outcome is "valid", the pointers of the violations, or why there is no verdict.
func outcome(violations []Violation, err error) string {
	if err != nil {
		return "unjudged: " + err.Error()
	}
	if len(violations) == 0 {
		return "valid"
	}
	pointers := "at"
	for _, v := range violations {
		pointers += " #" + v.Pointer
	}
	return pointers
}

func TestSchemasAreJudgedInTheirOwnDialect(t *testing.T) {
	for _, c := range []struct {
		schema   string
		fallback Fallback
		want     string
	}{
		{`{"type":"object"}`, Draft2020, "valid"},
		{`{"properties":{"a/b":{"type":"text"}}}`, Draft2020, "at #/properties/a~1b/type"},
		{`{"required":true}`, Unstated, "at #/required"},
		{`{"items":[{}]}`, Draft2020, "at #/items"},
		{`{"items":[{}]}`, Unstated, "valid"},
		{`{` + draft7 + `"items":[{}]}`, Draft2020, "valid"},
		{`{` + draft7 + `"minimum":0,"exclusiveMinimum":true}`, Unstated, "at #/exclusiveMinimum"},
		{`{"minimum":0,"exclusiveMinimum":true}`, Unstated, "valid"},
		{`{"pattern":"^(?!\\.)(?<n>a)\\k<n>\\u00e9$","patternProperties":{"(?<=a)b":{}}}`, Draft2020, "valid"},
		{`{"$ref":"#"}`, Draft2020, "valid"},
		{`{"$ref":"#/$defs/missing"}`, Draft2020, "at #"},
		{`{"$ref":"https://elsewhere.invalid/s"}`, Draft2020, "valid"},
		{`{"$schema":"https://elsewhere.invalid/dialect#"}`, Draft2020, "unjudged: the dialect https://elsewhere.invalid/dialect# is not one that the suite knows"},
		{`{"maximum":1e999999}`, Draft2020, "unjudged: the schema holds a number too large to compare"},
		{strings.Repeat(`{"not":`, 150) + "{}" + strings.Repeat("}", 150), Draft2020, "unjudged: the schema nests more than 100 deep"},
		{`{"enum":[0` + strings.Repeat(",0", maxSchemaValues) + `]}`, Draft2020, "unjudged: the schema holds more than 20000 values"},
	} {
		NewWithT(t).Expect(outcome(CheckSchema(parse(t, c.schema), c.fallback))).To(Equal(c.want), "%.200s", c.schema)
	}
}

// doubling is a small schema that takes 2^60 steps to apply.
func doubling(dialect string) string {
	var definitions strings.Builder
	for i := range 60 {
		fmt.Fprintf(&definitions, `"d%d":{"anyOf":[{"$ref":"#/definitions/d%[2]d"},{"$ref":"#/definitions/d%[2]d"}]},`, i, i+1)
	}
	return `{` + dialect + `"allOf":[{"$ref":"#/definitions/d0"}],"definitions":{` + definitions.String() + `"d60":{"type":"null"}}}`
}

func TestValuesAreJudgedOnlyWhereTheAnswerIsCertain(t *testing.T) {
	const costly = "unjudged: the schema takes too many steps to apply"
	for _, c := range []struct{ schema, value, want string }{
		{`{"required":["a"],"properties":{"b":{"type":"integer"}},"additionalProperties":false}`, `{"b":1.5,"c":0}`, "at #/a #/b #/c"},
		{`{"prefixItems":[{"const":1}],"unevaluatedItems":false}`, `[1.0]`, "valid"},
		{`{"items":{"oneOf":[{"minimum":1},{"maximum":5}]}}`, `[0,3]`, "at #/1"},
		{`{` + draft7 + `"format":"email"}`, `"no address"`, "valid"},
		{`{"pattern":"^a+$"}`, `"ab"`, "at #"},
		{`{"pattern":"^(a+)+$"}`, `"` + strings.Repeat("a", 5000) + `b"`, "at #"},
		{`{"pattern":"^(?!a)"}`, `"b"`, "valid"},
		{`{"not":{"pattern":"^(?!a)"}}`, `"a"`, "valid"},
		{`{"pattern":"^\\s$"}`, `"\u00a0"`, "valid"},
		{`{"patternProperties":{"^(?=a)":{"type":"string"},"^(?=b)":{"type":"number"}},"additionalProperties":false}`, `{"a":"","b":1}`, "valid"},
		{`{"properties":{"a":{"pattern":"(?=x)"},"b":{"type":"string"}}}`, `{"a":"x","b":1}`, "at #/b"},
		{`{"properties":{"next":{"$ref":"#"},"n":{"type":"number"}}}`, `{"next":{"next":{"n":""}}}`, "at #/next/next/n"},
		{`{"$ref":"#"}`, `1`, "unjudged: the schema refers to itself without end"},
		{`{"type":"text"}`, `1`, "unjudged: the schema is not valid"},
		{`{"enum":[1]}`, `1e999999`, "unjudged: the value holds a number too large to compare"},
		{doubling(""), `1`, costly},
		{doubling(draft7), `1`, costly},
		{`{"pattern":"` + strings.Repeat("a{1000}", 50) + `"}`, `"` + strings.Repeat("a", 100_000) + `"`, costly},
	} {
		NewWithT(t).Expect(outcome(CheckValue(parse(t, c.schema), parse(t, c.value), Draft2020))).To(Equal(c.want), "%.200s", c.schema)
	}
}

func TestNoFileIsRead(t *testing.T) {
	g, file := NewWithT(t), filepath.Join(t.TempDir(), "schema.json")
	g.Expect(os.WriteFile(file, []byte("true"), 0o600)).To(Succeed())
	_, err := CheckValue(map[string]any{"$ref": "file://" + filepath.ToSlash(file)}, nil, Draft2020)
	g.Expect(err).To(MatchError(ContainSubstring("not fetched")))
}

func FuzzCheckValue(f *testing.F) {
	f.Add(`{"properties":{"a":{"anyOf":[{"$ref":"#"},{"pattern":"a(?=b)"}]}},"propertyNames":{"maxLength":1}}`, `{"a":{"bb":1}}`)
	f.Add(`{`+draft7+`"items":[{"multipleOf":0.1}],"contains":{"enum":[1]},"dependencies":{"a":["b"]}}`, `[1e2,{}]`)
	f.Add(`{"$id":"a","$dynamicAnchor":"x","items":{"$dynamicRef":"#x"},"uniqueItems":true}`, `[[],[]]`)
	f.Fuzz(func(t *testing.T, schemaText, valueText string) {
		schema, schemaErr := schemas.Decode([]byte(schemaText))
		value, valueErr := schemas.Decode([]byte(valueText))
		if schemaErr != nil || valueErr != nil {
			return
		}
		// Certificates depend on the same evidence giving the same findings.
		first, _ := CheckValue(schema.Value, value.Value, Unstated)
		second, _ := CheckValue(schema.Value, value.Value, Unstated)
		NewWithT(t).Expect(second).To(Equal(first))
	})
}

func TestAFailedListOfAlternativesSaysWhyTheFirstFails(t *testing.T) {
	violations, err := CheckValue(parse(t, `{"anyOf":[{"required":["b","a"]},{"type":"null"}]}`), parse(t, `{}`), Draft2020)
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(violations).To(HaveExactElements(HaveField("Expected", "a value that fits one of the alternatives (the first: /a: expected a value, got nothing)")))
}

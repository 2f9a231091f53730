package schemas_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/xeipuuv/gojsonschema"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/internal/validator"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

// everyKeyword has each keyword that the guard or the wording has to follow.
var everyKeyword = schemas.Compile([]byte(`{
	"definitions": {"alias": {"$ref": "#/definitions/small"}, "small": {"type": "integer", "maximum": 1}},
	"properties": {
		"a": {"$ref": "#"},
		"b": {"type": "array", "items": {"enum": ["a", 2, null]}, "maxItems": 2},
		"c": {"required": ["a"], "properties": {"a": {"const": "a"}}},
		"d": {"if": {"type": "string"}, "then": {"minLength": 1}, "else": {"not": {"$ref": "#/definitions/alias"}}},
		"e": {"allOf": [{"minimum": 1}, {"x-should": {"minLength": 2}}], "x-should": {"type": "array"}},
		"f": {"properties": {"a": true, "b": false}, "additionalProperties": false}
	},
	"additionalProperties": {"minItems": 1},
	"items": {"$ref": "#"}
}`))

// mutate replaces or removes one value somewhere inside value.
func mutate(random *rand.Rand, value any) any {
	value = jsonvalue.MapChildren(value, func(child any) any { return child })
	object, array := jsonvalue.Object(value), jsonvalue.Array(value)
	switch choice := random.IntN(8); {
	case choice > 0 && len(object) > 0:
		key := slices.Sorted(maps.Keys(object))[random.IntN(len(object))]
		if object[key] = mutate(random, object[key]); choice == 1 {
			delete(object, key)
		}
	case choice > 0 && len(array) > 0:
		i := random.IntN(len(array))
		array[i] = mutate(random, array[i])
	default:
		return randomValue(random, 2)
	}
	return value
}

func TestBothLibrariesAndTheExportedFilesAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	compare := func(schema *schemas.Schema, rounds int, next func() any) {
		plain := must(gojsonschema.NewSchema(gojsonschema.NewBytesLoader(schema.JSON())))
		strict := must(gojsonschema.NewSchema(gojsonschema.NewBytesLoader(schema.StrictJSON())))
		for range rounds {
			value := next()
			musts, shoulds := schema.Validate(value, schemas.Must), schema.Validate(value, schemas.Should)
			if must(plain.Validate(gojsonschema.NewRawLoader(value))).Valid() != (musts == nil) ||
				must(strict.Validate(gojsonschema.NewRawLoader(value))).Valid() != (musts == nil && shoulds == nil) {
				t.Fatalf("%s disagrees about %s: must %v, should %v", schema.Name(), jsonvalue.Marshal(value), musts, shoulds)
			}
			// Only gojsonschema is given the formats of timestamps.
			if other := validator.Check(schema, value); schema.Name() != "server-status" && !slices.Equal(other, musts) {
				t.Fatalf("%s: the other library finds %v in %s, and gojsonschema %v", schema.Name(), other, jsonvalue.Marshal(value), musts)
			}
		}
	}
	for _, name := range schemas.Names() {
		example := jsonvalue.Array(schemadoc.Decode(schemas.Named(name).Source())["examples"])[0]
		compare(schemas.Named(name), 300, func() any { return mutate(random, example) })
	}
	compare(everyKeyword, 3000, func() any {
		return map[string]any{string(rune('a' + random.IntN(8))): randomValue(random, 2)}
	})
}

func TestViolationsReadAsPlainWords(t *testing.T) {
	g := NewWithT(t)
	for _, c := range []struct{ schema, value, want string }{
		{`{"type":"string"}`, `7`, `expected a string, got the number 7`},
		{`{"type":["string","null"]}`, `[1,2]`, `expected a string or null, got an array of 2 items`},
		{`{"type":"number","minimum":0,"maximum":1}`, `1.5`, `expected a number from 0 to 1, got the number 1.5`},
		{`{"type":"integer","exclusiveMinimum":0}`, `""`, `expected a whole number above 0, got an empty string`},
		{`{"type":"boolean"}`, `{"a":1,"b":2}`, `expected true or false, got an object with "a" and "b"`},
		{`{"type":"array","maxItems":2}`, `true`, `expected an array of at most 2 items, got true`},
		{`{"enum":["a",1]}`, `null`, `expected "a" or 1, got null`},
		{`{"type":"string","pattern":"^a","x-expected":"an A word"}`, `"b"`, `expected an A word, got the string "b"`},
		{`{"required":["a/b"],"properties":{"a/b":{"type":"string","minLength":1}}}`, `{}`, `/a~1b: expected a non-empty string, got nothing`},
		{`{"additionalProperties":false}`, `{"\u001b[2J":"\u001b\u202e"}`, `/\x1b[2J: expected no such field, got the string "\x1b\u202e"`},
		{`{"anyOf":[{"type":"string"},{"type":"object","required":["a"]}]}`, `7`, `expected a string or an object with "a", got the number 7`},
		{`{"properties":{"a":false}}`, `{"a":0}`, `/a: expected nothing, got the number 0`},
		{`{"type":"null"}`, `"` + strings.Repeat("é", 1000) + `"`, `expected null, got the string "` + strings.Repeat("é", 60) + `…"`},
	} {
		schema, value := schemas.Compile([]byte(c.schema)), decoded(t, c.value)
		g.Expect(schema.Validate(value, schemas.Must)).To(HaveExactElements(WithTransform(schemas.Violation.String, Equal(c.want))))
		g.Expect(validator.Check(schema, value)).To(Equal(schema.Validate(value, schemas.Must)))
	}
	g.Expect(schemas.Named("metrics").Validate(decoded(t, `{"errorRate":2,"requests":1}`), schemas.Should)).To(Equal([]schemas.Violation{
		{Pointer: "/averageResponseTime", Expected: "a number of 0 or more", Actual: "nothing"},
		{Pointer: "/errorRate", Expected: "a number of at most 1", Actual: "the number 2"},
	}))
}

func TestAbsurdNumbersAreJudgedRightly(t *testing.T) {
	g := NewWithT(t)
	unit := schemas.Compile([]byte(`{"type":"number","exclusiveMinimum":0,"maximum":1}`))
	digits := strings.Repeat("9", 1_000_000)
	for number, valid := range map[string]bool{
		"1e400": false, "-1e999999": false, "1e99999999999999999999": false, digits: false, "0e999999": false,
		"1e-999999": true, "-1e-999999": false, "0." + digits: true, "5E-1": true,
	} {
		g.Expect(unit.Validate(decoded(t, number), schemas.Must) == nil).To(Equal(valid), "%.30s", number)
		g.Expect(validator.Check(unit, decoded(t, number)) == nil).To(Equal(valid), "%.30s", number)
		g.Expect(schemas.Compile([]byte(`{"enum":[[7]]}`)).Validate(decoded(t, "["+number+"]"), schemas.Must)).To(HaveLen(1))
	}
}

func TestALongListGivesItsFirstViolationsInOrder(t *testing.T) {
	g := NewWithT(t)
	violations := schemas.Named("model-list").Validate(must(schemas.Decode(modelList(100_000, `{"id":%d}`))).Value, schemas.Must)
	g.Expect(violations).To(HaveLen(maxViolations))
	g.Expect(violations[2]).To(Equal(schemas.Violation{Pointer: "/models/2/id", Expected: "a non-empty string", Actual: "the number 2"}))
	g.Expect(violations[19].Pointer).To(Equal("/models/19/id"))
}

func TestALargeValueIsJudgedAsAWhole(t *testing.T) {
	g := NewWithT(t)
	many := func(format string) string {
		items := make([]string, 25_000)
		for i := range items {
			items[i] = strings.ReplaceAll(format, "#", strconv.Itoa(i))
		}
		return strings.Join(items, ",")
	}
	icons := `{"name":"a","inputSchema":{"type":"object"},"icons":[` + many(`{"src":"#"}`)
	for _, c := range []struct {
		definition, value string
		want              []string
	}{
		{"listToolsResult", `{"tools":[` + icons + `]},` + icons + `,{}]},7],"nextCursor":1e999999}`, []string{"/nextCursor", "/tools/1/icons/25000/src", "/tools/2"}},
		{"message", `{"jsonrpc":"2.0","error":{"code":1,"message":"","data":[` + many("#") + `]},` + many(`"#":0`) + `}`, nil},
		{"message", `{"error":{"code":1},"result":{"a":1},` + many(`"#":0`) + `}`, []string{"/error/message", "/jsonrpc", "/result"}},
		{"capabilities", `{"tools":[1],"experimental":{` + many(`"#":{}`) + `,"20000x":[]}}`, []string{"/experimental/20000x", "/tools"}},
		{"discoverResult", `{"supportedVersions":["a"],"capabilities":{},"more":[` + many("#") + `]}`, nil},
		{"discoverResult", `{"supportedVersions":[],"capabilities":{},"more":[` + many("#") + `]}`, []string{"/supportedVersions"}},
		{"completeResult", `{"completion":{"values":[` + many(`"#"`) + `]}}`, []string{"/completion/values"}},
	} {
		schema, value := jsonrpc.Definition(jsonrpc.Latest(), c.definition), decoded(t, c.value)
		violations := schema.Validate(value, schemas.Must)
		var pointers []string
		for _, violation := range violations {
			pointers = append(pointers, violation.Pointer)
		}
		g.Expect(pointers).To(Equal(c.want), "%.80s", c.value)
		g.Expect(validator.Check(schema, value)).To(Equal(violations))
	}
}

func TestAListOfWrongItemsCostsNoMoreForBeingLonger(t *testing.T) {
	allocations := func(count int) float64 {
		value := must(schemas.Decode(modelList(count, "%d"))).Value
		return testing.AllocsPerRun(1, func() { schemas.Named("model-list").Validate(value, schemas.Must) })
	}
	NewWithT(t).Expect(allocations(500_000)).To(BeNumerically("<", 2*allocations(20_000)))
}

func TestAReferenceToAnotherFileIsNeverFetched(t *testing.T) {
	for _, raw := range []string{`{"$ref":"other.json"}`, `{"not":{"$ref":"file:///other.json"}}`, `{"$ref":"#/definitions/absent"}`} {
		NewWithT(t).Expect(func() { schemas.Compile([]byte(raw)).Validate(nil, schemas.Must) }).To(PanicWith(ContainSubstring("names nothing in its own file")))
	}
}

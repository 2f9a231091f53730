package schemas

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/xeipuuv/gojsonschema"
)

// everyKeyword uses each keyword that the walk handles itself, and each that looks inside a value.
var everyKeyword = Compile([]byte(`{
	"definitions": {"alias": {"$ref": "#/definitions/small"}, "small": {"type": "integer", "maximum": 1}},
	"properties": {
		"a": {"$ref": "#"},
		"b": {"anyOf": [{"$ref": "#/definitions/alias"}, {"type": "array", "items": {"enum": ["a", 1, null]}}, {"type": "string"}]},
		"c": {"oneOf": [{"type": "number"}, {"minimum": 1}, {"required": ["a"], "properties": {"a": {"const": "a"}}}]},
		"d": {"if": {"type": "string"}, "then": {"minLength": 1}, "else": {"not": {"$ref": "#/definitions/small"}}},
		"e": {"allOf": [{"uniqueItems": true}, {"contains": {"type": "string"}}], "x-should": {"type": "array"}},
		"f": {"properties": {"a": true, "b": false}, "patternProperties": {"[ac]": {"type": "string"}}, "additionalProperties": false}
	},
	"additionalProperties": {"dependencies": {"a": ["b"]}, "propertyNames": {"pattern": "[a-f]"}},
	"items": {"$ref": "#"}
}`))

// mutate replaces or removes one value somewhere inside value.
func mutate(random *rand.Rand, value any) any {
	value = mapChildren(value, func(child any) any { return child })
	object, array := asObject(value), asArray(value)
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

func TestTheWalkAgreesWithGojsonschemaOnTheExportedFiles(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	compare := func(schema *Schema, rounds int, next func() any) {
		plain := must(gojsonschema.NewSchema(gojsonschema.NewBytesLoader(schema.JSON())))
		strict := must(gojsonschema.NewSchema(gojsonschema.NewBytesLoader(schema.StrictJSON())))
		for range rounds {
			value := next()
			musts, shoulds := schema.Validate(value, Must), schema.Validate(value, Should)
			if must(plain.Validate(gojsonschema.NewRawLoader(value))).Valid() != (musts == nil) ||
				must(strict.Validate(gojsonschema.NewRawLoader(value))).Valid() != (musts == nil && shoulds == nil) {
				t.Fatalf("%s disagrees about %s: must %v, should %v", schema.Name(), marshal(value), musts, shoulds)
			}
			if quick := schema.ValidateRequest(value); !slices.Equal(quick, musts) {
				t.Fatalf("%s: the shortcuts find %v in %s, and gojsonschema %v", schema.Name(), quick, marshal(value), musts)
			}
		}
	}
	for _, name := range Names() {
		example := asArray(Named(name).document()["examples"])[0]
		compare(Named(name), 300, func() any { return mutate(random, example) })
	}
	compare(everyKeyword, 10_000, func() any {
		return map[string]any{string(rune('a' + random.IntN(8))): randomValue(random, 2)}
	})
}

func TestAVerdictNeverRestsOnAShortcut(t *testing.T) {
	schema := Compile([]byte(`{"anyOf": [{"type": "string"}]}`))
	schema.root().anyOf[0].shortcut.types = []string{"number"}
	schema.root().anyOf[0].keywords = nil // so that the branch is tried
	g := NewWithT(t)
	g.Expect(schema.ValidateRequest(decoded(t, "7"))).To(BeEmpty(), "the shortcut is now wrong")
	g.Expect(schema.Validate(decoded(t, "7"), Must)).To(HaveLen(1))
}

func TestViolationsReadAsPlainWords(t *testing.T) {
	g := NewWithT(t)
	for _, c := range []struct{ schema, value, want string }{
		{`{"type":"string"}`, `7`, `expected a string, got the number 7`},
		{`{"type":["string","null"]}`, `[1,2]`, `expected a string or null, got an array of 2 items`},
		{`{"type":"number","minimum":0,"maximum":1}`, `1.5`, `expected a number from 0 to 1, got the number 1.5`},
		{`{"type":"integer","exclusiveMinimum":0}`, `""`, `expected a whole number above 0, got an empty string`},
		{`{"type":"boolean"}`, `{"a":1,"b":2}`, `expected true or false, got an object with "a" and "b"`},
		{`{"type":"array","maxItems":1,"uniqueItems":true}`, `true`, `expected an array of at most 1 item without repeats, got true`},
		{`{"enum":["a",1]}`, `null`, `expected "a" or 1, got null`},
		{`{"type":"string","pattern":"^a","x-expected":"an A word"}`, `"b"`, `expected an A word, got the string "b"`},
		{`{"required":["a/b"],"properties":{"a/b":{"type":"string","minLength":1}}}`, `{}`, `/a~1b: expected a non-empty string, got nothing`},
		{`{"additionalProperties":false}`, `{"\u001b[2J":"\u001b\u202e"}`, `/\x1b[2J: expected no such field, got the string "\x1b\u202e"`},
		{`{"anyOf":[{"type":"string"},{"type":"object","required":["a"]}]}`, `7`, `expected a string or an object with "a", got the number 7`},
		{`{"anyOf":[{"type":"string"},{"type":"object","required":["a"]}]}`, `{}`, `/a: expected a value, got nothing`},
		{`{"oneOf":[{"properties":{"k":{"const":"x"}}},{"properties":{"k":{"const":"y"},"n":{"type":"null"}}}]}`, `{"k":"y","n":0}`, `/n: expected null, got the number 0`},
		{`{"type":"null"}`, `"` + strings.Repeat("é", 1000) + `"`, `expected null, got the string "` + strings.Repeat("é", maxQuoted) + `…"`},
	} {
		g.Expect(Compile([]byte(c.schema)).Validate(decoded(t, c.value), Must)).To(HaveExactElements(WithTransform(Violation.String, Equal(c.want))))
	}
	g.Expect(Named("metrics").Validate(decoded(t, `{"errorRate":2,"requests":1}`), Should)).To(Equal([]Violation{
		{"/averageResponseTime", "a number of 0 or more", "nothing"},
		{"/errorRate", "a number of at most 1", "the number 2"},
	}))
}

func TestAbsurdNumbersAreJudgedRightly(t *testing.T) {
	g := NewWithT(t)
	unit := Compile([]byte(`{"type":"number","exclusiveMinimum":0,"maximum":1}`))
	digits := strings.Repeat("9", 1_000_000)
	for number, valid := range map[string]bool{
		"1e400": false, "-1e999999": false, "1e99999999999999999999": false, digits: false, "0e999999": false,
		"1e-999999": true, "-1e-999999": false, "0." + digits: true, "5E-1": true,
	} {
		g.Expect(unit.Validate(decoded(t, number), Must) == nil).To(Equal(valid), "%.30s", number)
		g.Expect(Compile([]byte(`{"enum":[[7]]}`)).Validate(decoded(t, "["+number+"]"), Must)).To(HaveLen(1))
	}
}

func TestALongListGivesItsFirstViolationsInOrder(t *testing.T) {
	g := NewWithT(t)
	violations := Named("model-list").Validate(must(Decode(modelList(100_000, `{"id":%d}`))).Value, Must)
	g.Expect(violations).To(HaveLen(maxViolations))
	g.Expect(violations[2]).To(Equal(Violation{"/models/2/id", "a non-empty string", "the number 2"}))
	g.Expect(violations[19].Pointer).To(Equal("/models/19/id"))
}

func TestAReferenceToAnotherFileIsNeverFetched(t *testing.T) {
	for _, raw := range []string{`{"$ref":"other.json"}`, `{"not":{"$ref":"file:///other.json"}}`, `{"$ref":"#/definitions/absent"}`} {
		NewWithT(t).Expect(func() { Compile([]byte(raw)).Validate(nil, Must) }).To(PanicWith(ContainSubstring("names nothing in its own file")))
	}
}

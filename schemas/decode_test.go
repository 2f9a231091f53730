package schemas_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/schemas"
)

// The documented limits.
const maxDepth, maxValues, maxObjects, maxDuplicates, maxViolations = 200, 1_500_000, 300_000, 20, 20

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestDecodeNamesTheCauseAndOffset(t *testing.T) {
	g := NewWithT(t)
	for text, want := range map[string]string{
		"":                 "no JSON value: the text is empty and ends at byte 0",
		"\uFEFF{}":         "a byte order mark (BOM), which JSON forbids, at byte 0",
		"[\"\uFFFD\xe9\"]": "invalid UTF-8 at byte 5",
		`{"a":NaN}`:        "NaN, which JSON does not have, at byte 5",
		`[-Infinity]`:      "Infinity, which JSON does not have, at byte 2",
		`{"a":1} <html>`:   `trailing text "<html>" after the JSON value at byte 8`,
		"{}\n{}":           `trailing text "{}" after the JSON value at byte 3`,
		`{"a":[1,`:         "the JSON value is cut short at byte 8",
		"\x1b[2J":          `invalid character '\x1b' at start of value, near "\x1b[2J" at byte 0`,
	} {
		_, err := schemas.Decode([]byte(text))
		g.Expect(err).To(MatchError(want))
		g.Expect(err).NotTo(MatchError(schemas.ErrLimit))
	}
}

func TestDecodeReportsDuplicateKeys(t *testing.T) {
	g := NewWithT(t)
	document, err := schemas.Decode([]byte(`{"a/b":1,"list":[0,{"x":{},"\u0078":[2]}],"a/b":null}`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(document.Duplicates).To(Equal([]string{"/list/1/x", "/a~1b"}))
	g.Expect(document.Value).To(Equal(decoded(t, `{"a/b":null,"list":[0,{"x":[2]}]}`)))

	document, err = schemas.Decode([]byte(`{` + strings.Repeat(`"a":1,`, 1000) + `"b":2}`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(document.Duplicates).To(HaveLen(maxDuplicates))

	document, err = schemas.Decode([]byte(`{"` + strings.Repeat("k", 1<<20) + `":{"a":1,"a":2,"a":3}}`))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(document.Duplicates).To(HaveLen(1))
}

func TestDecodeLimits(t *testing.T) {
	g := NewWithT(t)
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	g.Expect(schemas.Decode([]byte(nested(maxDepth)))).Error().NotTo(HaveOccurred())
	for _, text := range []string{
		nested(maxDepth + 1),
		strings.Repeat(`{"a":`, 1_000_000),
		"[" + strings.Repeat("true,", maxValues) + "true]",
		"[" + strings.Repeat("{},", maxObjects) + "{}]",
	} {
		_, err := schemas.Decode([]byte(text))
		g.Expect(err).To(MatchError(schemas.ErrLimit))
	}
}

// agreesWithTheStandardLibrary holds for any bytes: Decode takes what encoding/json takes if it is UTF-8, gives the
// same value, and leaves its input alone.
func agreesWithTheStandardLibrary(t *testing.T, data []byte) {
	before := bytes.Clone(data)
	document, err := schemas.Decode(data)
	if !bytes.Equal(data, before) {
		t.Fatalf("%q: the input was changed", before)
	}
	if errors.Is(err, schemas.ErrLimit) {
		return
	}
	if valid := json.Valid(data) && utf8.Valid(data); valid != (err == nil) {
		t.Fatalf("%q: valid is %v, but the error is %v", data, valid, err)
	}
	if err != nil {
		return
	}
	var want any
	reference := json.NewDecoder(bytes.NewReader(data))
	reference.UseNumber()
	if err := reference.Decode(&want); err != nil || !reflect.DeepEqual(document.Value, want) {
		t.Fatalf("%q: got %#v, want %#v (%v)", data, document.Value, want, err)
	}
}

func TestDecodeAgreesWithTheStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const noise = "{}[],:\"\\ue0-.E \n\x00\xff"
	for range 5000 {
		data := jsonvalue.Marshal(randomValue(random, 3))
		for range random.IntN(3) {
			data[random.IntN(len(data))] = noise[random.IntN(len(noise))]
		}
		agreesWithTheStandardLibrary(t, data)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{`{"a":[1,-0.5e+3,true,null],"a":"\ud83d\ude00"}`, `"\ud800"`, `"\udc00\ud800x"`, `1e999999`, `[1,]`, `01`, "1 "} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		agreesWithTheStandardLibrary(t, data)
		if document, err := schemas.Decode(data); err == nil {
			everyKeyword.Validate(document.Value, schemas.Must)
			everyKeyword.Validate(document.Value, schemas.Should)
		}
	})
}

func randomValue(random *rand.Rand, depth int) any {
	scalars := []any{
		nil, true, false, "", "a", "text", "é\n\"", "2025-05-12T14:30:00Z", "2025-05-12T14:30:00",
		json.Number("0"), json.Number("1"), json.Number("-1"), json.Number("0.5"), json.Number("2.0"), json.Number("1e2"),
		json.Number("1.00000000000000000001"),
	}
	switch kind := random.IntN(4); {
	case depth > 0 && kind == 0:
		items := []any{}
		for range random.IntN(4) {
			items = append(items, randomValue(random, depth-1))
		}
		return items
	case depth > 0 && kind == 1:
		members := map[string]any{}
		for range random.IntN(4) {
			members[string(rune('a'+random.IntN(8)))] = randomValue(random, depth-1)
		}
		return members
	}
	return scalars[random.IntN(len(scalars))]
}

func modelList(count int, item string) []byte {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(item, i)
	}
	return []byte(`{"models":[` + strings.Join(items, ",") + `]}`)
}

func BenchmarkDecodeAndValidate(b *testing.B) {
	const valid = `{"id":"model-%d","name":"Model","version":"1.0"}`
	for _, c := range []struct {
		name, schema string
		data         []byte
	}{
		{"prompt", "text-request", []byte(`{"prompt":"Hello, how are you?","max_tokens":100,"temperature":0.7}`)},
		{"long-prompt", "text-request", []byte(`{"prompt":"` + strings.Repeat("word ", 200_000) + `"}`)},
		{"10000-models", "model-list", modelList(10_000, valid)},
		{"100000-models", "model-list", modelList(100_000, valid)},
		{"100000-invalid-models", "model-list", modelList(100_000, `{"id":%d}`)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			schema := schemas.Named(c.schema)
			for b.Loop() {
				schema.Validate(must(schemas.Decode(c.data)).Value, schemas.Must)
			}
		})
	}
}

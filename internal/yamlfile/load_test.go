package yamlfile

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v4"
	"golang.org/x/text/encoding/unicode"

	"github.com/mcpconform/mcpconform/internal/files"
	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/schemas"
)

type settings struct {
	Name    string   `json:"name"`
	Mode    string   `json:"mode"`
	Verbose bool     `json:"verbose"`
	Retries int      `json:"retries"`
	Wait    Duration `json:"wait"`
	Entries []entry  `json:"entries"`
	Data    any      `json:"data"`
}

type entry struct {
	ID      string `json:"id"`
	Version string `json:"version"`
}

var settingsSchema = schemas.Compile([]byte(`{
	"type": "object",
	"additionalProperties": false,
	"properties": {
		"name": {"type": "string"},
		"mode": {"enum": ["fast", "careful"]},
		"verbose": {"type": "boolean"},
		"retries": {"type": "integer", "minimum": 0},
		"wait": {"type": "string"},
		"entries": {"type": "array", "items": {"$ref": "#/definitions/entry"}},
		"data": {}
	},
	"definitions": {"entry": {
		"type": "object", "required": ["id"], "additionalProperties": false,
		"properties": {"id": {"type": "string"}, "version": {"type": "string"}}
	}}
}`))

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func randomValue(random *rand.Rand, depth int) any {
	values := []any{nil, true, "", "no", "1.0", "é\n\"", "2025-05-12T14:30:00Z", 0, -1, 0.5, []any{}}
	if depth > 0 && random.IntN(2) == 0 {
		a, b := randomValue(random, depth-1), randomValue(random, depth-1)
		values = []any{[]any{a, b}, map[string]any{"a": a, "7": b}}
	}
	return values[random.IntN(len(values))]
}

func load(name, text string) (settings, error) {
	loaded := settings{Retries: 3}
	_, err := Load(name, []byte(text), settingsSchema, &loaded)
	return loaded, err
}

func TestAFileLoadsAlikeHoweverItWasSaved(t *testing.T) {
	g := NewWithT(t)
	want := settings{Name: "é 😀\nb/c\n", Verbose: true, Retries: 100, Wait: Duration(250 * time.Millisecond), Entries: []entry{{"007", "1.10"}, {"true", "1.10"}}}
	for name, clean := range map[string]string{
		"f.yaml": "# comment\n---\nname: |\n  é 😀\n  b/c\n\nverbose: Yes\nretries: 1e2\nwait: 250 MS\nentries:\n  - &first {id: 007, version: 1.10}\n  - <<: *first\n    id: true\n---\n",
		"f.json": "\t{\n\t\"name\":\t\"é \\ud83d\\ude00\\nb\\/c\\n\", \"verbose\": true, \"retries\": 100.0, \"wait\": \"250ms\",\n\t\"entries\": [{\"id\":\"007\",\"version\":1.10},{\"id\":\"true\",\"version\":\"1.10\"}]}",
	} {
		for _, text := range []string{
			clean,
			"\uFEFF" + clean,
			strings.ReplaceAll(clean, "\n", "\r\n"),
			must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
			must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)),
		} {
			g.Expect(load(name, text)).To(Equal(want), "%q", text)
		}
	}
}

func TestTextKeepsItsNoBreakSpacesAndFences(t *testing.T) {
	text := "name: Note:\u00A0a\ndata:\n- 10\u00A0km\n- 'b:\u00A0c'\n- |\n  ```\n  \u00A0d\n"
	NewWithT(t).Expect(load("f.yaml", text)).To(Equal(settings{Name: "Note:\u00A0a", Retries: 3, Data: []any{"10\u00A0km", "b:\u00A0c", "```\n\u00A0d\n"}}))
}

func TestWhatIsLeftEmptyKeepsItsDefault(t *testing.T) {
	g := NewWithT(t)
	for _, text := range []string{"", " \n\t\n", "\uFEFF", "# nothing\n", "---\n", "{}", "retries:\nentries:\n  # - id: a\n"} {
		g.Expect(load("f.yaml", text)).To(Equal(settings{Retries: 3}), "%q", text)
	}
}

func TestFreeFormValuesKeepTheirTypes(t *testing.T) {
	loaded, err := load("f.yaml", "data: {a: ~, b: no, c: 2025-05-12, d: 0x10, e: 1.5, f: '1', 7: 02134}")
	g := NewWithT(t)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(jsonvalue.Marshal(loaded.Data)).To(MatchJSON(`{"a":null,"b":"no","c":"2025-05-12","d":16,"e":1.5,"f":"1","7":"02134"}`))
}

func TestEachMistakeIsReportedWithItsLine(t *testing.T) {
	bomb := "data:\n  a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := range 12 {
		bomb += fmt.Sprintf("  a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 8))
	}
	for _, c := range []struct{ name, text, want string }{
		{"f.yaml", "\nretrys: 1", `f.yaml:2: unknown key "retrys"; did you mean "retries"?`},
		{"f.yaml", "entries:\n- ID: a", `f.yaml:2: unknown key "ID"; did you mean "id"?`},
		{"f.yaml", "entries:\n- id: a\n  colour: red", `f.yaml:3: unknown key "colour"; the keys here are id and version`},
		{"f.yaml", "entries:\n- id: a\n- version: b", `f.yaml:3: entries[1].id is missing; add it, as a string`},
		{"f.yaml", "mode: Fast", `f.yaml:1: mode: expected "fast" or "careful", got the string "Fast"; did you mean "fast"?`},
		{"f.yaml", "verbose: 2\nretries: -1", "f.yaml:1: verbose: expected true or false, got the number 2\nf.yaml:2: retries: expected a whole number of 0 or more, got the number -1"},
		{"f.yaml", "retries: 99999999999999999999", `f.yaml:1: retries: value out of range`},
		{"f.yaml", "retries: .inf", `f.yaml:1: retries: expected a whole number of 0 or more, got the string ".inf"`},
		{"f.yaml", "\n\nwait: 30", `f.yaml:3: wait: expected a length of time with its unit, such as 250ms, 1.5s or 2m, got "30"`},
		{"f.yaml", "- a", `f.yaml:1: the file: expected an object, got an array of 1 item`},
		{"f.yaml", "name: a\n\nname: b", `f.yaml:3: the key "name" is already on line 1; keep one of them`},
		{"f.yaml", "name: a\n---\nmode: fast", `f.yaml:2: a second YAML document starts here`},
		{"f.yaml", "entries:\n\t- id: a", `f.yaml:2: not valid YAML: found character that cannot start any token; indent with spaces`},
		{"f.yaml", "mode: fast\nname: a: b", `f.yaml:2: not valid YAML: mapping values are not allowed`},
		{"f.yaml", "mode: fast\nentries:\n  - id: a\n    version: b\n  - id: c\n   version: d\nname: e\n", `f.yaml:6: not valid YAML`},
		{"f.yaml", "mode: fast\nverbose: true\nname: \"a\" b\nretries: 1\n", `f.yaml:3: not valid YAML`},
		{"f.yaml", "mode: fast\n\nname: *absent\n", `f.yaml:3: not valid YAML: unknown anchor`},
		{"f.yaml", "mode: fast\nname: {{name}}", `f.yaml:2: a key must be plain text`},
		{"f.yaml", "name: !env HOME", `f.yaml:1: the tag "!env" is not supported`},
		{"f.yaml", "mode: fast\nname: caf\xe9", `f.yaml:2: incomplete UTF-8 octet sequence; save the file as plain text in UTF-8`},
		{"f.yaml", "\uFEFFmode: fast\nname: caf\xe9", `f.yaml:2: incomplete UTF-8 octet sequence; save the file as plain text in UTF-8`},
		{"f.yaml", "\nname: \x1b[2J", `f.yaml:2: control characters are not allowed`},
		{"f.yaml", "```yaml\nname: a\n```\n", "f.yaml:1: not valid YAML"},
		{"f.yaml", "name: a\n```\n", "f.yaml:2: not valid YAML"},
		{"f.json", "```json\n{}\n```\n", "f.json:1: not valid JSON"},
		{"f.json", "{\n\u00A0\u00A0\"name\": \"a\"}", `f.json:2: not valid JSON: invalid character '\u00a0'`},
		{"f.yaml", "name:\u00A0a\n", `f.yaml:1: the file: expected an object, got the string "name:\u00a0a"`},
		{"f.yaml", "entries:\n- id:\u00A0a\n", `f.yaml:2: entries[0]: expected an object with "id", got the string "id:\u00a0a"`},
		{"f.yaml", "data: &a [*a]", `f.yaml:1: values are nested more than 200 deep, or an alias contains itself`},
		{"f.yaml", "name: \"a:\u00A0b\"\nmode: a: b\n", `f.yaml:2: not valid YAML: mapping values`},
		{"f.yaml", "data: [" + strings.Repeat("a,", maxFileValues), `f.yaml:1: the file has more than 1000000 lines and values`},
		{"f.yaml", bomb, `f.yaml:2: the file holds too many values`},
		{"f.yaml", strings.Repeat(" ", files.MaxSize+1), `f.yaml:1: the file is larger than 16 MB`},
		{"f.json", "{\n\"name\": \"a\",\n\"name\": \"b\"}", `f.json:3: the key "name" is already on line 2`},
		{"f.json", "{\n\"entries\": [\n{\"id\": \"a\"},\n{\"id\": []}]}", `f.json:4: entries[1].id: expected a string`},
		{"f.json", "{\n\"name\": \"a\",\n}", `f.json:2: not valid JSON: invalid character ','`},
		{"f.json", "{\n// why\n}", `f.json:2: not valid JSON: invalid character '/'`},
	} {
		if _, err := load(c.name, c.text); err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Count(err.Error(), "\n") != strings.Count(c.want, "\n") {
			t.Errorf("%.80q\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestOfANewerFileOnlyTheVersionIsReported(t *testing.T) {
	_, err := Format{"list", 1, settingsSchema}.Load("f.yaml", []byte("colour: red\nformatVersion: 2\n"), &settings{})
	NewWithT(t).Expect(err).To(MatchError("f.yaml:2: the list has format version 2, and this mcpconform reads up to 1; use a newer mcpconform"))
}

func TestCallersReportTheirOwnMistakesWithTheLine(t *testing.T) {
	g := NewWithT(t)
	source, err := Load("f.yaml", []byte("entries:\n  - id: a\n  - version: b\n    id: a\n"), settingsSchema, &settings{})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(source.Errorf("/entries/1/id", "%q is taken", "a")).To(MatchError(`f.yaml:4: "a" is taken`))
	g.Expect(source.Errorf("/entries/0/version", "needed")).To(MatchError("f.yaml:2: needed"))
}

func TestAnyValueLoadsAlikeFromYAMLAndJSON(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(5, 6))
	for range 300 {
		text := jsonvalue.Marshal(map[string]any{"data": randomValue(random, 3)})
		fromJSON, err := load("f.json", string(text))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(jsonvalue.Marshal(map[string]any{"data": fromJSON.Data})).To(MatchJSON(text))
		g.Expect(load("f.yaml", string(must(yaml.Marshal(map[string]any{"data": fromJSON.Data}))))).To(Equal(fromJSON))
	}
}

func TestJSONThatIsNotYAMLLoads(t *testing.T) {
	key := strings.Repeat("k", 2000)
	text := "{\"data\"\n:{\"" + key + "\":\"\x7f\u0085\u2028 \uFEFF\\ud800\\\\\",\"<<\":-0.5E+1}}\t"
	NewWithT(t).Expect(load("f.json", text)).To(HaveField("Data", map[string]any{key: "\x7f\u0085\u2028 \uFEFF\uFFFD\\", "<<": -5.0}))
}

func TestCommasInAJSONStringAreNoValues(t *testing.T) {
	name := strings.Repeat("a,", maxFileValues+1)
	NewWithT(t).Expect(load("f.json", `{"name": "`+name+`"}`)).To(HaveField("Name", name))
}

func FuzzLoadYAML(f *testing.F) {
	for _, seed := range []string{"name: a\nentries:\n- &e {id: 1}\n- <<: [*e]\nwait: 1s", `{"data":[1e400,"\ud800"]}`, "retries: !!int x", "data: !!float 1_0"} {
		f.Add(seed)
	}
	located := regexp.MustCompile(`^f\.yaml:[1-9]\d*: `)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := load("f.yaml", text); err != nil && !located.MatchString(err.Error()) {
			t.Fatalf("%q: no line in %q", text, err)
		}
	})
}

func BenchmarkLoadYAML(b *testing.B) {
	for _, count := range []int{1_000, 10_000} {
		text := "entries:\n" + strings.Repeat("  - id: some-entry\n    version: 1.0\n", count)
		b.Run(fmt.Sprint(count, "-entries"), func(b *testing.B) {
			for b.Loop() {
				must(load("f.yaml", text))
			}
		})
	}
}

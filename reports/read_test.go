package reports

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/xeipuuv/gojsonschema"
	"golang.org/x/text/encoding/unicode"
)

func TestABadReportNamesTheCause(t *testing.T) {
	good := rendered(t, run(must("a", Failed), must("b", Passed)).WriteJSON)
	edit := func(old, edited string) string { return strings.Replace(good, old, edited, 1) }
	for text, cause := range map[string]string{
		"":                       "truncated",
		good[:len(good)/2]:       "cut short",
		good + good:              "trailing text",
		"[]":                     "not a report",
		"{}":                     "no formatVersion",
		`{"payloadType": "x"}`:   "this is a certificate",
		`{"formatVersion": 3}`:   "use a newer mcpconform",
		edit(`"fail"`, `"pass"`): "its verdict is pass, but its checks give fail",
		edit(`"fail"`, `"fail", "verdict": "pass"`):       "occurs twice",
		edit(`"fail"`, `"fail", "Verdict": "pass"`):       "/Verdict: expected no such field",
		edit(`"status": "failed"`, `"status": "fine"`):    "/checks/0/status",
		edit(`"status": "failed"`, `"status": "passed"`):  "a passed, but has findings",
		edit(`"status": "failed"`, `"status": "warned"`):  "only warned",
		edit(`"passed": 1`, `"passed": 2`):                "its summary",
		edit(`"id": "b"`, `"id": "a"`):                    "a occurs twice",
		edit(`"id": "b"`, `"id": "b", "baselined": true`): "is a known failure",
		edit(`"exchange": 1`, `"exchange": 3`):            "cites exchange 3",
		edit(`"id": 2`, `"id": 1`):                        "exchange 2 has the id 1",
		edit(`"2026-03-04`, `"yesterday`):                 "edited or damaged",
	} {
		NewWithT(t).Expect(Read(saved(t, "r.json", text))).Error().To(MatchError(And(ContainSubstring("r.json: "), ContainSubstring(cause))))
	}
}

func TestAReportReadsBackHoweverItWasSaved(t *testing.T) {
	r := run(must("a", Failed))
	r.Exchanges[0].Response.Body = Body(strings.Repeat("日本語\x00##[\"", 16<<10))
	r.Exchanges[0].Request.Body = Body("\xff" + strings.Repeat("x", 32<<10))
	text := rendered(t, r.WriteJSON)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(logCommands.FindString(text)).To(BeEmpty())
	for _, content := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), utf16} {
		NewWithT(t).Expect(Read(saved(t, "r.json", content))).To(Equal(r))
	}
}

// fill gives every field a value, so that none is left out of the JSON.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				fill(value)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		v.Set(reflect.ValueOf(map[string][]string{"X": {"x"}}))
	case reflect.String:
		v.SetString("x")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Uint8:
		v.SetUint('1')
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func TestTheSchemaDescribesEveryField(t *testing.T) {
	g := NewWithT(t)
	var r Report
	fill(reflect.ValueOf(&r).Elem())
	r.Suite.CorrectedTo = 2
	r.Verdict, r.Protocol, r.Checks[0].Level, r.Checks[0].Status, r.Exchanges[0].Trouble.Kind = Fail, Context, Must, Failed, Broken
	text := rendered(t, r.WriteJSON)
	g.Expect(json.Marshal(r)).To(MatchJSON(text))
	result, err := gojsonschema.Validate(gojsonschema.NewBytesLoader(reportSchema), gojsonschema.NewStringLoader(text))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(result.Errors()).To(BeEmpty())
}

const storedReport = "testdata/report-v1.json"

func TestAStoredReportOpensWhole(t *testing.T) {
	g := NewWithT(t)
	r, err := Read(storedReport)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(r.Summary).To(Equal(Summary{Passed: 125, Failed: 2, Warned: 1, NotApplicable: 7, Excluded: 4, NotRun: 3, Baselined: 1, Requests: 105, InferenceCalls: 35}))
	g.Expect(os.ReadFile(storedReport)).To(MatchJSON(rendered(t, r.WriteJSON)))
	for name, write := range renderers(r) {
		g.Expect(rendered(t, write)).To(ContainSubstring("metrics.read.answers"), name)
	}
}

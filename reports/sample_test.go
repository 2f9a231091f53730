package reports

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/render"
)

// run builds a concluded report, with one exchange for each check.
func run(checks ...Check) *Report {
	r := &Report{
		FormatVersion: FormatVersion, Protocol: Control, Target: "http://server.test", Suite: Suite{Version: "v1", Edition: Edition, Digest: "sha256:1"},
		StartedAt: time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC), DurationMS: 1500, Settings: Settings{Allow: []string{"all"}},
	}
	for i, c := range checks {
		id, path := i+1, fmt.Sprintf("/route%d", i+1)
		r.Exchanges = append(r.Exchanges, Exchange{
			ID: id, Probe: "probe", Endpoint: "GET " + path, DurationMS: float64(id), Curl: "curl " + r.Target + path,
			Request:  Request{Method: http.MethodGet, URL: r.Target + path},
			Response: &Response{Status: http.StatusOK, Body: Body(`{"name":7}`)},
		})
		c.Endpoint, c.Evidence = "GET "+path, []int{id}
		if c.Broken() {
			c.Findings = []Finding{{Exchange: id, Where: "body", Pointer: "/name", Expected: "a string", Actual: "the number 7"}}
		}
		r.Checks = append(r.Checks, c)
	}
	r.Conclude()
	return r
}

func must(id string, status Status) Check {
	return Check{ID: id, Level: Must, Status: status, Message: "message of " + string(status), Section: "Models", Profile: "core", Requirement: "Requirement of " + id + "."}
}

func should(id string, status Status) Check {
	c := must(id, status)
	c.Level = Should
	return c
}

func in(profile string, c Check) Check {
	c.Profile = profile
	return c
}

func changed(r *Report, change func(*Report)) *Report {
	change(r)
	r.Conclude()
	return r
}

// everyText puts text in every place that a target or a user can reach.
func everyText(text string) *Report {
	return changed(run(must("a", Failed), should("b", Warned), must("c", Failed), must("d", NotRun), must("e", NotApplicable)), func(r *Report) {
		r.Target, r.Stopped, r.Advice, r.Notes = text, text, text, []string{text}
		r.Leftovers, r.StaleBaseline = []Leftover{{What: text, Undo: text}}, []StaleEntry{{ID: text, Cause: text}}
		r.Checks[2].Baselined, r.Checks[2].BaselineReason = true, text
		for i := range r.Checks {
			c, e := &r.Checks[i], &r.Exchanges[i]
			if c.Message = text; c.Broken() {
				c.Findings[0] = Finding{Exchange: e.ID, Where: text, Pointer: text, Expected: text, Actual: text}
			}
			e.Subject, e.Curl, e.Trouble = text, text, &Trouble{Kind: Broken, Message: text}
			e.Request = Request{Method: http.MethodPost, URL: "http://server.test/" + text, Header: http.Header{"X": {text}}, Body: Body(text)}
			e.Response = &Response{
				Status: http.StatusOK, Proto: text, Header: http.Header{text: {text}}, Body: Body(text),
				Chunks: []Chunk{{AtMS: 1, End: len(text)}}, Images: []Image{{Pointer: text, MediaType: text, Width: 1, Height: 1}},
			}
		}
	})
}

func rendered(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	NewWithT(t).Expect(write(&out)).To(Succeed())
	return out.String()
}

func shown(t render.Terminal, r *Report) func(io.Writer) error {
	return func(w io.Writer) error { return t.WriteReport(w, &r.Report) }
}

func annotations(r *Report) func(io.Writer) error {
	return func(w io.Writer) error { return render.Annotations(w, &r.Report) }
}

func verification(t render.Terminal, v *Verification) func(io.Writer) error {
	return func(w io.Writer) error {
		return t.WriteVerification(w, render.Verification{
			Verdict: v.Verdict(), Stated: v.Stated, Judged: &v.Judged.Report,
			Differences: v.Differences, Corrections: v.Corrections, NotCovered: v.NotCovered,
		})
	}
}

func saved(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return path
}

func renderers(r *Report) map[string]func(io.Writer) error {
	return map[string]func(io.Writer) error{
		"json": r.WriteJSON, "junit": r.WriteJUnit, "markdown": r.WriteMarkdown, "html": r.WriteHTML,
		"annotations": annotations(r), "terminal": shown(render.Terminal{}, r),
	}
}

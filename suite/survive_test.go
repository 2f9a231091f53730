package suite_test

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
)

// exceptAt is a server with some answers replaced: those whose path ends in one of the words of suffixes.
func exceptAt(server http.Handler, suffixes string, instead http.HandlerFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for suffix := range strings.FieldsSeq(suffixes) {
			if strings.HasSuffix(r.URL.Path, suffix) {
				_, _ = io.Copy(io.Discard, r.Body)
				w.Header().Set("Content-Type", "application/json")
				instead(w, r)
				return
			}
		}
		server.ServeHTTP(w, r)
	})
}

func saying(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, body) }
}

func TestSlowAnswersEndInBoundedTime(t *testing.T) {
	drip := func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = io.WriteString(w, " ")
			_ = http.NewResponseController(w).Flush()
			time.Sleep(5 * time.Second)
		}
	}
	endlessHead := func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		for _, err := io.WriteString(conn, "HTTP/1.1 200 OK\r\nX-Slow: "); err == nil; _, err = io.WriteString(conn, "z") {
			time.Sleep(5 * time.Second)
		}
	}
	for name, test := range map[string]struct {
		at     string
		answer http.HandlerFunc
		failed []string
	}{
		"a dripping body":    {"/tools", drip, []string{"tools.list.answers"}},
		"a dripping head":    {"/health", endlessHead, []string{"health.check.answers"}},
		"dripping inference": {"/infer", drip, []string{"inference.text.answers", "inference.image.answers", "inference.speech.answers"}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g := NewWithT(t)
				began := time.Now()
				report := runSuite(t, inMemory(t, exceptAt(referenceServer(t), test.at, test.answer)))
				g.Expect(checksThat(report, reports.Failed)).To(ContainElements(test.failed), explained(report))
				g.Expect(time.Since(began)).To(BeNumerically("<", 20*time.Minute))
				time.Sleep(time.Minute) // The handlers notice that the client has left.
			})
		})
	}
}

func TestAbsurdValuesGetAClearResult(t *testing.T) {
	deep := strings.Repeat("[", 200_000) + strings.Repeat("]", 200_000)
	status := func(uptime string) string {
		return `{"status":"ok","activeModel":"gpt-4","timestamp":"2025-05-12T14:30:00Z","uptime":` + uptime + "}"
	}
	for name, test := range map[string]struct {
		at, body, check string
		want            []reports.Status
	}{
		"a huge count":           {"/metrics", `{"requests":1e999999999,"averageResponseTime":1e400,"errorRate":1e-999999999}`, "metrics.read.shape", []reports.Status{reports.Passed}},
		"a hugely negative time": {"/status", status("-1e999999999"), "server.status.shape", []reports.Status{reports.Failed}},
		"a million digits":       {"/status", status(strings.Repeat("9", 1_000_000)), "server.status.shape", []reports.Status{reports.Passed}},
		"a huge sum":             {"/calculator", `{"result":4e999999999}`, "tools.call.calculator", []reports.Status{reports.Failed}},
		"a huge id":              {"/models", `{"models":[{"id":1e999999999}]}`, "models.list.shape", []reports.Status{reports.Failed}},
		"deep nesting":           {"/health", `{"status":"ok","checks":{"a":` + deep + "}}", "health.check.shape", []reports.Status{reports.Passed, reports.NotRun}},
		"deep and unclosed":      {"/health", deep[:200_000], "json.body", []reports.Status{reports.Failed, reports.NotRun}},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			config := inMemory(t, exceptAt(referenceServer(t), test.at, saying(test.body)))
			config.ImageSizes = tinyImages
			report := runSuite(t, config)
			g.Expect(checksThat(report, test.want...)).To(ContainElement(test.check), explained(report))
			for _, check := range report.Checks {
				g.Expect(len(check.Message)).To(BeNumerically("<", 1000), check.ID)
			}
			expectSameOffline(g, report)
		})
	}
}

package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestARoundCountsOnlyRightAnswers(t *testing.T) {
	mock, err := replica()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	constant := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			w.Write([]byte(body))
		}
	}
	canned := `{"response":"` + cannedAnswer + `"}`
	text, stream := workload{maxTokens: 10}, workload{maxTokens: 10, stream: true}
	for name, test := range map[string]struct {
		as       contender
		workload workload
		handler  http.Handler
		problem  string
	}{
		"our models":           {ours, workload{}, mock, ""},
		"our text":             {ours, text, mock, ""},
		"our stream":           {ours, stream, mock, ""},
		"a peer's text":        {bare, text, constant(200, canned), ""},
		"another's text":       {ours, text, constant(200, canned), "the answer to"},
		"an error status":      {bare, text, constant(503, canned), "503"},
		"an empty body":        {bare, text, constant(200, ""), "unexpected end"},
		"no models":            {bare, workload{}, constant(200, `{"models":[]}`), "missing"},
		"an unfinished stream": {bare, stream, constant(200, "data: "+canned+"\n\n"), "[DONE]"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			listening := httptest.NewServer(test.handler)
			defer listening.Close()
			self := &exec.Cmd{Process: &os.Process{Pid: os.Getpid()}}
			l, err := newLoad(&server{contender: test.as, address: listening.Listener.Addr().String(), cmd: self}, test.workload)
			g.Expect(err).NotTo(HaveOccurred())

			result, err := l.round(50, time.Minute)
			if test.problem != "" {
				g.Expect(err).To(MatchError(ContainSubstring(test.problem)))
				return
			}
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(result.requests).To(Equal(50))
		})
	}
}

func TestReplaceResultsKeepsTheProse(t *testing.T) {
	g := NewWithT(t)
	file := filepath.Join(t.TempDir(), "page.md")
	g.Expect(os.WriteFile(file, []byte("above\n"+resultsBegin+"old\n"+resultsEnd+"\nbelow\n"), 0o644)).To(Succeed())
	g.Expect(replaceResults(file, "new\n")).To(Succeed())
	g.Expect(os.ReadFile(file)).To(BeEquivalentTo("above\n" + resultsBegin + "new\n\n" + resultsEnd + "\nbelow\n"))

	g.Expect(os.WriteFile(file, []byte("no markers\n"), 0o644)).To(Succeed())
	g.Expect(replaceResults(file, "new\n")).To(MatchError(ContainSubstring("has no")))
}

func TestGoBenchmarksShowTheirCasesSideBySide(t *testing.T) {
	g := NewWithT(t)
	var r results
	g.Expect(r.goBenchmarks("pkg: github.com/mcpconform/mcpconform/schemas\n" +
		"BenchmarkLoad/1000_entries-2 \t 12\t 2500000 ns/op\t 10 B/op\n" +
		"BenchmarkLoad/10000_entries-2 \t 1\t 1234000000 ns/op\n" +
		"BenchmarkTiny-2 \t 99\t 81.2 ns/op\nPASS\n")).To(Succeed())
	g.Expect(r.packages).To(Equal([][]string{
		{"`schemas`", "Load", "1000 entries: 2.5; 10000 entries: 1,234"},
		{"`schemas`", "Tiny", "0.0000812"},
	}))
}

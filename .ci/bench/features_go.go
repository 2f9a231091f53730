package main

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func (b *bench) measureGo() error {
	onReport := func(name, want string, use func(*reports.Report, io.Writer) error) feature {
		return feature{name, usualItems, "of each item", func(size int) (attempt, error) {
			file, err := b.reportFile(size)
			if err != nil {
				return attempt{}, err
			}
			report, err := reports.Read(file)
			return attempt{func() ([]byte, error) {
				var out bytes.Buffer
				err := use(report, &out)
				return out.Bytes(), err
			}, holds(want)}, err
		}}
	}
	return b.timeFeatures("Go", []feature{
		{name: "`mockserver.New` and a first answer", prepare: func(int) (attempt, error) { return attempt{firstAnswer, holds("gpt-4")}, nil }},
		{"`suite.Run` on a handler", usualItems, "of each item", b.runOnHandler("/", reports.Pass)},
		{"`suite.Run` on a handler, JSON-RPC", usualItems, "of each item", b.runOnHandler("/mcp", reports.Partial)},
		{"`reports.Read`", usualItems, "of each item", func(size int) (attempt, error) {
			file, err := b.reportFile(size)
			return attempt{func() ([]byte, error) { return verdict(reports.Read(file)) }, holds("pass")}, err
		}},
		onReport("`suite.Rejudge`", "pass", func(report *reports.Report, out io.Writer) error {
			again, err := verdict(suite.Rejudge(report))
			_, writeErr := out.Write(again)
			return cmp.Or(err, writeErr)
		}),
		onReport("`Report.WriteJSON`", `"pass"`, (*reports.Report).WriteJSON),
		onReport("`Report.WriteJUnit`", "</testsuites>", (*reports.Report).WriteJUnit),
		onReport("`Report.WriteMarkdown`", "passed", (*reports.Report).WriteMarkdown),
		onReport("`Report.WriteHTML`", "</html>", (*reports.Report).WriteHTML),
	})
}

func firstAnswer() ([]byte, error) {
	mock, err := mockserver.New(mockserver.Options{Instant: true})
	if err != nil {
		return nil, err
	}
	defer mock.Close()
	recorder := httptest.NewRecorder()
	mock.ServeHTTP(recorder, httptest.NewRequest(http.MethodGet, "/models", nil))
	return recorder.Body.Bytes(), nil
}

// runOnHandler prepares a full check of the given path of a mock in this process.
func (b *bench) runOnHandler(path string, want reports.Verdict) func(int) (attempt, error) {
	return func(size int) (attempt, error) {
		file, err := b.write(catalogue(size))
		if err != nil {
			return attempt{}, err
		}
		mock, err := mockserver.New(mockserver.Options{Instant: true, ConfigFile: file})
		config := suite.Config{Handler: mock, URL: path, Allow: []string{"all"}, MaxItems: 2 * size}
		return attempt{func() ([]byte, error) { return verdict(suite.Run(b.ctx, config)) }, holds(string(want))}, err
	}
}

func verdict(report *reports.Report, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	return []byte(report.Verdict), nil
}

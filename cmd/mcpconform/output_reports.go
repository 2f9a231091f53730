package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/reports"
)

const formatNames = "json, junit, html or markdown"

// destination is one --report flag.
type destination struct {
	render func(*reports.Report, io.Writer) error
	path   string
}

func addReportFlag(cmd *cobra.Command, values *[]string) {
	cmd.Flags().StringArrayVar(values, "report", nil, "write a report: `FORMAT=FILE`, with "+formatNames+", and - for stdout (repeatable)")
}

var renderers = map[string]func(*reports.Report, io.Writer) error{
	"json":     (*reports.Report).WriteJSON,
	"junit":    (*reports.Report).WriteJUnit,
	"html":     (*reports.Report).WriteHTML,
	"markdown": (*reports.Report).WriteMarkdown,
	"md":       (*reports.Report).WriteMarkdown,
}

func parseDestinations(values []string, files fileSet) ([]destination, error) {
	var destinations []destination
	for _, value := range values {
		format, path, _ := strings.Cut(value, "=")
		if path == "" {
			return nil, fmt.Errorf("--report %q: write it as FORMAT=FILE, such as junit=report.xml, or json=- for stdout", value)
		}
		render := renderers[strings.ToLower(format)]
		if render == nil {
			return nil, fmt.Errorf("--report %q: the format must be %s", value, formatNames)
		}
		path, err := files.write("--report "+format, path)
		if err != nil {
			return nil, err
		}
		destinations = append(destinations, destination{render, path})
	}
	return destinations, nil
}

func writeReports(destinations []destination, report *reports.Report, stdout io.Writer) error {
	var failures []error
	for _, d := range destinations {
		failures = append(failures, writeTo(d.path, stdout, func(w io.Writer) error { return d.render(report, w) }))
	}
	return errors.Join(failures...)
}

// consoleFor is where text for people goes: stdout, unless a report has taken it.
func consoleFor(destinations []destination, stdout, stderr io.Writer) io.Writer {
	if slices.ContainsFunc(destinations, func(d destination) bool { return d.path == standardOutput }) {
		return stderr
	}
	return stdout
}

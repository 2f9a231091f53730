package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/reports"
)

const formatNames = "json, junit, html or markdown"

var renderers = map[string]func(*reports.Report, io.Writer) error{
	"json":     (*reports.Report).WriteJSON,
	"junit":    (*reports.Report).WriteJUnit,
	"html":     (*reports.Report).WriteHTML,
	"markdown": (*reports.Report).WriteMarkdown,
	"md":       (*reports.Report).WriteMarkdown,
}

// reportFlags are the values of --report.
type reportFlags []string

func (f *reportFlags) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(f), "report", nil, "write a report: `FORMAT=FILE`, with "+formatNames+", and - for stdout (repeatable)")
}

func (f *reportFlags) reserve(files fileSet) error {
	for _, value := range *f {
		format, path, _ := strings.Cut(value, "=")
		if path == "" || renderers[strings.ToLower(format)] == nil {
			return fmt.Errorf("--report %q: write it as FORMAT=FILE, such as junit=report.xml; the format must be %s", value, formatNames)
		}
		if err := files.write("--report "+format, path); err != nil {
			return err
		}
	}
	return nil
}

// write writes every report, even when one of them fails.
func (f *reportFlags) write(cmd *cobra.Command, report *reports.Report) (err error) {
	for _, value := range *f {
		format, path, _ := strings.Cut(value, "=")
		err = errors.Join(err, writeFile(cmd, path, func(w io.Writer) error { return renderers[strings.ToLower(format)](report, w) }))
	}
	return err
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
)

// outputOptions is all that check does with a result: the baseline, reports and the terminal.
type outputOptions struct {
	reports        reportFlags
	baselinePath   string
	updateBaseline bool
	quiet, verbose bool

	baseline *reports.Baseline
}

func (o *outputOptions) addFlags(cmd *cobra.Command) {
	o.reports.addFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.baselinePath, "baseline", "", "`FILE` of known failures: only a new failure, or an entry that is out of date, fails the run")
	flags.BoolVar(&o.updateBaseline, "update-baseline", false, "write this run's failures to the --baseline file")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print only what needs attention, and the verdict")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "print every check and every finding")
	cmd.MarkFlagsMutuallyExclusive("quiet", "verbose")
}

// prepare refuses, before anything is sent, what would otherwise fail after the run.
func (o *outputOptions) prepare(files fileSet) (err error) {
	files.read("--baseline", o.baselinePath)
	if err := o.reports.reserve(files); err != nil {
		return err
	}
	switch {
	case o.baselinePath == "" && o.updateBaseline:
		return errors.New("--update-baseline needs --baseline FILE")
	case o.baselinePath == "":
		return nil
	}
	o.baseline, err = reports.ReadBaseline(o.baselinePath)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && o.updateBaseline:
		o.baseline = &reports.Baseline{}
	case missing:
		return fmt.Errorf("the baseline %s does not exist; add --update-baseline to write it", o.baselinePath)
	case err != nil || !o.updateBaseline:
		return err
	}
	return checkWritable(o.baselinePath)
}

// finish writes every output, even when one of them fails, and returns the exit code.
func (o *outputOptions) finish(cmd *cobra.Command, console io.Writer, report *reports.Report) error {
	failures := []error{o.applyBaseline(cmd, report), o.reports.write(cmd, report)}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		failures = append(failures, render.Annotations(console, &report.Report))
		if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
			failures = append(failures, writeInPlace(path, os.O_CREATE|os.O_APPEND, report.WriteMarkdown))
		}
	}
	terminal := terminalFor(console)
	terminal.Quiet, terminal.Verbose = o.quiet, o.verbose
	if err := errors.Join(append(failures, terminal.WriteReport(console, &report.Report))...); err != nil {
		return err
	}
	return exitWith(report.Verdict)
}

func (o *outputOptions) applyBaseline(cmd *cobra.Command, report *reports.Report) error {
	if o.baseline == nil {
		return nil
	}
	defer o.baseline.Apply(report)
	if !o.updateBaseline {
		return nil
	}
	added, removed := o.baseline.Update(report)
	if _, err := os.Stat(o.baselinePath); err == nil && added+removed == 0 {
		return nil
	}
	if err := writeFile(cmd, o.baselinePath, func(w io.Writer) error { return o.baseline.Write(w, o.baselinePath) }); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %s: %d added, %d removed.\n", o.baselinePath, added, removed)
	return nil
}

func exitWith(verdict reports.Verdict) error {
	if code := verdict.ExitCode(); code != 0 {
		return exitCode(code)
	}
	return nil
}

// printTable prints lines, with their tabs made into columns.
func printTable(w io.Writer, lines []string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	_, err := fmt.Fprintln(table, strings.Join(lines, "\n"))
	return cmp.Or(err, table.Flush())
}

// terminalWidth is 0 for anything but a terminal that obeys escape sequences.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) || !enableEscapes(file) {
		return 0
	}
	const traditional = 80
	width, _, _ := term.GetSize(int(file.Fd())) // It is 0 where the size is not known.
	return cmp.Or(max(width, 0), traditional)
}

func terminalFor(w io.Writer) render.Terminal {
	const longestReadableLine = 120
	width := terminalWidth(w)
	return render.Terminal{Colour: width > 0 && os.Getenv("NO_COLOR") == "", Width: min(width, longestReadableLine)}
}

package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/reports/result"
)

// outputOptions is all that check does with a result: the baseline, reports and the terminal.
type outputOptions struct {
	reportFlags    []string
	baselinePath   string
	updateBaseline bool
	quiet, verbose bool

	stdout, stderr io.Writer
	destinations   []destination
	baseline       *reports.Baseline
	meter          *render.Progress
}

func (o *outputOptions) addFlags(cmd *cobra.Command) {
	addReportFlag(cmd, &o.reportFlags)
	flags := cmd.Flags()
	flags.StringVar(&o.baselinePath, "baseline", "", "`FILE` of known failures: only a new failure, or an entry that is out of date, fails the run")
	flags.BoolVar(&o.updateBaseline, "update-baseline", false, "write this run's failures to the --baseline file")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print only what needs attention, and the verdict")
	flags.BoolVarP(&o.verbose, "verbose", "v", false, "print every check and every finding")
	cmd.MarkFlagsMutuallyExclusive("quiet", "verbose")
}

// prepare refuses, before anything is sent, what would otherwise fail after the run.
func (o *outputOptions) prepare(cmd *cobra.Command, files fileSet) (err error) {
	o.stdout, o.stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
	o.meter = render.NewProgress(o.stderr, terminalWidth(o.stderr))
	if o.quiet {
		o.meter.End()
	}
	files.read("--baseline", o.baselinePath)
	if o.destinations, err = parseDestinations(o.reportFlags, files); err != nil {
		return err
	}
	return o.prepareBaseline()
}

func (o *outputOptions) prepareBaseline() (err error) {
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
func (o *outputOptions) finish(report *reports.Report) error {
	o.meter.End()
	console := consoleFor(o.destinations, o.stdout, o.stderr)
	failures := []error{o.applyBaseline(report), writeReports(o.destinations, report, o.stdout)}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		failures = append(failures, render.Annotations(console, (*result.Report)(report)))
		if path := os.Getenv("GITHUB_STEP_SUMMARY"); path != "" {
			failures = append(failures, writeInPlace(path, os.O_CREATE|os.O_APPEND, report.WriteMarkdown))
		}
	}
	terminal := terminalFor(console)
	terminal.Quiet, terminal.Verbose = o.quiet, o.verbose
	if err := errors.Join(append(failures, terminal.WriteReport(console, (*result.Report)(report)))...); err != nil {
		return err
	}
	return exitWith(report.Verdict)
}

func (o *outputOptions) applyBaseline(report *reports.Report) error {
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
	if err := writeFile(o.baselinePath, func(w io.Writer) error { return o.baseline.Write(w, o.baselinePath) }); err != nil {
		return err
	}
	_, err := fmt.Fprintf(o.stderr, "Wrote %s: %d added, %d removed.\n", o.baselinePath, added, removed)
	return err
}

func exitWith(verdict reports.Verdict) error {
	if code := verdict.ExitCode(); code != 0 {
		return exitCode(code)
	}
	return nil
}

// terminalWidth is 0 for anything but a terminal that obeys escape sequences.
func terminalWidth(w io.Writer) int {
	file, ok := w.(*os.File)
	if !ok || os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(file.Fd())) || !enableEscapes(file) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	const traditional = 80
	return traditional
}

func terminalFor(w io.Writer) render.Terminal {
	const longestReadableLine = 120
	width := terminalWidth(w)
	return render.Terminal{Colour: width > 0 && os.Getenv("NO_COLOR") == "", Width: min(width, longestReadableLine)}
}

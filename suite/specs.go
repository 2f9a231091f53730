package suite

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// Describe adds a protocol's checks to the caller's Ginkgo suite, one spec each,
// and a last spec for the verdict. config is called when the first of them runs.
//
//	var _ = suite.Describe(reports.Control, func() suite.Config {
//		return suite.Config{URL: server.URL, Allow: []string{"all"}}
//	})
func Describe(name reports.Protocol, config func() Config) bool {
	return ginkgo.Describe(name.Title(), ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		var report *reports.Report
		g := gomega.NewGomega(ginkgo.Fail)
		protocol, err := protocolNamed(name)
		g.Expect(err).NotTo(gomega.HaveOccurred())
		ginkgo.BeforeAll(func(ctx ginkgo.SpecContext) {
			chosen := config()
			chosen.Protocol = name
			report, err = Run(ctx, chosen)
			g.Expect(err).NotTo(gomega.HaveOccurred())
			if !slices.ContainsFunc(report.Checks, func(c reports.Check) bool { return fails(&c) }) {
				// No spec will fail, and a filter may leave out the last one.
				g.Expect(unfinished(report)).To(gomega.BeEmpty())
			}
		})
		addSpecs(protocol, func(index int) (*reports.Check, string) {
			id := protocol.Checks[index].ID
			check := &report.Checks[slices.IndexFunc(report.Checks, func(c reports.Check) bool { return c.ID == id })]
			return check, explain(report, check)
		})
		ginkgo.It("reaches a verdict", func() { g.Expect(unfinished(report)).To(gomega.BeEmpty()) })
	})
}

// addSpecs makes one spec of each check. judge gives its outcome and that in words.
func addSpecs(protocol *engine.Protocol, judge func(index int) (*reports.Check, string)) {
	for _, index := range protocol.ReadingOrder() {
		c := &protocol.Checks[index]
		ginkgo.It(c.ID+": "+c.Requirement, ginkgo.Label(string(c.Level), c.Profile), func() {
			switch check, words := judge(index); {
			case fails(check):
				ginkgo.Fail(words)
			case check.Status == reports.Warned:
				ginkgo.AddReportEntry("warned", words)
			case check.Status != reports.Passed:
				ginkgo.Skip(words)
			}
		})
	}
}

func fails(check *reports.Check) bool { return check.Status == reports.Failed && !check.Baselined }

func explain(report *reports.Report, check *reports.Check) string {
	if check.Broken() {
		return report.Explain(check)
	}
	return string(check.Status) + ": " + render.Printable(check.Message)
}

// unfinished says what keeps a run from passing besides its failed checks, so that a skipped test is never all there is.
func unfinished(report *reports.Report) string {
	var causes []string
	for _, entry := range report.StaleBaseline {
		causes = append(causes, "The baseline's entry "+entry.ID+" is out of date: "+entry.Cause)
	}
	for _, leftover := range report.Leftovers {
		causes = append(causes, leftover.What+" To undo that: "+leftover.Undo)
	}
	if report.Verdict == reports.Incomplete {
		causes = append(causes, "The run is incomplete.", report.Stopped)
		for _, check := range report.Checks {
			if check.Status == reports.NotRun && !slices.Contains(causes, check.Message) {
				causes = append(causes, check.Message)
			}
		}
	}
	causes = slices.DeleteFunc(causes, func(cause string) bool { return cause == "" })
	for i := range causes {
		causes[i] = render.Printable(causes[i])
	}
	return strings.Join(causes, "\n")
}

var ranSpecs atomic.Bool

// RunSpecs is Run for a program's main: the checks are judged as the specs of a
// Ginkgo suite of their own, silently. Ginkgo allows that once in a process, and
// takes over SIGINT and SIGTERM, so the target is probed and put back first and
// both signals have their default effect afterwards.
func RunSpecs(ctx context.Context, config Config) (*reports.Report, error) {
	if ranSpecs.Swap(true) {
		return nil, errors.New("suite.RunSpecs works once in a process; use suite.Run")
	}
	run, err := probe(ctx, &config, false)
	if err != nil {
		return nil, err
	}
	// One container, because Ginkgo shuffles those at the top level.
	ginkgo.Describe(run.Protocol.Name.Title(), func() {
		addSpecs(run.Protocol, func(index int) (*reports.Check, string) {
			check := run.Result(index)
			return &check, check.Message
		})
	})
	ginkgo.ReportAfterEach(func(spec ginkgo.SpecReport) {
		if spec.State == types.SpecStatePanicked && err == nil {
			err = fmt.Errorf("no verdict, because of a fault in mcpconform: %s: %s at %s", spec.LeafNodeText, spec.Failure.ForwardedPanic, spec.Failure.Location)
		}
	})
	runSilently()
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	if err != nil {
		return nil, err
	}
	return conclude(run, &config)
}

func runSilently() (passed bool) {
	formatter.ColorableStdOut = io.Discard
	reporting := types.NewDefaultReporterConfig()
	reporting.NoColor, reporting.Succinct = true, true
	return ginkgo.RunSpecs(verdictIsInReport{}, "mcpconform", types.NewDefaultSuiteConfig(), reporting)
}

// verdictIsInReport stands in for testing.T: Ginkgo knows pass and fail, and a report has four verdicts.
type verdictIsInReport struct{}

func (verdictIsInReport) Fail() {}

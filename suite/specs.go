package suite

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const verdictSpec = "reaches a verdict"

// cleanUpGrace outlasts the limits that putting a server back has of its own. Ginkgo's 30 seconds do not.
const cleanUpGrace = ginkgo.GracePeriod(10 * time.Minute)

// Filters also match a suite's own description and labels. Ginkgo shows those only here, and only to its first process.
var (
	ginkgoSuite ginkgo.Report
	_           = ginkgo.ReportBeforeSuite(func(report ginkgo.Report) { ginkgoSuite = report })
)

// Describe adds a protocol's checks to the caller's Ginkgo suite: a container for each section,
// a spec for each check, and a last spec for the verdict. config is called when the first of them
// runs. Ginkgo's filters decide what is sent.
//
// A spec's labels are its level, its profile, and its effects: read, inference, state or calls-tools.
func Describe(name reports.Protocol, config func() Config) bool {
	// With one location for every node, a filter on files takes all of the specs or none.
	caller := types.NewCodeLocation(1)
	// Serial keeps other specs away from the changed server, and these in the first process.
	return ginkgo.Describe(name.Title(), caller, ginkgo.Ordered, ginkgo.ContinueOnFailure, ginkgo.Serial, func() {
		g, container := gomega.NewGomega(ginkgo.Fail), ginkgo.CurrentTreeConstructionNodeReport()
		protocol, err := protocolNamed(name)
		g.Expect(err).NotTo(gomega.HaveOccurred())

		var report *reports.Report
		// judgeOfRun is the spec that fails for an unfinished run. The first stands in for one that is filtered out.
		judgeOfRun := verdictSpec
		ginkgo.BeforeAll(caller, cleanUpGrace, func(ctx ginkgo.SpecContext) {
			filters, _ := ginkgo.GinkgoConfiguration()
			failed := failedBefore(filters.FocusFailures)
			if filterSpec(container, verdictSpec, nil, failed) != selected {
				judgeOfRun = ginkgo.CurrentSpecReport().LeafNodeText
			} else {
				failed = nil // A verdict that was not reached takes the whole run again.
			}
			report, err = runFiltered(ctx, config(), protocol, func(c *engine.Check) choice {
				return filterSpec(container, c.Section+" "+specText(c), specLabels(c), failed)
			})
			g.Expect(err).NotTo(gomega.HaveOccurred())
		})
		addSpecs(protocol, caller, func(index int) (*reports.Check, string) {
			check := &report.Checks[index]
			words := explain(report, check)
			if specText(&protocol.Checks[index]) == judgeOfRun && unfinished(report) != "" {
				ginkgo.Fail(unfinished(report) + "\n\nThis spec's own check: " + words)
			}
			return check, words
		})
		ginkgo.It(verdictSpec, caller, func() { g.Expect(unfinished(report)).To(gomega.BeEmpty()) })
	})
}

// filterSpec foresees what Ginkgo's filters make of a spec in a container, which Ginkgo tells only when the spec's turn has come.
func filterSpec(container ginkgo.ConstructionNodeReport, text string, labels, failed []string) choice {
	filters, _ := ginkgo.GinkgoConfiguration()
	rerun := failed == nil || slices.Contains(failed, container.FullText()+" "+text)
	text = ginkgoSuite.SuiteDescription + " " + container.FullText() + " " + text
	focus, skip := strings.Join(filters.FocusStrings, "|"), strings.Join(filters.SkipStrings, "|")
	switch {
	case !types.MustParseLabelFilter(filters.LabelFilter)(slices.Concat(ginkgoSuite.SuiteLabels, container.Labels(), labels)),
		skip != "" && regexp.MustCompile(skip).MatchString(text):
		return skipped
	case !rerun, !regexp.MustCompile(focus).MatchString(text):
		return unfocused
	}
	return selected
}

// failedBefore has the full texts of the specs that --focus-failures picks. It is nil where Ginkgo may rerun them all.
func failedBefore(path string) (texts []string) {
	var suites []ginkgo.Report
	data, _ := os.ReadFile(path)
	_ = json.Unmarshal(data, &suites) // Ginkgo has refused a report that cannot be read.
	for _, suite := range suites {
		failed := suite.SpecReports.WithState(types.SpecStateFailureStates)
		if !suite.SuiteSucceeded && len(suite.SpecReports) == 0 || len(failed.WithLeafNodeType(types.NodeTypesForSuiteLevelNodes)) > 0 {
			return nil
		}
		texts = append(texts, lists.Map(failed, types.SpecReport.FullText)...)
	}
	return texts
}

func specText(c *engine.Check) string { return c.ID + ": " + c.Requirement }

// specLabels renames the effect tools, because that is also a profile.
func specLabels(c *engine.Check) ginkgo.Labels {
	effects := []string{"read"}
	if c.Effect() != engine.Read {
		effects = strings.Split(strings.Replace(c.Effect().String(), "tools", "calls-tools", 1), ",")
	}
	return append(ginkgo.Labels{string(c.Level), c.Profile}, effects...)
}

// addSpecs makes a container of each section and a spec of each check. judge gives a check's outcome and that in words.
func addSpecs(protocol *engine.Protocol, at types.CodeLocation, judge func(index int) (*reports.Check, string)) {
	checks := protocol.Checks
	for next := 0; next < len(checks); {
		section := checks[next].Section
		ginkgo.Describe(section, at, func() {
			for ; next < len(checks) && checks[next].Section == section; next++ {
				index := next
				ginkgo.It(specText(&checks[index]), at, specLabels(&checks[index]), func() {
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
		})
	}
}

var ranSpecs atomic.Bool

// RunSpecs is Run for a program's main: the checks are judged as the specs of a
// Ginkgo suite of their own, silently. Ginkgo allows that once in a process, and
// handles SIGINT and SIGTERM while it runs, so the target is probed and put back first.
// With nothing left to put back, both signals have their default effect afterwards.
func RunSpecs(ctx context.Context, config Config) (*reports.Report, error) {
	if ranSpecs.Swap(true) {
		return nil, errors.New("suite.RunSpecs works once in a process; use suite.Run")
	}
	run, err := probe(ctx, &config, false)
	if err != nil {
		return nil, err
	}
	ginkgo.Describe(run.Protocol.Name.Title(), func() {
		addSpecs(run.Protocol, types.NewCodeLocation(0), func(index int) (*reports.Check, string) {
			check := run.Result(index)
			return &check, check.Message
		})
	})
	ginkgo.ReportAfterEach(func(spec ginkgo.SpecReport) {
		if spec.State == types.SpecStatePanicked && err == nil {
			err = fmt.Errorf("no verdict, because of a bug in mcpconform: %s: %s at %s", spec.LeafNodeText, spec.Failure.ForwardedPanic, spec.Failure.Location)
		}
	})
	formatter.ColorableStdOut = io.Discard
	ginkgo.RunSpecs(verdictIsInReport{}, "mcpconform", types.NewDefaultSuiteConfig(), types.ReporterConfig{NoColor: true, Succinct: true})
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	if err != nil {
		return nil, err
	}
	return conclude(run, &config)
}

// verdictIsInReport stands in for testing.T: Ginkgo knows pass and fail, and a report has four verdicts.
type verdictIsInReport struct{}

func (verdictIsInReport) Fail() {}

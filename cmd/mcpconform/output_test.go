package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/reports"
)

// outputRun is what came of handing outputOptions a run whose first check has the given status.
type outputRun struct {
	stdout, stderr strings.Builder
	probed         bool
	err            error
}

func runOutput(status reports.Status, args ...string) *outputRun {
	var o outputOptions
	var run outputRun
	cmd := &cobra.Command{SilenceErrors: true, SilenceUsage: true, RunE: func(cmd *cobra.Command, _ []string) error {
		files := fileSet{}
		if err := o.prepare(files); err != nil {
			return err
		}
		run.probed = true
		report := &reports.Report{FormatVersion: reports.FormatVersion, Suite: reports.Suite{Edition: reports.Edition}, Protocol: reports.Control, Checks: []reports.Check{
			{ID: "models.list", Level: reports.Must, Status: status, Profile: "core"},
			{ID: "server.info", Level: reports.Must, Status: reports.Passed, Profile: "core"},
		}}
		report.Conclude()
		return o.finish(cmd, files.console(cmd), report)
	}}
	o.addFlags(cmd)
	cmd.SetArgs(append([]string{}, args...))
	cmd.SetOut(&run.stdout)
	cmd.SetErr(&run.stderr)
	run.err = cmd.Execute()
	return &run
}

func inEmptyFolder(t *testing.T) *WithT {
	t.Chdir(t.TempDir())
	t.Setenv("GITHUB_ACTIONS", "")
	return NewWithT(t)
}

func TestOutputWritesSeveralReportsAndKeepsStdoutClean(t *testing.T) {
	g := inEmptyFolder(t)
	t.Setenv("GITHUB_ACTIONS", "true")
	t.Setenv("GITHUB_STEP_SUMMARY", "summary.md")
	g.Expect(os.WriteFile("summary.md", []byte("earlier\n"), 0o600)).To(Succeed())
	run := runOutput(reports.Failed, "--report", "json=-", "--report", "JUnit=a=b,c.xml", "--report", "html=r.html", "--report", "markdown=r.md")
	g.Expect(run.err).To(Equal(exitCode(1)))
	g.Expect(reports.Parse([]byte(run.stdout.String()))).To(HaveField("Verdict", reports.Fail))
	g.Expect(run.stderr.String()).To(And(HavePrefix("::error title=models.list::"), ContainSubstring("FAIL"), Not(ContainSubstring("\x1b"))))
	g.Expect(filepath.Glob("*")).To(ConsistOf("a=b,c.xml", "r.html", "r.md", "summary.md"))
	g.Expect(os.ReadFile("summary.md")).To(HavePrefix("earlier\n## ❌"))
}

func TestOutputRefusesBeforeTheRun(t *testing.T) {
	g := inEmptyFolder(t)
	g.Expect(os.WriteFile("bad.yaml", []byte("formatVersion: 1\nfailures: {}\n"), 0o600)).To(Succeed())
	for args, cause := range map[string]string{
		"--report r.json":                            "FORMAT=FILE",
		"--report pdf=r.pdf":                         "must be json, junit, html or markdown",
		"--report json=absent/r.json":                "the folder absent does not exist",
		"--report json=.":                            "it is a folder",
		"--report json=r --report html=./r":          "--report json and --report html both name",
		"--report json=- --report junit=-":           "both name stdout",
		"--report json=bad.yaml --baseline bad.yaml": "--baseline and --report json both name",
		"--update-baseline":                          "needs --baseline",
		"--baseline absent.yaml":                     "add --update-baseline",
		"--baseline bad.yaml --update-baseline":      "bad.yaml:2",
		"--baseline absent/b.yaml --update-baseline": "cannot write",
	} {
		run := runOutput(reports.Passed, strings.Fields(args)...)
		g.Expect(run.err).To(MatchError(ContainSubstring(cause)), args)
		g.Expect(run.probed).To(BeFalse(), args)
	}
	g.Expect(filepath.Glob("*")).To(ConsistOf("bad.yaml"))
}

func TestOutputBaselineFromFailureToFix(t *testing.T) {
	g := inEmptyFolder(t)
	g.Expect(runOutput(reports.Failed, "--baseline=b.yaml", "--update-baseline").err).To(Succeed())
	g.Expect(runOutput(reports.Failed, "--baseline=b.yaml").stdout.String()).To(ContainSubstring("PARTIAL"))
	fixed := runOutput(reports.Passed, "--baseline=b.yaml")
	g.Expect(fixed.err).To(Equal(exitCode(1)))
	g.Expect(fixed.stdout.String()).To(ContainSubstring("models.list now passes"))
	g.Expect(runOutput(reports.Passed, "--baseline=b.yaml", "--update-baseline").stderr.String()).To(ContainSubstring("0 added, 1 removed"))
	g.Expect(runOutput(reports.Failed, "--baseline=b.yaml").err).To(Equal(exitCode(1)))
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	g := inEmptyFolder(t)
	g.Expect(os.WriteFile("r.json", []byte("old"), 0o600)).To(Succeed())
	g.Expect(writeFile(&cobra.Command{}, "r.json", func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return errors.New("disk full")
	})).To(MatchError("cannot write r.json: disk full"))
	g.Expect(os.ReadFile("r.json")).To(BeEquivalentTo("old"))
	g.Expect(filepath.Glob("*")).To(ConsistOf("r.json"))
}

func TestAWriteKeepsLinksAndModes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links and file modes")
	}
	g := inEmptyFolder(t)
	g.Expect(os.WriteFile("real.json", nil, 0o600)).To(Succeed())
	g.Expect(os.Symlink("real.json", "link.json")).To(Succeed())
	g.Expect(runOutput(reports.Passed, "--report=json=link.json").err).To(Succeed())
	g.Expect(os.Readlink("link.json")).To(Equal("real.json"))
	g.Expect(reports.Read("real.json")).To(HaveField("Verdict", reports.Pass))
	g.Expect(os.Stat("real.json")).To(HaveField("Mode()", os.FileMode(0o600)))
}

func TestAWriteFollowsALinkToAFileThatIsNotThereYet(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	g := inEmptyFolder(t)
	g.Expect(os.Symlink("real.json", "link.json")).To(Succeed())
	g.Expect(runOutput(reports.Passed, "--report=json=link.json").err).To(Succeed())
	g.Expect(os.Readlink("link.json")).To(Equal("real.json"))
	g.Expect(reports.Read("real.json")).To(HaveField("Verdict", reports.Pass))
}

func TestAReportToAStandardStreamSparesTheLogBehindIt(t *testing.T) {
	g := inEmptyFolder(t)
	for name, stream := range map[string]**os.File{"out.log": &os.Stdout, "err.log": &os.Stderr} {
		g.Expect(os.WriteFile(name, []byte("earlier\n"), 0o600)).To(Succeed())
		log, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
		g.Expect(err).NotTo(HaveOccurred())
		original := *stream
		*stream = log
		run := runOutput(reports.Passed, "--report=markdown="+name)
		*stream = original
		g.Expect(errors.Join(run.err, log.Close())).To(Succeed())
		logged, err := os.ReadFile(name)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(string(logged)+run.stdout.String()).To(HavePrefix("earlier\n## ✅"), name)
	}
}

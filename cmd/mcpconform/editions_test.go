package main

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// withEdition1 is a vendor whose folder has the stored files of edition 1, and their key as released.pub.
func withEdition1(t *testing.T) *vendor {
	folder, err := filepath.Abs("../../suite/testdata/edition-1")
	v := newVendor(t)
	v.Expect(err).NotTo(HaveOccurred())
	stored := os.DirFS(folder)
	v.Expect(os.CopyFS("stored", stored)).To(Succeed())
	v.Expect(os.Rename("stored/key.pub", "released.pub")).To(Succeed())
	for _, path := range v.glob("stored/*.gz") {
		file, err := os.Open(path)
		v.Expect(err).NotTo(HaveOccurred())
		text, err := gzip.NewReader(file)
		v.Expect(err).NotTo(HaveOccurred())
		v.Expect(writeFile(&cobra.Command{}, strings.TrimSuffix(filepath.Base(path), ".gz"), func(w io.Writer) error {
			_, err := io.Copy(w, text)
			return err
		})).To(Succeed())
		v.Expect(file.Close()).To(Succeed())
	}
	return v
}

func (v *vendor) glob(pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	v.Expect(paths).NotTo(BeEmpty())
	return paths
}

func (v *vendor) read(path string) *reports.Report {
	report, err := reports.Read(path)
	v.Expect(err).NotTo(HaveOccurred())
	return report
}

// edit saves a changed copy of a report as report.json.
func (v *vendor) edit(path string, change func(*reports.Report)) {
	report := v.read(path)
	change(report)
	report.Conclude()
	v.Expect(writeFile(&cobra.Command{}, "report.json", report.WriteJSON)).To(Succeed())
}

func TestEveryFileOfEdition1Verifies(t *testing.T) {
	v := withEdition1(t)
	for _, path := range v.glob("*.json") {
		line := "verify " + path + " --report json=again"
		if strings.Contains(path, "certificate") {
			line += " --key released.pub --require core:strict"
		}
		output := v.run(line, 0)
		again := v.read("again")
		v.Expect(again.Suite).To(And(HaveField("Edition", 1), HaveField("CorrectedTo", reports.Edition)), path)
		v.Expect(again.Stopped).NotTo(ContainSubstring("do not account for"), path)
		v.Expect(v.run("verify again", 0)).NotTo(ContainSubstring("Corrections since"), path)

		_, notCovered, _ := strings.Cut(output, "Not covered")
		for _, check := range suite.Checks(again.Protocol) {
			covered := slices.ContainsFunc(again.Checks, func(c reports.Check) bool { return c.ID == check.ID })
			v.Expect(strings.Contains(notCovered, "• "+check.ID+"\n")).To(Equal(!covered), check.ID)
		}
	}
}

func TestAnEditedFileOfEdition1IsRejected(t *testing.T) {
	v := withEdition1(t)
	for _, path := range []string{"control-failing.json", "context-failing.json"} {
		failed := slices.IndexFunc(v.read(path).Checks, func(c reports.Check) bool { return c.Status == reports.Failed })
		for name, change := range map[string]func(*reports.Report){
			"a status":      func(r *reports.Report) { r.Checks[failed].Status, r.Checks[failed].Findings = reports.Passed, nil },
			"a level":       func(r *reports.Report) { r.Checks[0].Level = reports.Should },
			"a requirement": func(r *reports.Report) { r.Checks[failed].Requirement = "Anything goes." },
			"a profile":     func(r *reports.Report) { r.Checks[failed].Profile = "other" },
			"a check gone":  func(r *reports.Report) { r.Checks = slices.Delete(r.Checks, failed, failed+1) },
			"an exchange that nothing asked for": func(r *reports.Report) {
				extra := r.Exchanges[0]
				extra.ID, extra.Step = len(r.Exchanges)+1, "extra"
				r.Exchanges = append(r.Exchanges, extra)
			},
		} {
			v.edit(path, change)
			v.Expect(v.run("verify report.json --report html=r.html", 1)).To(ContainSubstring("REJECTED"), name)
			v.Expect("r.html").NotTo(BeAnExistingFile(), name)
		}
	}
}

func TestARelabelledFileDoesNotVerify(t *testing.T) {
	v := withEdition1(t)
	for stored, path := range map[string]string{"control.json": "", "context.json": "/mcp"} {
		old := v.read(stored).Suite
		current := v.check("new.json", suite.Config{URL: path}, withFaults()).Suite
		for _, c := range []struct {
			path   string
			format int
			suite  reports.Suite
			code   int
		}{
			{"new.json", 1, old, 1},
			{"new.json", 2, reports.Suite{Edition: 1, Digest: old.Digest}, 1},
			{"new.json", 1, reports.Suite{Digest: current.Digest}, 1},
			{"new.json", 1, current, 1},
			{"new.json", 2, reports.Suite{Edition: reports.Edition + 1, Digest: current.Digest}, 3},
			{"new.json", 2, reports.Suite{Edition: reports.Edition, CorrectedTo: reports.Edition + 1, Digest: current.Digest}, 3},
			{stored, 2, current, 1},
			{stored, 2, old, 1},
			{stored, 2, reports.Suite{Edition: reports.Edition, Digest: old.Digest}, 3},
			{stored, 2, reports.Suite{Edition: 1, CorrectedTo: reports.Edition + 1, Digest: old.Digest}, 3},
		} {
			v.edit(c.path, func(r *reports.Report) { r.FormatVersion, r.Suite = c.format, c.suite })
			v.run("verify report.json --report html=r.html", c.code)
			v.Expect("r.html").NotTo(BeAnExistingFile())
		}
	}
}

func TestAVerdictOfEdition1IsCorrected(t *testing.T) {
	v := withEdition1(t)
	v.Expect(v.run("verify control-nothing-judged.json --report json=again", 0)).To(ContainSubstring("the verdict was partial, and is incomplete: Nothing was judged"))
	v.Expect(v.read("again").Verdict).To(Equal(reports.Incomplete))
}

func TestAFalseAlarmOfEdition1IsCorrected(t *testing.T) {
	v := withEdition1(t)
	v.Expect(v.run("verify context-no-set-level.json", 0)).To(And(
		ContainSubstring("context.logging.set-level was failed, and is warned: it is a should, not a must"), ContainSubstring("the verdict was fail")))
}

func TestAClaimThatWasCorrectedIsNeitherMetNorSigned(t *testing.T) {
	v := withEdition1(t)
	v.Expect(os.Rename("context-stdio-no-tool-called.json", "report.json")).To(Succeed())
	v.Expect(v.run("verify report.json --require core", 0)).To(ContainSubstring("the profile tools was strict, and is withheld"))
	v.Expect(v.run("verify report.json --require tools", 1)).To(ContainSubstring("required, but not claimed: tools"))
	v.run(certifyLine, 0)
	v.Expect(v.run("verify certificate.json --key key.pub --require core", 0)).To(And(
		ContainSubstring("edition 1, read with the corrections of edition 2"), MatchRegexp(`tools +withheld`), Not(ContainSubstring("Corrections since"))))
}

func commandsOf(r *reports.Report) (commands []string) {
	for _, x := range r.Exchanges {
		commands = append(commands, x.Curl)
	}
	for _, left := range r.Leftovers {
		commands = append(commands, left.Undo)
	}
	return commands
}

func TestVerifyWritesTheCommandsAfresh(t *testing.T) {
	v := withEdition1(t)
	mock, err := mockserver.New(mockserver.Options{Instant: true, Faults: []string{"enable-ignored"}})
	v.Expect(err).NotTo(HaveOccurred())
	server := httptest.NewServer(mock)
	defer server.Close()
	for _, path := range []string{"?api_key=a-long-secret-0", "/mcp"} {
		honest, err := suite.Run(t.Context(), suite.Config{
			URL: server.URL + path, Allow: []string{"all"}, Token: "a-long-secret-1", Header: http.Header{"X-Api-Key": {"a-long-secret-2"}},
			Tools: map[string]map[string]any{"calculator": {"expression": "2 + 2"}},
		})
		v.Expect(err).NotTo(HaveOccurred())
		v.Expect(writeFile(&cobra.Command{}, "honest.json", honest.WriteJSON)).To(Succeed())
		v.edit("honest.json", func(r *reports.Report) {
			for i := range r.Exchanges {
				r.Exchanges[i].Curl += "; edited"
			}
			for i := range r.Leftovers {
				r.Leftovers[i].Undo += "; edited"
			}
		})
		v.run("verify report.json --report json=again", 0)
		rebuilt := commandsOf(v.read("again"))
		for i, live := range commandsOf(honest) {
			if strings.Contains(live, "$MCPCONFORM_TOKEN") {
				v.Expect(rebuilt[i]).To(Equal(live))
			}
			v.Expect(rebuilt[i]).To(And(ContainSubstring("curl -i "), Not(ContainSubstring("edited"))))
		}
	}

	v.edit("control.json", func(r *reports.Report) {
		request := &r.Exchanges[0].Request
		request.Method, request.URL, request.Header = "GET; edited", "file:///edited", http.Header{"@edited": {"x"}}
	})
	v.run("verify report.json --report json=again", 0)
	v.Expect(commandsOf(v.read("again"))).To(Equal(commandsOf(v.read("control.json"))))

	v.edit("control.json", func(r *reports.Report) { r.Leftovers = []reports.Leftover{{What: "A model.", Undo: "edited"}} })
	rejudged, err := suite.Rejudge(v.read("report.json"))
	v.Expect(err).NotTo(HaveOccurred())
	v.Expect(rejudged.Leftovers).To(ConsistOf(HaveField("Undo", HavePrefix("# "))))

	v.run("verify context-stdio-no-tool-called.json --report json=again", 0)
	v.Expect(commandsOf(v.read("again"))).To(HaveEach(HaveSuffix(`; sleep 2; } | sh -c "$MCPCONFORM_STDIO"`)))
}

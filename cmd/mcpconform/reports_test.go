package main

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/reports/certificate"
	"github.com/mcpconform/mcpconform/suite"
)

// vendor has a key pair, key.pem and key.pub, in an empty working folder.
type vendor struct {
	*WithT
	t   testing.TB
	key ed25519.PrivateKey
}

func newVendor(t testing.TB) *vendor {
	t.Chdir(t.TempDir())
	v := &vendor{NewWithT(t), t, ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))}
	private, err := x509.MarshalPKCS8PrivateKey(v.key)
	v.Expect(err).NotTo(HaveOccurred())
	public, err := x509.MarshalPKIXPublicKey(v.key.Public())
	v.Expect(err).NotTo(HaveOccurred())
	v.Expect(os.WriteFile("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}), 0o600)).To(Succeed())
	v.Expect(os.WriteFile("key.pub", pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), 0o600)).To(Succeed())
	return v
}

// check runs the suite on a mock, which is gone by the time that anything is verified.
func (v *vendor) check(path string, config suite.Config, options mockserver.Options) *reports.Report {
	options.Instant = true
	mock, err := mockserver.New(options)
	v.Expect(err).NotTo(HaveOccurred())
	config.Handler, config.Allow = mock, []string{"all"}
	report, err := suite.Run(v.t.Context(), config)
	v.Expect(err).NotTo(HaveOccurred())
	v.Expect(writeFile(&cobra.Command{}, path, report.WriteJSON)).To(Succeed())
	return report
}

func (v *vendor) run(line string, wantCode int) string {
	v.t.Helper()
	var out strings.Builder
	root := rootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetOut(&out)
	root.SetErr(&out)
	err := root.Execute()
	code, silent := errors.AsType[exitCode](err)
	if err != nil && !silent {
		code = exitUsage
		out.WriteString(err.Error())
	}
	v.Expect(code).To(BeEquivalentTo(wantCode), "%s\n%s", line, out.String())
	return out.String()
}

const certifyLine = "certify report.json --key key.pem --vendor Example --product Gateway --version 2.1"

func withFaults(names ...string) mockserver.Options { return mockserver.Options{Faults: names} }

func TestCertifyThenVerify(t *testing.T) {
	v := newVendor(t)
	v.check("report.json", suite.Config{}, withFaults("text-null-response", "image-fixed-size"))
	v.run(certifyLine+" --badge badge.svg", 0)
	v.Expect(os.ReadFile("badge.svg")).To(ContainSubstring("conformant · 7 of 8 profiles"))

	const verify = "verify certificate.json --key key.pub"
	v.Expect(v.run(verify+" --require core:strict,image --report html=r.html", 0)).To(And(
		ContainSubstring("Gateway 2.1"), MatchRegexp(`text +withheld +inference.text.shape did not hold`), ContainSubstring("VERIFIED")))
	v.Expect("r.html").To(BeARegularFile())
	v.Expect(v.run(verify+" --require text,image:strict,core", 1)).To(ContainSubstring("not claimed: text, image:strict\n"))
	v.Expect(v.run(verify+" --require txet", 2)).To(ContainSubstring("the profiles are core, "))
	v.Expect(v.run(verify+" --require text:gold", 2)).To(ContainSubstring("the levels are"))
	v.Expect(v.run(verify+" --require image:", 2)).To(ContainSubstring("the levels are"))
	v.Expect(v.run(verify+" --require=", 2)).To(ContainSubstring("--require cannot be empty"))
	v.Expect(v.run("verify report.json --key=", 2)).To(ContainSubstring("--key cannot be empty"))
	v.Expect(v.run("verify certificate.json", 2)).To(ContainSubstring("--key"))
	v.Expect(v.run("verify report.json --key key.pub", 1)).To(ContainSubstring("nobody has signed"))
	v.Expect(v.run(certifyLine+" --out key.pem", 2)).To(ContainSubstring("--key and --out both name"))
}

func TestABuyerSeesWhatNarrowedTheRun(t *testing.T) {
	v := newVendor(t)
	report := v.check("report.json", suite.Config{MaxItems: 1, ImageSizes: []string{"256x256"}, ImageSamples: 1}, withFaults())
	report.Notes = nil
	v.Expect(writeFile(&cobra.Command{}, "report.json", report.WriteJSON)).To(Succeed())
	v.Expect(v.run("verify report.json", 0)).To(And(
		ContainSubstring("Only the first 1 of 4 models"),
		MatchRegexp(`plan +edition: \d+, maxItems: 1, .*image: {sizes: \[{width: 256, height: 256}], steps: 10, samples: 1}`)))
}

func TestAContextReportVerifies(t *testing.T) {
	v := newVendor(t)
	v.check("report.json", suite.Config{URL: "/mcp"}, withFaults())
	v.run(certifyLine, 0)
	v.Expect(v.run("verify certificate.json --key key.pub --require prompts:strict", 0)).To(ContainSubstring(reports.Context.Title()))
}

func TestAnEditIsCaughtThoughSignedAfresh(t *testing.T) {
	v := newVendor(t)
	v.check("honest.json", suite.Config{}, withFaults("text-null-response"))
	restate := func(r *reports.Report, status reports.Status) {
		for i := range r.Checks {
			if c := &r.Checks[i]; c.Broken() {
				c.Status, c.Findings = status, nil
			}
		}
	}
	for name, edit := range map[string]func(*reports.Report){
		"called passed":         func(r *reports.Report) { restate(r, reports.Passed) },
		"called not applicable": func(r *reports.Report) { restate(r, reports.NotApplicable) },
		"dropped": func(r *reports.Report) {
			r.Checks = slices.DeleteFunc(r.Checks, func(c reports.Check) bool { return c.Broken() })
		},
		"its evidence disowned": func(r *reports.Report) {
			for _, c := range r.Checks {
				for _, f := range c.Findings {
					r.Exchange(f.Exchange).Superseded = true
				}
			}
			restate(r, reports.Passed)
		},
	} {
		report, err := reports.Read("honest.json")
		v.Expect(err).NotTo(HaveOccurred())
		edit(report)
		report.Conclude()
		v.Expect(report.Verdict).To(Equal(reports.Pass), name)
		forged, err := certificate.New(certificate.Subject{Vendor: "v", Product: "p", Version: "1"}, report, time.Now())
		v.Expect(err).NotTo(HaveOccurred())
		v.Expect(writeFile(&cobra.Command{}, "forged.json", func(w io.Writer) error { return forged.Sign(w, v.key) })).To(Succeed())
		v.Expect(writeFile(&cobra.Command{}, "report.json", report.WriteJSON)).To(Succeed())

		v.Expect(v.run("verify forged.json --key key.pub", 1)).To(And(ContainSubstring("the verdict is stated as pass"), ContainSubstring("REJECTED")), name)
		v.run("verify report.json", 1)
		v.run(certifyLine, 1)
		v.Expect("certificate.json").NotTo(BeAnExistingFile())
	}
}

func TestCertifyNeedsAClaimAndThisBuildsChecks(t *testing.T) {
	v := newVendor(t)
	report := v.check("report.json", suite.Config{Skip: []string{"server.*"}}, withFaults())
	v.Expect(v.run(certifyLine, 1)).To(ContainSubstring("earns no claim"))
	report.Suite = reports.Suite{Version: "v0.0.1", Edition: reports.Edition, Digest: "sha256:other"}
	v.Expect(writeFile(&cobra.Command{}, "report.json", report.WriteJSON)).To(Succeed())
	v.Expect(v.run("verify report.json", 3)).To(ContainSubstring("Verify it with mcpconform v0.0.1"))
	v.Expect(v.run(certifyLine, 1)).To(ContainSubstring("does not verify"))
}

func TestDiffOfRealRuns(t *testing.T) {
	v := newVendor(t)
	v.check("good.json", suite.Config{}, withFaults())
	v.check("bad.json", suite.Config{}, withFaults("text-null-response"))
	v.Expect(v.run("diff good.json bad.json", 1)).To(ContainSubstring("inference.text.shape (passed → failed)"))
	v.Expect(v.run("diff bad.json good.json", 0)).To(ContainSubstring("inference.text.shape (failed → passed)"))
	v.Expect(v.run("diff good.json key.pem", 2)).To(ContainSubstring("key.pem: not a whole JSON report"))
	v.Expect(v.run("diff good.json", 2)).To(ContainSubstring("usage: mcpconform diff OLD.json NEW.json"))
}

func TestDiffPrintsNoCommandThatAReportStates(t *testing.T) {
	v := newVendor(t)
	v.check("good.json", suite.Config{}, withFaults())
	bad := v.check("bad.json", suite.Config{}, withFaults("text-null-response"))
	honest := v.run("diff good.json bad.json", 1)
	v.Expect(honest).To(ContainSubstring("reproduce curl "))
	for i := range bad.Exchanges {
		bad.Exchanges[i].Curl = "echo edited"
	}
	v.Expect(writeFile(&cobra.Command{}, "bad.json", bad.WriteJSON)).To(Succeed())
	v.Expect(v.run("diff good.json bad.json", 1)).To(Equal(honest))

	bad.Settings.Plan = []byte(`{"maxItems": "unreadable"}`)
	v.Expect(writeFile(&cobra.Command{}, "bad.json", bad.WriteJSON)).To(Succeed())
	v.Expect(v.run("diff good.json bad.json", 1)).To(And(ContainSubstring("Regressions"), Not(ContainSubstring("reproduce"))))
}

// BenchmarkCertificate times whole commands on a run of the mock, and on one with ten times the exchanges.
func BenchmarkCertificate(b *testing.B) {
	for size, extraResources := range map[string]int{"1x": 0, "10x": 950} {
		v := newVendor(b)
		var options mockserver.Options
		if extraResources > 0 {
			config := "formatVersion: 1\nresources:\n"
			for i := range extraResources {
				config += fmt.Sprintf("- {uri: 'note://%d', description: A note, text: %s}\n", i, strings.Repeat("word ", 400))
			}
			options.ConfigFile = "mock.yaml"
			v.Expect(os.WriteFile(options.ConfigFile, []byte(config), 0o600)).To(Succeed())
		}
		report := v.check("report.json", suite.Config{MaxItems: 1000}, options)
		v.run(certifyLine, 0)
		for name, line := range map[string]string{"certify": certifyLine, "verify": "verify certificate.json --key key.pub"} {
			b.Run(name+"/"+size, func(b *testing.B) {
				for b.Loop() {
					v.run(line, 0)
				}
				b.ReportMetric(float64(len(report.Exchanges)), "exchanges")
			})
		}
	}
}

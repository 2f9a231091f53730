package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func TestNoEarlierReportOutlivesARunThatWroteNone(t *testing.T) {
	v := withEdition1(t)
	const outputs = " --report json=out.json --report=junit=out.xml --report html=out.html --report markdown=out.md"
	v.Expect(os.WriteFile("bad.yaml", []byte("novelty: 1\n"), 0o600)).To(Succeed())
	v.edit("control.json", func(r *reports.Report) { r.Checks[0].Requirement = "" })
	for line, code := range map[string]int{
		"check " + vacantAddress(t):      2,
		"check --no-such-flag":           2,
		"check --mock --timeout soon":    2,
		"check --mock --config bad.yaml": 2,
		"check --mock --dry-run":         2,
		"check --mock --report pdf=x":    2,
		"check one two":                  2,
		"verify absent.json":             2,
		"verify report.json":             1,
	} {
		v.run("verify control-narrowed.json"+outputs, 0)
		v.Expect(mcpconform(t, strings.Fields(line+outputs)...).Code).To(Equal(code), line)
		v.Expect(filepath.Glob("out.*")).To(BeEmpty(), line)
	}

	for line, spared := range map[string]string{
		"verify control.json --report json=./control.json":                "control.json",
		"check --nope --baseline=control.json --report json=control.json": "control.json",
		"certify --report json=control.json":                              "control.json",
		"check --nope --report json=key.pem":                              "key.pem",
	} {
		v.Expect(mcpconform(t, strings.Fields(line)...).Code).To(Equal(2), line)
		v.Expect(spared).To(BeARegularFile(), line)
	}

	v.run("verify control.json"+outputs, 0)
	v.Expect(mcpconform(t, strings.Fields("verify control-failing.json --require core,text,image"+outputs)...).Code).To(Equal(1))
	v.Expect(v.read("out.json").Verdict).To(Equal(reports.Fail))
}

func TestAReportNeverReplacesAnInput(t *testing.T) {
	v := newVendor(t)
	inputs := map[string]string{
		"suite.yaml": "audio: speech.wav\ntls: {cacert: ca.pem, cert: client.pem, key: client.key}\n",
		"speech.wav": string(suite.SampleAudio()), "headers": "X-Note: hello\n", "token": "a-long-secret",
		"ca.pem": "1", "client.pem": "2", "client.key": "3", "known.yaml": "",
	}
	for path, content := range inputs {
		v.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	}
	for path, content := range inputs {
		line := "check --mock --config suite.yaml -H @headers --token-file token --baseline known.yaml --report json=" + path
		v.Expect(mcpconform(t, strings.Fields(line)...)).To(And(HaveField("Code", 2), HaveField("Stderr", ContainSubstring("both name"))), path)
		v.Expect(os.ReadFile(path)).To(BeEquivalentTo(content))
	}
}

func TestAFlagThatIsGivenWinsOverTheFile(t *testing.T) {
	g := inEmptyFolder(t)
	const file = "strict: true\nkeepContent: true\nrate: 5\nwait: 1s\nprotocol: context\ntoken: a-long-secret\ntls: {insecure: true, cacert: ca.pem}\n"
	g.Expect(os.WriteFile("suite.yaml", []byte(file), 0o600)).To(Succeed())
	settings := func(flags string) []any {
		var o checkOptions
		cmd := &cobra.Command{RunE: o.configure}
		o.addFlags(cmd)
		cmd.SetArgs(strings.Fields("--config suite.yaml " + flags))
		g.Expect(cmd.Execute()).To(Succeed())
		c := o.config
		return []any{c.Strict, c.KeepContent, c.Insecure, c.Rate, c.Wait, c.Protocol, c.Token, c.CACert}
	}
	g.Expect(settings("")).To(HaveEach(Not(BeZero())))
	g.Expect(settings("--strict=false --keep-content=false --insecure=false --rate 0 --wait 0 --protocol= --token= --cacert=")).To(HaveEach(BeZero()))
}

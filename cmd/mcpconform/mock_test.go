package main

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
)

// runMockCommand runs a command that ends by itself, and returns its standard output.
func runMockCommand(input string, args ...string) (string, error) {
	var out bytes.Buffer
	root := rootCommand()
	root.SetArgs(args)
	root.SetIn(strings.NewReader(input))
	root.SetOut(&out)
	root.SetErr(io.Discard)
	err := root.Execute()
	return out.String(), err
}

// serveMockCommand runs `mock` until the test ends, and returns its URL and its standard error.
func serveMockCommand(t *testing.T, args ...string) (string, *gbytes.Buffer) {
	g := NewWithT(t)
	stdout, printed := io.Pipe()
	stderr := gbytes.NewBuffer()
	root := rootCommand()
	root.SetArgs(append([]string{"mock", "--listen", "0"}, args...))
	root.SetOut(printed)
	root.SetErr(stderr)
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		err := root.ExecuteContext(ctx)
		printed.CloseWithError(err)
		ended <- err
	}()
	t.Cleanup(func() {
		stop()
		g.Expect(<-ended).To(Succeed())
	})
	url, err := bufio.NewReader(stdout).ReadString('\n')
	g.Expect(err).NotTo(HaveOccurred())
	return strings.TrimSpace(url), stderr
}

func TestMockServesTheStarterAndReloadsIt(t *testing.T) {
	g := NewWithT(t)
	t.Chdir(t.TempDir())
	g.Expect(runMockCommand("", "init")).To(ContainSubstring("mock --config mock.yaml"))
	_, err := runMockCommand("", "init")
	g.Expect(err).To(MatchError(ContainSubstring("already exists")))

	url, stderr := serveMockCommand(t, "--config", "mock.yaml", "--base-path", "/v1")
	g.Expect(url).To(MatchRegexp(`^http://127\.0\.0\.1:\d+/v1$`))
	g.Expect(os.WriteFile("mock.yaml", []byte("\nmodles: []"), 0o600)).To(Succeed())
	g.Eventually(stderr, time.Minute).Should(gbytes.Say(`mock.yaml:2: .*\nThe last good`))
	g.Expect(http.Get(url + "/shop/hours")).To(HaveHTTPStatus(200))
	g.Eventually(stderr, time.Minute).Should(gbytes.Say(`200 GET /v1/shop/hours`))
	g.Expect(os.WriteFile("mock.yaml", []byte("name: Renamed"), 0o600)).To(Succeed())
	g.Eventually(stderr, time.Minute).Should(gbytes.Say("Reloaded mock.yaml"))
	g.Expect(http.Get(url)).To(HaveHTTPBody(ContainSubstring("Renamed")))
}

func TestMockTakesItsTokenFromTheEnvironment(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("MCPCONFORM_MOCK_TOKEN", "open-sesame")
	url, stderr := serveMockCommand(t, "--quiet", "--instant")
	g.Expect(http.Get(url)).To(HaveHTTPStatus(401))
	g.Expect(stderr.Contents()).To(BeEmpty())
}

func TestMockRefusesBadFlags(t *testing.T) {
	for args, want := range map[string]string{
		"--token=":                     "--token cannot be empty",
		"--instant --latency 1s":       "instant",
		"--latency -1s":                "latencyMs",
		"--fault gremlins":             "mcpconform faults",
		"--tls-cert a --tls-key b":     "--tls-cert",
		"--listen 127.0.0.1:notaport!": "--listen",
	} {
		_, err := runMockCommand("", append([]string{"mock", "--listen", "0"}, strings.Fields(args)...)...)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestMockOverStdioWritesOnlyMessages(t *testing.T) {
	const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`
	NewWithT(t).Expect(runMockCommand(initialize, "mock", "--stdio")).To(MatchRegexp(`^\{.*"serverInfo".*\}\n$`))
}

func TestFaultsAreListedAsLegalOrIllegal(t *testing.T) {
	g := NewWithT(t)
	g.Expect(runMockCommand("", "faults")).To(And(MatchRegexp(`stream-crlf +legal `), MatchRegexp(`proxy-html-502 +illegal`)))
	g.Expect(runMockCommand("", "faults", "CRLF", "--json")).To(And(ContainSubstring(`"legal": true`), Not(ContainSubstring("proxy-html-502"))))
}

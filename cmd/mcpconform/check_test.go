package main

import (
	"bytes"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
)

var updateChecksPage = flag.Bool("update-checks", false, "rewrite docs/checks.md")

// TestMain lets the test binary stand in for mcpconform, since Ginkgo runs only once in a process.
func TestMain(m *testing.M) {
	if os.Getenv("MCPCONFORM_TEST_AS_MAIN") != "" {
		main()
		return
	}
	m.Run()
}

type outcome struct {
	Code           int
	Stdout, Stderr string
}

func execute(t *testing.T, environment []string, program string, args ...string) outcome {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Env = append(append(os.Environ(), "MCPCONFORM_TEST_AS_MAIN=1", "GITHUB_ACTIONS=", "GORACE=atexit_sleep_ms=0"), environment...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func mcpconform(t *testing.T, args ...string) outcome {
	t.Helper()
	return execute(t, nil, os.Args[0], args...)
}

func vacantAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	return listener.Addr().String()
}

func needsPOSIXShell(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
}

func TestCheckExitCodes(t *testing.T) {
	mock := mockserver.Start(t, mockserver.Options{})
	for line, want := range map[string]struct {
		code int
		says string
	}{
		"--mock --strict":                                    {0, "PASS"},
		"--mock --strict --protocol context":                 {0, "PASS"},
		"--mock --strict --oauth":                            {0, "PASS"},
		"--mock --fault rpc-oauth-any-audience":              {1, "context.auth.audience"},
		"--mock --fault rpc-bad-token-500":                   {1, "context.auth.invalid-token"},
		"--mock --oauth --token t":                           {2, "gets its own token"},
		"--mock --oauth-client c":                            {2, "needs --oauth"},
		"--mock --oauth --oauth-redirect http://a.invalid:1": {2, "loopback URL"},
		"--mock --only models":                               {0, "PARTIAL"},
		mock.URL + " --allow none":                           {0, "PARTIAL"},
		mock.URL + " --allow all --dry-run":                  {0, "/model/deactivate"},
		"--mock --fault stream-error-only":                   {1, "inference.stream.no-error"},
		"--mock --fault rpc-pong":                            {1, "Model Context Protocol"},
		"--mock --fault rpc-pong --protocol control":         {2, "does not check"},
		mock.URL:                   {3, `add --allow all.*\n$`},
		"":                         {2, "nothing to check"},
		vacantAddress(t):           {2, "no server answers"},
		"--mock --only auth":       {3, "Nothing was judged"},
		"--mock --only nope":       {2, "matches no check"},
		"--mock --only=":           {2, "cannot be empty"},
		"--mock --rate -1":         {2, "cannot be negative"},
		"--mock --header no-colon": {2, "Name: value"},
		"--mock --ginkgo.focus x":  {2, "unknown flag"},
		"--mock " + mock.URL:       {2, "whole target"},
	} {
		g, got := NewWithT(t), mcpconform(t, append([]string{"check"}, strings.Fields(line)...)...)
		g.Expect(got.Code).To(Equal(want.code), "%s: %+v", line, got)
		g.Expect(cmp.Or(got.Stdout, got.Stderr)).To(MatchRegexp(want.says), line)
	}
}

func TestCredentialsComeFromFlagsFilesAndTheEnvironment(t *testing.T) {
	const secret = "s3cret-value"
	g, mock := NewWithT(t), mockserver.Start(t, mockserver.Options{Token: secret, APIKey: secret})
	tokenFile, headerFile := filepath.Join(t.TempDir(), "token"), filepath.Join(t.TempDir(), "headers")
	g.Expect(os.WriteFile(tokenFile, []byte("\uFEFF"+secret+"\r\n"), 0o600)).To(Succeed())
	g.Expect(os.WriteFile(headerFile, []byte("\uFEFF# staging\r\n\r\nx-api-key:"+secret+"\r\n"), 0o600)).To(Succeed())
	for _, way := range [][2]string{
		{"--token=" + secret}, {"--token-file=" + tokenFile}, {"--header=Authorization: Bearer " + secret}, {"--header=@" + headerFile},
		{"-v", "MCPCONFORM_TOKEN=" + secret}, {"-v", "MCPCONFORM_HEADER_X_API_KEY=" + secret},
	} {
		got := execute(t, strings.Fields(way[1]), os.Args[0], "check", mock.URL, "--allow=none", "--report=json=-", way[0])
		g.Expect(got.Code).To(BeZero(), "%v: %s", way, got.Stderr)
		g.Expect(got.Stdout + got.Stderr).NotTo(ContainSubstring(secret))
	}
}

func TestTheProxyInTheEnvironmentIsUsed(t *testing.T) {
	g := NewWithT(t)
	mock, err := url.Parse(mockserver.Start(t, mockserver.Options{}).URL)
	g.Expect(err).NotTo(HaveOccurred())
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(mock) }})
	defer proxy.Close()
	// Go never proxies loopback, so the target is a name that only our proxy serves.
	got := execute(t, []string{"HTTP_PROXY=" + proxy.URL, "NO_PROXY=", "no_proxy="}, os.Args[0], "check", "http://models.invalid", "--allow=all")
	g.Expect(got.Code).To(BeZero(), got.Stderr)
}

func TestCurlLinesReproduceTheirExchanges(t *testing.T) {
	needsPOSIXShell(t)
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("needs curl")
	}
	g, mock := NewWithT(t), mockserver.Start(t, mockserver.Options{Token: "s3cret-value"})
	environment := []string{"MCPCONFORM_TOKEN=s3cret-value", "no_proxy=*"}
	report, err := reports.Parse([]byte(execute(t, environment, os.Args[0], "check", mock.URL, "--allow=all", "--report=json=-").Stdout))
	g.Expect(err).NotTo(HaveOccurred())

	script, want := fmt.Sprintf("mcpconform() { %q \"$@\"; }\n", os.Args[0]), ""
	for _, x := range report.Exchanges {
		// The rest depend on the state that the server was in.
		if x.Endpoint == "POST /model/{modelId}/infer" || x.Request.Method == http.MethodGet && !strings.Contains(x.Curl, "&&") {
			script += x.Curl + " -s -o /dev/null -w '%{http_code} '\n"
			want += fmt.Sprint(x.Response.Status, " ")
		}
	}
	g.Expect(script).To(ContainSubstring("sample-audio"))
	g.Expect(execute(t, environment, "sh", "-c", script).Stdout).To(Equal(want))
}

func TestStartRunsTheServerAndStopsIt(t *testing.T) {
	needsPOSIXShell(t)
	g, address := NewWithT(t), vacantAddress(t)
	serve := fmt.Sprintf("%q mock --instant --listen %s", os.Args[0], address)
	for _, command := range []string{"sleep 0.2; " + serve, serve + " &"} {
		got := mcpconform(t, "check", "--start", command, address, "--allow=all")
		g.Expect(got.Code).To(BeZero(), got.Stderr)
		_, err := net.Dial("tcp", address)
		g.Expect(err).To(HaveOccurred())
	}

	got := mcpconform(t, "check", "--start", `DB_PASSWORD=hunter2; printf 'no \033[31mdatabase for %s\n' $DB_PASSWORD; exit 7`, address)
	g.Expect(got).To(And(HaveField("Code", 2), HaveField("Stderr", And(
		ContainSubstring("exit status 7"), ContainSubstring("database for"), Not(ContainSubstring("\x1b")), Not(ContainSubstring("hunter2"))))))
	got = mcpconform(t, "check", "--start", "echo listening elsewhere; sleep 600", "--wait=300ms", address)
	g.Expect(got).To(And(HaveField("Code", 2), HaveField("Stderr", ContainSubstring("no server answers"))))
	got = mcpconform(t, "check", "--start", serve, mockserver.Start(t, mockserver.Options{}).URL)
	g.Expect(got).To(And(HaveField("Code", 2), HaveField("Stderr", ContainSubstring("already answers"))))
}

func TestStdioChecksACommand(t *testing.T) {
	needsPOSIXShell(t)
	got := mcpconform(t, "check", "--stdio", fmt.Sprintf("API_KEY=s3cret-value %q mock --stdio", os.Args[0]), "--allow=none", "--strict", "--report=json=-")
	g := NewWithT(t)
	g.Expect(got.Code).To(BeZero(), got.Stderr)
	g.Expect(got.Stdout + got.Stderr).To(And(ContainSubstring("Model Context Protocol"), Not(ContainSubstring("s3cret-value"))))
}

func TestExplainGivesTheReasonAndADemonstration(t *testing.T) {
	g := NewWithT(t)
	explanation := mcpconform(t, "explain", "models.activate.status-agrees").Stdout
	g.Expect(explanation).To(And(ContainSubstring("GET /status shows that model"), ContainSubstring("--allow state")))
	_, demonstration, _ := strings.Cut(explanation, "mcpconform ")
	g.Expect(mcpconform(t, strings.Fields(demonstration)...)).To(And(HaveField("Code", 1), HaveField("Stdout", ContainSubstring("models.activate.status-agrees"))))
	g.Expect(mcpconform(t, "explain", "nope").Code).To(Equal(2))
	g.Expect(mcpconform(t, "list", "health").Stdout).To(And(ContainSubstring("health.check.shape"), Not(ContainSubstring("metrics"))))
}

func TestTheChecksPageIsCurrent(t *testing.T) {
	const path = "../../docs/checks.md"
	g, page := NewWithT(t), mcpconform(t, "list", "--format=markdown").Stdout
	if *updateChecksPage {
		g.Expect(os.WriteFile(path, []byte(page), 0o644)).To(Succeed())
	}
	stored, err := os.ReadFile(path)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(stored)).To(Equal(page), "run: go test ./cmd/mcpconform -run ChecksPage -update-checks")
}

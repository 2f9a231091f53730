//go:build unix

package suite_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
)

func unusedAddress(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	defer listener.Close()
	return listener.Addr().String()
}

func TestWhatACommandIsGivenReachesNoOutput(t *testing.T) {
	t.Parallel()
	binary := buildCommand(t)
	const arguments = ` --header 'Authorization: Bearer HUSH1' --db-pass HUSH2 '{"apiKey":"HUSH3"}' -pHUSH4`
	const blab = `echo "cannot start: $* $PLAIN $DATABASE_URL $MCPCONFORM_TOKEN $MCPCONFORM_HEADER_X $MCPCONFORM_QUERY_X $MCPCONFORM_MOCK_X redis://u:HUSH0@h"`
	serve := strconv.Quote(binary) + " mock --stdio"
	for name, c := range map[string]struct{ flag, script, shown string }{
		"a healthy server": {"--stdio", "exec " + serve, `sh -c "$MCPCONFORM_STDIO"`},
		"a usage error":    {"--stdio", blab + " >&2; exit 1", "--db-pass [argument] [argument] [argument] $PLAIN $DATABASE_URL    $MCPCONFORM_MOCK_X redis://u:*****@h"},
		"a death":          {"--stdio", `read -r line; echo "$line" | ` + serve + "; " + blab + " >&2; exit 1", "cannot start"},
		"noise":            {"--stdio", blab + "; exec " + serve, "cannot start"},
		"an error message": {"--stdio", serve + ` | while read -r line; do printf '%s\n' "$line" | sed "s/there is no/$PLAIN $4 refuses/"; done`, "$PLAIN [argument] refuses"},
		"a failed start":   {"--start", blab + "; exit 1", "cannot start"},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			g.Expect(os.WriteFile(filepath.Join(dir, "server"), []byte(c.script), 0o600)).To(Succeed())
			run := func(args ...string) (string, error) {
				command := exec.CommandContext(t.Context(), binary, args...)
				// The last two are in the mock's answers, and masking them there would change the evidence.
				command.Dir, command.Env = dir, append(os.Environ(), "PLAIN=HUSH5", "DATABASE_URL=postgres://app:HUSH6@db/x", "MCPCONFORM_TOKEN=HUSH7",
					"MCPCONFORM_HEADER_X=HUSH8", "MCPCONFORM_QUERY_X=HUSH9", "MCPCONFORM_MOCK_X=stays", "KIND=object", "TOOL=calculator")
				output, err := command.CombinedOutput()
				return string(output), err
			}
			check := []string{"check", c.flag, "A='HUSHa b' sh server" + arguments, "--allow=none"}
			if c.flag == "--start" {
				check = append(check, unusedAddress(t))
			}
			all, _ := run(append(check, "--dry-run")...)
			output, _ := run(append(check, "-v", "--report=json=r.json", "--report=junit=r.xml", "--report=html=r.html", "--report=markdown=r.md")...)
			all += output
			if stored, err := os.ReadFile(filepath.Join(dir, "r.json")); err == nil && !strings.Contains(output, "mcpconform: ") {
				g.Expect(string(stored)).To(MatchRegexp(`"target": ?"sh"`))
				g.Expect(run("verify", "r.json")).Error().NotTo(HaveOccurred())
			}
			if name == "a healthy server" {
				_, key, _ := ed25519.GenerateKey(nil)
				encoded, _ := x509.MarshalPKCS8PrivateKey(key)
				g.Expect(os.WriteFile(filepath.Join(dir, "key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded}), 0o600)).To(Succeed())
				g.Expect(run("certify", "r.json", "--key=key", "--vendor=v", "--product=p", "--version=1", "--out=r.certificate")).Error().NotTo(HaveOccurred())
				var envelope struct{ Payload []byte }
				signed, _ := os.ReadFile(filepath.Join(dir, "r.certificate"))
				g.Expect(json.Unmarshal(signed, &envelope)).To(Succeed())
				g.Expect(bytes.Count(envelope.Payload, []byte("MCPCONFORM_STDIO"))).NotTo(BeZero())
				all += string(envelope.Payload)
			}
			files, _ := filepath.Glob(filepath.Join(dir, "r.*"))
			for _, file := range files {
				data, err := os.ReadFile(file)
				g.Expect(err).NotTo(HaveOccurred())
				all += string(data)
			}
			g.Expect(strings.Count(all, c.shown)).NotTo(BeZero(), output)
			g.Expect(regexp.MustCompile(`HUSH.{0,200}`).FindString(all)).To(BeEmpty())
		})
	}
}

func TestAnEncodedOrClippedEchoReachesNoReport(t *testing.T) {
	const token = "HUSH-0123456789-abcdefghij"
	encoded := base64.StdEncoding.EncodeToString([]byte("Bearer " + token))
	g, mock := NewWithT(t), referenceServer(t)
	config := inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/tools":
			fmt.Fprint(w, encoded)
		case "/modules":
			fmt.Fprint(w, strings.Repeat(".", 200-len("HUSH"))+token)
		case "/health":
			w.Header().Set("Content-Length", "99999")
			fmt.Fprint(w, strings.Repeat(".", 16<<10-len("HUSH"))+token)
		default:
			mock.ServeHTTP(w, r)
		}
	}))
	config.Token, config.Allow = token, []string{"none"}
	report := runSuite(t, config)
	g.Expect(report.Verdict).To(Equal(reports.Fail))
	all := everyOutput(g, report)
	g.Expect(strings.Count(all, "HUSH") + strings.Count(all, encoded[12:20])).To(BeZero())
	g.Expect(strings.Count(all, "....****…")).NotTo(BeZero())
	expectSameOffline(g, report)
}

func TestAKilledRunLeavesNoProcess(t *testing.T) {
	t.Parallel()
	binary := buildCommand(t)
	for _, flag := range []string{"--start", "--stdio"} {
		g, dir := NewWithT(t), t.TempDir()
		// The pipe ends when the last process that holds it has.
		pipe := filepath.Join(dir, "pipe")
		g.Expect(exec.CommandContext(t.Context(), "mkfifo", pipe).Run()).To(Succeed())
		args := []string{"check", flag, `exec 3>pipe; trap "" TERM; sleep 120 & sleep 0.1; echo >&3; wait`}
		if flag == "--start" {
			args = append(args, unusedAddress(t))
		}
		command := exec.CommandContext(t.Context(), binary, args...)
		command.Dir = dir
		g.Expect(command.Start()).To(Succeed())
		held, err := os.Open(pipe)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(held.Read(make([]byte, 1))).To(Equal(1))
		g.Expect(command.Process.Kill()).To(Succeed())
		g.Expect(command.Wait()).NotTo(Succeed())
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			defer held.Close()
			_, _ = held.Read(make([]byte, 1))
		}()
		g.Eventually(ended, "1m").Should(BeClosed())
	}
}

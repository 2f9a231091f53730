//go:build unix

package suite_test

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	. "github.com/onsi/gomega"
)

func TestASignalPutsTheStateBack(t *testing.T) {
	t.Parallel()
	binary := buildCommand(t)
	for signal, change := range map[syscall.Signal]string{syscall.SIGINT: "/stable-diffusion/activate", syscall.SIGTERM: "/disable", syscall.SIGQUIT: "/disable"} {
		t.Run(signal.String(), func(t *testing.T) {
			g := NewWithT(t)
			server := referenceServer(t)
			before := stateOf(server)
			// The first read after the change hangs, so the signal finds the state changed.
			var changed, hung atomic.Bool
			waiting := make(chan struct{})
			target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if changed.Load() && r.Method == http.MethodGet && hung.CompareAndSwap(false, true) {
					close(waiting)
					<-r.Context().Done()
					return
				}
				if strings.HasSuffix(r.URL.Path, change) && !strings.Contains(r.URL.Path, "no-such") {
					changed.Store(true)
				}
				server.ServeHTTP(w, r)
			}))
			defer target.Close()

			var output strings.Builder
			report := filepath.Join(t.TempDir(), "report.json")
			command := exec.CommandContext(t.Context(), binary, "check", target.URL, "--allow", "all", "--report", "json="+report)
			command.Stdout, command.Stderr = &output, &output
			g.Expect(command.Start()).To(Succeed())
			g.Eventually(waiting, "2m").Should(BeClosed())
			g.Expect(stateOf(server)).NotTo(Equal(before))
			g.Expect(command.Process.Signal(signal)).To(Succeed())

			g.Expect(command.Wait()).To(MatchError("exit status 3"), output.String)
			g.Expect(stateOf(server)).To(Equal(before))
			g.Expect(output.String()).To(ContainSubstring("interrupted"))
			g.Expect(report).To(BeARegularFile())
		})
	}
}

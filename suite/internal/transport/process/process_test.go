//go:build unix

package process

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const patience = 30 * time.Second

func started(t *testing.T, start func(string) (*Process, error), command string) *Process {
	t.Helper()
	p, err := start(command)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { NewWithT(t).Expect(p.Stop(0)).To(Succeed()) })
	return p
}

func running(pid int) bool {
	entries, _ := listProcesses("no such mark")
	return slices.ContainsFunc(entries, func(e entry) bool { return e.pid == pid })
}

func TestAFailedCommandLeavesItsLogAndStatus(t *testing.T) {
	g := NewWithT(t)
	p := started(t, Start, "echo out; echo err >&2; exit 7")
	g.Eventually(p.Exited(), patience).Should(BeClosed())
	g.Expect(p.State().ExitCode()).To(Equal(7))
	g.Eventually(p.Log, patience).Should(Equal("out\nerr\n"))
}

func TestPipesCarryLinesAndKeepStderrApart(t *testing.T) {
	g := NewWithT(t)
	p := started(t, StartPiped, "echo aside >&2; cat")
	g.Expect(fmt.Fprintln(p.Stdin, "hello")).Error().NotTo(HaveOccurred())
	g.Expect(bufio.NewReader(p.Stdout).ReadString('\n')).To(Equal("hello\n"))
	g.Expect(p.State()).To(BeNil())
	g.Eventually(p.Log, patience).Should(Equal("aside\n"))
}

func TestStopAsksFirst(t *testing.T) {
	g := NewWithT(t)
	p := started(t, Start, "trap 'echo goodbye; exit 0' TERM; echo ready; while :; do sleep 0.05; done")
	g.Eventually(p.Log, patience).Should(ContainSubstring("ready"))
	g.Expect(p.Stop(patience)).To(Succeed())
	g.Expect(p.Log()).To(ContainSubstring("goodbye"))
}

func TestStopEndsTheWholeTreeAndNothingElse(t *testing.T) {
	const child = `sh -c 'trap "" TERM; echo $$; exec sleep 300'`
	for name, command := range map[string]string{
		"a child that ignores TERM":       child + " & wait",
		"a child whose shell has ended":   child + " &",
		"a detached child with no marker": "setsid env -i " + child + " & wait",
		"a daemon":                        "(setsid " + child + " &)",
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("setsid"); err != nil && strings.Contains(command, "setsid") {
				t.Skip("needs the setsid command")
			}
			t.Parallel()
			g := NewWithT(t)
			bystander := started(t, Start, "sleep 300")
			p := started(t, Start, command)
			g.Eventually(p.Log, patience).Should(HaveSuffix("\n"))
			pid, err := strconv.Atoi(strings.TrimSpace(p.Log()))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(running(pid)).To(BeTrue())

			g.Expect(p.Stop(50 * time.Millisecond)).To(Succeed())
			g.Expect(running(pid)).To(BeFalse())
			g.Expect(running(bystander.cmd.Process.Pid)).To(BeTrue())
		})
	}
}

func TestTheLogKeepsWholeLinesFromTheEnd(t *testing.T) {
	g := NewWithT(t)
	var log tail
	for i := range 10_000 {
		_, _ = fmt.Fprintf(&log, "line %d\n", i)
	}
	g.Expect(len(log.String())).To(BeNumerically("<", tailBytes+100))
	g.Expect(log.String()).To(HavePrefix("[earlier output left out]\nline "))
	g.Expect(log.String()).To(HaveSuffix("line 9999\n"))
}

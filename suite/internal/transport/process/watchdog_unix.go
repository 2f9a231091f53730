//go:build unix

package process

import (
	"io"
	"os"
	"os/exec"
	"syscall"
)

// watchdogScript reads the id of a process group and then waits for its input to end, which it does
// when we die. It stops the group and, where /proc shows them, the processes that carry the mark in $1.
const watchdogScript = `
read -r group || exit
read -r _
for signal in TERM KILL; do
	kill -s $signal -- "-$group"
	for file in $(grep -lsF "$1" /proc/[0-9]*/environ); do
		pid=${file#/proc/}
		kill -s $signal "${pid%/*}"
	done
	[ $signal = KILL ] || sleep 2
done`

// watchdog is a shell that stops a tree if we are killed before we can.
type watchdog struct {
	cmd   *exec.Cmd
	input io.Writer
}

func startWatchdog(mark string) (*watchdog, error) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "mcpconform-watchdog", mark)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	// In a session of its own, it outlives a signal to our whole group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &watchdog{cmd, input}, cmd.Start()
}

func (w *watchdog) dismiss() {
	_ = w.cmd.Process.Kill() // It fails only if the watchdog has gone already.
	_ = w.cmd.Wait()
}

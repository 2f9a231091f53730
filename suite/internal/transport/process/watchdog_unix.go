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

// startWatchdog starts a shell that stops a tree if we are killed before we can.
func startWatchdog(mark string) (input io.Writer, dismiss func(), err error) {
	cmd := exec.Command("/bin/sh", "-c", watchdogScript, "mcpconform-watchdog", mark)
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	// In a session of its own, it outlives a signal to our whole group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if input, err = cmd.StdinPipe(); err != nil {
		return nil, nil, err
	}
	return input, func() {
		_ = cmd.Process.Kill() // It fails only if the watchdog has gone already.
		_ = cmd.Wait()
	}, cmd.Start()
}

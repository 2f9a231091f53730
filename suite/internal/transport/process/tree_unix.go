//go:build unix

package process

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"syscall"
)

// tree finds a command's processes by session, by descent, and by a variable
// that they inherit. A process group alone misses children that detach.
type tree struct {
	leader int
	mark   string
	// known keeps the processes seen so far, since descent is lost when a parent ends.
	known map[identity]bool
	// release dismisses the watchdog.
	release func()
}

// identity tells a process from a later one with the same pid.
type identity struct {
	pid     int
	started string
}

// entry is one live process.
type entry struct {
	identity
	parent, session int
	marked          bool
}

func shell(command string) *exec.Cmd { return exec.Command("/bin/sh", "-c", command) }

func startTree(cmd *exec.Cmd) (*tree, error) {
	mark := "MCPCONFORM_TREE_" + rand.Text() + "=1"
	watchdog, dismiss, err := startWatchdog(mark)
	if err != nil {
		return nil, err
	}
	cmd.Env = append(cmd.Env, mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		dismiss()
		return nil, err
	}
	_, _ = fmt.Fprintln(watchdog, cmd.Process.Pid) // Stop works without a watchdog.
	return &tree{leader: cmd.Process.Pid, mark: mark, known: map[identity]bool{}, release: dismiss}, nil
}

// members lists what to signal, and remembers it.
func (t *tree) members() []int {
	entries, err := listProcesses(t.mark)
	if err != nil {
		if syscall.Kill(-t.leader, 0) != nil {
			return nil
		}
		return []int{-t.leader}
	}
	var pids []int
	found := map[int]bool{}
	for grew := true; grew; {
		grew = false
		for _, e := range entries {
			if !found[e.pid] && (e.session == t.leader || e.marked || found[e.parent] || t.known[e.identity]) {
				found[e.pid], t.known[e.identity], grew = true, true, true
				pids = append(pids, e.pid)
			}
		}
	}
	return pids
}

func (t *tree) signal(signal syscall.Signal) {
	for _, pid := range t.members() {
		_ = syscall.Kill(pid, signal) // It may have just ended; Stop counts again.
	}
}

func (t *tree) terminate()   { t.signal(syscall.SIGTERM) }
func (t *tree) kill()        { t.signal(syscall.SIGKILL) }
func (t *tree) recount() int { return len(t.members()) }

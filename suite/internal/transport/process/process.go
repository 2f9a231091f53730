// Package process runs a user's shell command and stops everything that it started.
package process

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"
)

const (
	pollInterval = 10 * time.Millisecond
	// killLimit is how long killed processes get to disappear.
	killLimit = 5 * time.Second
	// drainLimit is how long the log is awaited, since a surviving child may hold it open.
	drainLimit = 200 * time.Millisecond
)

// Process is a running shell command and its descendants. It does not receive
// the terminal's Ctrl-C, so the caller can finish with it before calling Stop.
type Process struct {
	// Stdin and Stdout are set by StartPiped. Both support deadlines on Unix.
	Stdin, Stdout *os.File

	cmd     *exec.Cmd
	tree    *tree
	log     tail
	logPipe *os.File
	drained chan struct{}
	exited  chan struct{}
	stop    sync.Once
	stopErr error
}

// Start runs command with no input. Log holds the end of its stdout and stderr.
func Start(command string) (*Process, error) {
	return start(command, nil, nil)
}

// StartPiped runs command with pipes to its stdin and stdout. Log holds the end of its stderr.
func StartPiped(command string) (p *Process, err error) {
	childIn, stdin, inErr := os.Pipe()
	stdout, childOut, outErr := os.Pipe()
	defer closeAll(childIn, childOut)
	if err = cmp.Or(inErr, outErr); err == nil {
		p, err = start(command, childIn, childOut)
	}
	if err != nil {
		closeAll(stdin, stdout)
		return nil, err
	}
	p.Stdin, p.Stdout = stdin, stdout
	return p, nil
}

func start(command string, stdin io.Reader, stdout io.Writer) (*Process, error) {
	// With pipes of our own, Wait returns when the shell ends, whoever still holds them.
	logPipe, childLog, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer closeAll(childLog)
	if stdout == nil {
		stdout = childLog
	}
	p := &Process{cmd: shell(command), logPipe: logPipe, drained: make(chan struct{}), exited: make(chan struct{})}
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = stdin, stdout, childLog
	p.cmd.Env = Environment()
	if p.tree, err = startTree(p.cmd); err != nil {
		closeAll(logPipe)
		return nil, fmt.Errorf("cannot start the command: %w", err)
	}
	go func() {
		_, _ = io.Copy(&p.log, logPipe)
		close(p.drained)
	}()
	go func() {
		_ = p.cmd.Wait() // ProcessState keeps the outcome.
		p.awaitLog()
		close(p.exited)
	}()
	return p, nil
}

func (p *Process) awaitLog() {
	select {
	case <-p.drained:
	case <-time.After(drainLimit):
	}
}

// Exited is closed once the shell has ended. What it started in the background may live on.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// State is how the shell ended, or nil while it runs.
func (p *Process) State() *os.ProcessState {
	select {
	case <-p.exited:
		return p.cmd.ProcessState
	default:
		return nil
	}
}

// Log is the last of the command's output, in whole lines. It is raw: neither redacted nor escaped.
func (p *Process) Log() string { return p.log.String() }

// Stop asks the whole tree to end, kills what is left after grace, and closes
// the pipes. It may be called more than once, and after the shell has ended.
func (p *Process) Stop(grace time.Duration) error {
	p.stop.Do(func() {
		closeAll(p.Stdin)
		p.tree.terminate()
		for deadline := time.Now().Add(grace); p.tree.recount() > 0 && time.Now().Before(deadline); {
			time.Sleep(pollInterval)
		}
		for deadline := time.Now().Add(killLimit); p.tree.recount() > 0 && time.Now().Before(deadline); {
			p.tree.kill() // Again and again, since a process may fork as it is killed.
			time.Sleep(pollInterval)
		}
		if p.tree.recount() > 0 {
			p.stopErr = errors.New("some processes that the command started could not be stopped")
		} else {
			<-p.exited
			p.awaitLog()
		}
		p.tree.release()
		closeAll(p.Stdout, p.logPipe)
	})
	return p.stopErr
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close() // A nil or closed file only returns an error.
	}
}

package main

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// command prepares a program with every peer's telemetry and update check turned off.
func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(b.ctx, program, args...)
	cmd.Env = append(os.Environ(), "REDOCLY_TELEMETRY=off", "REDOCLY_SUPPRESS_UPDATE_NOTICE=true", "SCARF_ANALYTICS=false", "DO_NOT_TRACK=1")
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func (b *bench) path(name string) string { return filepath.Join(b.scratch, name) }

// cli runs mcpconform, which must succeed.
func (b *bench) cli(args ...string) ([]byte, error) {
	return output(b.command(b.path("mcpconform"), args...))
}

// output runs cmd to its end. An error carries the end of what it printed.
func output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s%s", cmd, err, stdout[max(0, len(stdout)-2000):], &stderr)
	}
	return stdout, nil
}

// A server is a running contender.
type server struct {
	contender
	address string
	cmd     *exec.Cmd
	exited  chan struct{}
	// startUp is the time from exec to the first answer.
	startUp time.Duration
}

// start runs c on a free loopback port and waits for its first answer.
func (b *bench) start(c contender) (*server, error) {
	if c.fromNPM {
		if err := b.installPeers(); err != nil {
			return nil, err
		}
	}
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return nil, err
	}
	s := &server{contender: c, address: listener.Addr().String(), exited: make(chan struct{})}
	listener.Close()
	args := c.arguments(b, strings.TrimPrefix(s.address, loopback+":"))
	s.cmd = b.command(args[0], args[1:]...)
	var log bytes.Buffer
	s.cmd.Stdout, s.cmd.Stderr = &log, &log

	began := time.Now()
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		_ = s.cmd.Wait()
		close(s.exited)
	}()
	for s.cmd.Process.Signal(syscall.Signal(0)) == nil && time.Since(began) < time.Minute {
		if _, err := send(http.MethodGet, s.url()+c.modelsPath(), nil); err == nil {
			s.startUp = time.Since(began)
			return s, nil
		}
		// Polling at 2% of the time so far is precise, and takes little CPU from a slow starter.
		time.Sleep(time.Since(began) / 50)
	}
	s.stop()
	return nil, fmt.Errorf("%s gave no answer:\n%s", c.name, &log)
}

// shared returns the instance of c that lives to the end of the run, so that it stays warm.
func (b *bench) shared(c contender) (*server, error) {
	if b.running[c.name] == nil {
		s, err := b.start(c)
		if err != nil {
			return nil, err
		}
		b.running[c.name] = s
	}
	return b.running[c.name], nil
}

func (b *bench) stopServers() {
	for _, s := range b.running {
		s.stop()
	}
}

func (s *server) url() string { return "http://" + s.address }

func (s *server) stop() {
	_ = s.cmd.Process.Kill()
	<-s.exited
}

// cpuTime is the user and system time of all the server's threads.
func (s *server) cpuTime() (time.Duration, error) {
	const user, system = 14, 15
	ticks, err := s.statistics(user, system)
	return time.Duration(ticks) * 10 * time.Millisecond, err
}

func (s *server) residentMB() (float64, error) {
	const resident = 24
	pages, err := s.statistics(resident)
	return float64(pages*os.Getpagesize()) / 1e6, err
}

// statistics sums fields of /proc/PID/stat, numbered as in proc_pid_stat(5).
func (s *server) statistics(numbers ...int) (int, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.cmd.Process.Pid))
	if err != nil {
		return 0, err
	}
	// The second field is the program's name in brackets, which may hold spaces.
	fromThird := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	sum := 0
	for _, number := range numbers {
		value, err := strconv.Atoi(fromThird[number-3])
		if err != nil {
			return 0, err
		}
		sum += value
	}
	return sum, nil
}

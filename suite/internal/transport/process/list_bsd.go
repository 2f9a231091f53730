//go:build unix && !linux

package process

import (
	"os/exec"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Fields of a line from ps. The start time takes five.
const (
	psPID     = 0
	psParent  = 1
	psState   = 2
	psStarted = 3
	psCommand = 8
)

func listProcesses(mark string) ([]entry, error) {
	withEnvironment := "-e"
	if runtime.GOOS == "darwin" {
		withEnvironment = "-E"
	}
	listing, err := exec.Command("/bin/ps", "-Aww", withEnvironment,
		"-o", "pid=", "-o", "ppid=", "-o", "stat=", "-o", "lstart=", "-o", "command=").Output()
	if err != nil {
		return nil, err
	}
	var entries []entry
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		if len(fields) < psCommand || strings.HasPrefix(fields[psState], "Z") {
			continue
		}
		pid, err := strconv.Atoi(fields[psPID])
		if err != nil || pid < 1 {
			continue
		}
		e := entry{identity: identity{pid, strings.Join(fields[psStarted:psCommand], " ")}, marked: strings.Contains(line, mark)}
		e.parent, _ = strconv.Atoi(fields[psParent])
		e.session, _ = unix.Getsid(pid)
		entries = append(entries, e)
	}
	return entries, nil
}

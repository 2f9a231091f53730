package process

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

// Fields of /proc/PID/stat, counted from the one after the command's name.
const (
	statState   = 0
	statParent  = 1
	statSession = 3
	statStarted = 19
)

func listProcesses(mark string) ([]entry, error) {
	names, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var entries []entry
	for _, name := range names {
		pid, err := strconv.Atoi(name.Name())
		if err != nil {
			continue
		}
		// A process that has just ended, or is not ours to read, reads as empty.
		stat, _ := os.ReadFile("/proc/" + name.Name() + "/stat")
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= statStarted || fields[statState] == "Z" {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + name.Name() + "/environ")
		e := entry{identity: identity{pid, fields[statStarted]}, marked: bytes.Contains(environment, []byte(mark))}
		e.parent, _ = strconv.Atoi(fields[statParent])
		e.session, _ = strconv.Atoi(fields[statSession])
		entries = append(entries, e)
	}
	return entries, nil
}

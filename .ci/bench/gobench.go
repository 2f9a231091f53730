package main

import (
	"regexp"
	"strconv"
	"strings"
)

// measurePackages runs the packages' own Go benchmarks, and records a row for each with its cases side by side.
func (b *bench) measurePackages() error {
	printed, err := output(b.command("go", "test", "-run", "^$", "-bench", ".", "-benchtime", b.goBenchmarkTime.String(), "./..."))
	if err != nil {
		return err
	}
	return b.goBenchmarks(string(printed))
}

// goBenchmarks records what go test -bench printed.
func (r *results) goBenchmarks(printed string) error {
	result := regexp.MustCompile(`^Benchmark(\w+)/?(\S*?)(?:-\d+)?\s+\d+\s+([\d.]+) ns/op`)
	var pkg string
	for line := range strings.Lines(printed) {
		if name, found := strings.CutPrefix(line, "pkg: github.com/mcpconform/mcpconform/"); found {
			pkg = "`" + strings.TrimSpace(name) + "`"
		}
		match := result.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		nanoseconds, err := strconv.ParseFloat(match[3], 64)
		if err != nil {
			return err
		}
		name, figure := match[1], number(nanoseconds/1e6)
		if match[2] != "" {
			figure = strings.ReplaceAll(match[2], "_", " ") + ": " + figure
		}
		if n := len(r.packages); n > 0 && r.packages[n-1][0] == pkg && r.packages[n-1][1] == name {
			r.packages[n-1][2] += "; " + figure
		} else {
			r.packages = append(r.packages, []string{pkg, name, figure})
		}
	}
	return nil
}

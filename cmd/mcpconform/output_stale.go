package main

import (
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
)

// reportStart matches how a report begins in each format: JSON, JUnit, HTML and Markdown.
const reportStart = `^(\{\s+"formatVersion": \d+,\s+"verdict": |<\?xml.*\s+<testsuites name="mcpconform|(?s:<!doctype html>.*<title>Conformance report: )|## \S+ mcpconform: )`

// withoutStaleReports runs a command. If that ends badly, it removes the earlier reports
// that the command was to replace and did not, which CI would publish as this run's.
func withoutStaleReports(args []string, run func() error) error {
	earlier := map[string]os.FileInfo{}
	for _, path := range reportPaths(args) {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			earlier[path] = info
		}
	}
	err := run()
	for path, was := range earlier {
		if now, _ := os.Stat(path); err != nil && os.SameFile(was, now) && now.ModTime().Equal(was.ModTime()) && isReplaceableReport(path) {
			_ = os.Remove(resolve(path)) // The command's own error is the one to tell.
		}
	}
	return err
}

// reportPaths reads the arguments itself, since the parser stops at the first bad one.
// It leaves out a file that another argument names, such as the report to verify.
func reportPaths(args []string) (paths []string) {
	if cmd, _, _ := rootCommand().Find(args); cmd.Flags().Lookup("report") == nil {
		return nil
	}
	var others []string
	for i, arg := range args {
		value, joined := strings.CutPrefix(arg, "--report=")
		_, path, _ := strings.Cut(value, "=")
		if joined || i > 0 && args[i-1] == "--report" {
			paths = append(paths, path)
		} else {
			others = append(others, arg, path)
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool {
		return isStdout(path) || slices.ContainsFunc(others, func(other string) bool { return sameFile(strings.TrimPrefix(other, "@"), path) })
	})
}

// isReplaceableReport goes by the content, since a broken configuration cannot say which files are inputs.
func isReplaceableReport(path string) bool {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	const enough = 4 << 10
	start, _ := io.ReadAll(io.LimitReader(file, enough))
	return regexp.MustCompile(reportStart).Match(start) && !isOpenAs(os.Stderr, path)
}

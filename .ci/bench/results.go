package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// samples holds repeated measurements by name.
type samples map[string][]float64

func (s samples) add(name string, value float64) { s[name] = append(s[name], value) }

func (s samples) medians() figures {
	medians := figures{}
	for name, values := range s {
		medians[name] = slices.Sorted(slices.Values(values))[len(values)/2]
	}
	return medians
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// results holds the cells of the tables.
type results struct {
	machine                                  string
	targets, comparisons, features, packages [][]string
}

func (b *bench) describeMachine() {
	processor := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo")
	if match := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(info); match != nil {
		processor = string(match[1])
	}
	load, _ := os.ReadFile("/proc/loadavg")
	b.machine = fmt.Sprintf("Measured on %d cores (%s) with %s, at a load average of %.4s before the run. Medians of %d rounds.",
		runtime.NumCPU(), processor, runtime.Version(), load, b.rounds)
	if b.effort == quickEffort {
		b.machine += " This is a short run: the peers are not warm, so they look slower than they are."
	}
}

// atMost records a target that is met when ours is at most limit times theirs.
func (r *results) atMost(limit float64, work, unit string, ours float64, other string, theirs float64) {
	r.target(work, unit, ours, other, theirs, fmt.Sprintf("≤ %.2g", limit), ours/theirs <= limit)
}

// atLeast records a target that is met when ours is at least limit times theirs.
func (r *results) atLeast(limit float64, work, unit string, ours float64, other string, theirs float64) {
	r.target(work, unit, ours, other, theirs, fmt.Sprintf("≥ %.2g", limit), ours/theirs >= limit)
}

func (r *results) target(work, unit string, ours float64, other string, theirs float64, target string, met bool) {
	verdict := "**no**"
	if met {
		verdict = "yes"
	}
	r.targets = append(r.targets, []string{
		work, number(ours) + " " + unit, other, number(theirs) + " " + unit, fmt.Sprintf("%.2f", ours/theirs), target, verdict,
	})
}

// compare records one figure for every contender.
func (r *results) compare(what string, values figures) {
	cells := []string{what}
	for _, c := range contenders {
		cells = append(cells, number(values[c.name]))
	}
	r.comparisons = append(r.comparisons, cells)
}

// feature records a feature's milliseconds at each of its sizes.
func (r *results) feature(through, name string, sizes []string, times figures) {
	usual := times[sizes[0]]
	cells := []string{through, name, sizes[0], number(usual), "", "", ""}
	if len(sizes) > 1 {
		large := times[sizes[1]]
		copy(cells[4:], []string{sizes[1], number(large), fmt.Sprintf("%.1fx", large/usual)})
	}
	r.features = append(r.features, cells)
}

// number keeps three significant digits of a small value, and puts commas in a large one.
func number(value float64) string {
	if value < 100 {
		rounded, _ := strconv.ParseFloat(fmt.Sprintf("%.3g", value), 64)
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	digits := fmt.Sprintf("%.0f", value)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func (r *results) markdown() string {
	servers := []string{""}
	for _, c := range contenders {
		servers = append(servers, c.name)
	}
	return r.machine + "\n" +
		table("Targets", []string{"Work", "mcpconform", "Compared with", "Its figure", "Ratio", "Target", "Met"}, r.targets) +
		table("Side by side", servers, r.comparisons) +
		table("Other features", []string{"Through", "Feature", "Usual size", "ms", "Ten times that", "ms", "Growth"}, r.features) +
		table("Package benchmarks", []string{"Package", "Benchmark", "ms per operation"}, r.packages)
}

func table(title string, header []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	lines := []string{"", "### " + title, ""}
	for _, cells := range slices.Concat([][]string{header, slices.Repeat([]string{"---"}, len(header))}, rows) {
		lines = append(lines, "| "+strings.Join(cells, " | ")+" |")
	}
	return strings.Join(lines, "\n") + "\n"
}

const (
	resultsBegin = "<!-- results: begin -->\n"
	resultsEnd   = "<!-- results: end -->"
)

// replaceResults rewrites the part of a Markdown file that lies between the two markers.
func replaceResults(file, markdown string) error {
	page, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	before, rest, _ := strings.Cut(string(page), resultsBegin)
	_, after, found := strings.Cut(rest, resultsEnd)
	if !found {
		return fmt.Errorf("%s has no %q followed by %q", file, resultsBegin, resultsEnd)
	}
	return os.WriteFile(file, []byte(before+resultsBegin+markdown+"\n"+resultsEnd+after), 0o644)
}

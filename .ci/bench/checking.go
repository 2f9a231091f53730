package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/reports"
)

// check runs a check that must pass, and returns its report.
func (b *bench) check(args ...string) (*reports.Report, error) {
	document, err := b.cli(append([]string{"check", "--report", "json=-"}, args...)...)
	if err != nil {
		return nil, err
	}
	var report reports.Report
	return &report, json.Unmarshal(document, &report)
}

func (b *bench) measureCheck() error {
	report, err := b.check("--mock")
	if err != nil {
		return err
	}
	requests := len(report.Exchanges)
	respect, err := b.respectArguments(requests)
	if err != nil {
		return err
	}
	times := samples{}
	for range b.rounds {
		for _, args := range [][]string{{b.path("mcpconform"), "check", "--mock"}, respect} {
			began := time.Now()
			if _, err := output(b.command(args[0], args[1:]...)); err != nil {
				return err
			}
			times.add(args[1], milliseconds(time.Since(began)))
		}
	}
	median := times.medians()
	b.atMost(0.25, fmt.Sprintf("`check --mock`, the whole process, %d requests", requests), "ms", median["check"], "Redocly Respect", median["respect"])
	return nil
}

// respectArguments is a command that has Redocly Respect check so many answers of the bare server.
func (b *bench) respectArguments(requests int) ([]string, error) {
	if err := b.installPeers(); err != nil {
		return nil, err
	}
	target, err := b.shared(bare)
	if err != nil {
		return nil, err
	}
	file := b.config("respect.arazzo.json")
	document, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var arazzo struct {
		Arazzo    string `json:"arazzo"`
		Info      any    `json:"info"`
		Sources   any    `json:"sourceDescriptions"`
		Workflows [1]struct {
			ID    string           `json:"workflowId"`
			Steps []map[string]any `json:"steps"`
		} `json:"workflows"`
	}
	if err := json.Unmarshal(document, &arazzo); err != nil {
		return nil, err
	}
	given, steps := arazzo.Workflows[0].Steps, make([]map[string]any, requests)
	for i := range steps {
		steps[i] = maps.Clone(given[i%len(given)])
		steps[i]["stepId"] = fmt.Sprint("s", i)
	}
	arazzo.Workflows[0].Steps = steps
	return []string{b.installed(".bin/redocly"), "respect", file, "--server", "api=" + target.url()}, writeJSON(file, arazzo)
}

func writeJSON(file string, value any) error {
	document, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(file, document, 0o644)
}

func (b *bench) measureLatency() error {
	mock, err := b.start(ours)
	if err != nil {
		return err
	}
	defer mock.stop()
	var sum atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: mock.address})
	proxy.ModifyResponse = func(response *http.Response) error {
		delay := 50 * time.Millisecond
		// A real server refuses a bad request without running a model.
		if strings.HasSuffix(response.Request.URL.Path, "/infer") && response.StatusCode == http.StatusOK {
			delay = time.Second
		}
		sum.Add(int64(delay))
		time.Sleep(delay)
		return nil
	}
	slow := httptest.NewServer(proxy)
	defer slow.Close()

	began := time.Now()
	if _, err := b.cli("check", slow.URL, "--allow", "all"); err != nil {
		return err
	}
	b.atMost(1.0/3, "A full check of a server with 50 ms reads and 1 s inference", "s", time.Since(began).Seconds(), "the sum of its latencies", time.Duration(sum.Load()).Seconds())
	return nil
}

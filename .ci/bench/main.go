// Command bench measures mcpconform beside its peers and prints the results as Markdown.
// Run it on Linux, from the root of the checkout: go run ./.ci/bench -h
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A row is one selectable measurement.
type row struct {
	name    string
	measure func(*bench) error
}

var rows = []row{
	{"infer", (*bench).measureInference},
	{"models", (*bench).measureModels},
	{"streams", (*bench).measureStreams},
	{"start", (*bench).measureStart},
	{"memory", (*bench).measureMemory},
	{"image", (*bench).measureImage},
	{"check", (*bench).measureCheck},
	{"latency", (*bench).measureLatency},
	{"cli", (*bench).measureCLI},
	{"http", (*bench).measureHTTP},
	{"go", (*bench).measureGo},
	{"packages", (*bench).measurePackages},
}

// effort is how long the benchmark looks.
type effort struct {
	rounds          int
	round           time.Duration
	warmUpLimit     time.Duration
	memoryRequests  int
	goBenchmarkTime time.Duration
}

var (
	fullEffort  = effort{rounds: 5, round: 700 * time.Millisecond, warmUpLimit: 30 * time.Second, memoryRequests: 1_000_000, goBenchmarkTime: 200 * time.Millisecond}
	quickEffort = effort{rounds: 3, round: 300 * time.Millisecond, warmUpLimit: time.Second, memoryRequests: 100_000, goBenchmarkTime: 20 * time.Millisecond}
)

// bench is the state of one run.
type bench struct {
	effort
	results
	// ctx ends every process that the run starts.
	ctx context.Context
	// configs holds the peers' configurations, cache the peers themselves, and scratch what this run writes.
	configs, cache, scratch string
	running                 map[string]*server
}

func main() {
	log.SetFlags(log.Ltime)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	var names []string
	for _, row := range rows {
		names = append(names, row.name)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return err
	}
	b := &bench{effort: fullEffort, running: map[string]*server{}}
	flag.StringVar(&b.configs, "peers", "../shared/peers", "`folder` of the peers' configurations")
	flag.StringVar(&b.cache, "cache", filepath.Join(cache, "mcpconform", "peers"), "`folder` into which npm installs the peers")
	only := flag.String("rows", strings.Join(names, ","), "what to measure")
	quick := flag.Bool("quick", false, "make a short run, in which the peers are not warm")
	update := flag.String("update", "", "also replace the results in this Markdown `file`")
	flag.Parse()
	selected := strings.Split(*only, ",")
	for _, name := range selected {
		if !slices.Contains(names, name) {
			return fmt.Errorf("no row is named %q; choose from %s", name, strings.Join(names, ", "))
		}
	}
	if *quick {
		b.effort = quickEffort
	}

	var stop context.CancelFunc
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if b.scratch, err = os.MkdirTemp("", "mcpconform-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	defer b.stopServers()

	log.Print("building")
	build := b.command("go", "build", "-o", b.scratch, "./cmd/mcpconform", "./.ci/bench/bare")
	build.Env = append(build.Env, "CGO_ENABLED=0")
	if _, err := output(build); err != nil {
		return err
	}
	b.describeMachine()
	for _, row := range rows {
		if !slices.Contains(selected, row.name) {
			continue
		}
		log.Print("measuring ", row.name)
		if err := row.measure(b); err != nil {
			fmt.Print(b.markdown())
			return fmt.Errorf("%s: %w", row.name, err)
		}
	}
	fmt.Print(b.markdown())
	if *update == "" {
		return nil
	}
	return replaceResults(*update, b.markdown())
}

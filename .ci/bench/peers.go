package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const loopback = "127.0.0.1"

var peerPackages = []string{"wiremock@3.13.2", "@copilotkit/aimock@1.44.0", "@stoplight/prism-cli@5.16.0", "@redocly/cli@2.77.0"}

// A contender is a server under measurement.
type contender struct {
	name      string
	arguments func(b *bench, port string) []string
	fromNPM   bool
	// warmUp is set for a server that needs more requests than most before it runs at full speed.
	warmUp int
	// openAI is set for a server that has OpenAI's routes in place of the standard's.
	openAI bool
	// generates is set for a server whose answer depends on the request.
	generates bool
}

func (c contender) modelsPath() string {
	if c.openAI {
		return "/v1/models"
	}
	return "/models"
}

// mockWith is our mock, with flags beyond those of every measurement.
func mockWith(flags ...string) contender {
	return contender{name: "mcpconform", generates: true, arguments: func(b *bench, port string) []string {
		return append([]string{b.path("mcpconform"), "mock", "--instant", "--quiet", "--listen", loopback + ":" + port}, flags...)
	}}
}

var (
	ours = mockWith()
	bare = contender{name: "bare `net/http`", arguments: func(b *bench, port string) []string {
		return []string{b.path("bare"), loopback + ":" + port}
	}}
	wireMock = contender{name: "WireMock", fromNPM: true, warmUp: 200_000, arguments: func(b *bench, port string) []string {
		return []string{"java", "-jar", b.installed("wiremock/build/wiremock-standalone-3.13.2.jar"), "--bind-address", loopback, "--port", port,
			"--no-request-journal", "--disable-request-logging", "--root-dir", b.config("wiremock")}
	}}
	aimock = contender{name: "aimock", fromNPM: true, openAI: true, arguments: func(b *bench, port string) []string {
		return []string{b.installed(".bin/llmock"), "--host", loopback, "--port", port, "--log-level", "silent", "--chunk-size", "4", "--fixtures", b.config("aimock.json")}
	}}
	prism = contender{name: "Prism", fromNPM: true, arguments: func(b *bench, port string) []string {
		return []string{b.installed(".bin/prism"), "mock", "--host", loopback, "--port", port, "--multiprocess=false", "-v", "silent", b.config("openapi.json")}
	}}

	contenders = []contender{ours, bare, wireMock, aimock, prism}
)

func (b *bench) installed(name string) string { return filepath.Join(b.cache, "node_modules", name) }

func (b *bench) config(name string) string { return filepath.Join(b.scratch, "peers", name) }

// installPeers copies the configurations, since WireMock writes beside its own, and installs the peers once.
func (b *bench) installPeers() error {
	if _, err := os.Stat(b.config("")); err == nil {
		return nil
	}
	if err := os.CopyFS(b.config(""), os.DirFS(b.configs)); err != nil {
		return fmt.Errorf("reading the peers' configurations from %s (see -peers): %w", b.configs, err)
	}
	marker, want := filepath.Join(b.cache, "installed"), strings.Join(peerPackages, " ")
	if have, _ := os.ReadFile(marker); string(have) == want {
		return nil
	}
	log.Print("installing ", want)
	install := slices.Concat([]string{"install", "--prefix", b.cache, "--ignore-scripts", "--no-audit", "--no-fund"}, peerPackages)
	if _, err := output(b.command("npm", install...)); err != nil {
		return err
	}
	return os.WriteFile(marker, []byte(want), 0o644)
}

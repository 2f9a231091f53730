// Package conformance is the suite for the ginkgo command:
//
//	go tool ginkgo --label-filter=must ./suite/conformance -- -url URL -allow all
//
// With no target, it checks the built-in mock on both protocols.
package conformance

import (
	"flag"
	"net/http"
	"os"
	"testing"

	"github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/credentials"
	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

var (
	config     = suite.Config{Header: http.Header{}}
	configPath string
	// hasTarget is set even by an empty value, so that an unset variable in a script cannot get the mock's pass.
	hasTarget bool
)

func targetFlag(name, usage string, value *string) {
	flag.Func(name, usage, func(typed string) error {
		*value, hasTarget = typed, true
		return nil
	})
}

func TestMain(m *testing.M) {
	targetFlag("url", "check the server at this `URL`", &config.URL)
	targetFlag("stdio", "check the Model Context Protocol server that this shell `command` runs", &config.Stdio)
	targetFlag("config", "YAML or JSON `file` with any other setting", &configPath)
	flag.StringVar((*string)(&config.Protocol), "protocol", "", "control (REST) or context (JSON-RPC) (default: find out)")
	flag.Func("allow", "all, none, or a `list` of inference, state and tools", func(typed string) error {
		config.Allow = append(config.Allow, typed)
		return nil
	})
	flag.Parse()
	// Ginkgo runs once in a process, and exits on any other count.
	if err := flag.Set("test.count", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func TestConformance(t *testing.T) {
	NewWithT(t).Expect(flag.Args()).To(BeEmpty(), "give the target with -url or -stdio")
	if hasTarget {
		describeTarget(t)
	} else {
		describeMock(t)
	}
	filters, _ := ginkgo.GinkgoConfiguration()
	filters.FailOnEmpty = true
	ginkgo.RunSpecs(t, "mcpconform", filters)
}

func describeTarget(t *testing.T) {
	// A test starts in its package's directory, and paths are typed in the clone's root.
	t.Chdir("../..")
	config.Token = credentials.FromEnvironment(config.Header, "")
	if configPath != "" {
		if err := config.FillFrom(configPath); err != nil {
			t.Fatal(err)
		}
	}
	protocol, err := suite.Detect(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	suite.Describe(protocol, func() suite.Config { return config })
}

func describeMock(t *testing.T) {
	mock, err := mockserver.New(mockserver.Options{Instant: true})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(mock.Close)
	if config.Handler = mock; config.Allow == nil {
		config.Allow = []string{"all"}
	}
	if config.Protocol != reports.Context {
		suite.Describe(reports.Control, func() suite.Config { return config })
	}
	if config.Protocol != reports.Control {
		rpc := config
		rpc.URL, rpc.Tools = "/mcp", map[string]map[string]any{"calculator": {"expression": "2 + 2"}}
		suite.Describe(reports.Context, func() suite.Config { return rpc })
	}
}

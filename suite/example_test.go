package suite_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"slices"
	"testing"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// yourServer stands for the handler under test.
func yourServer() http.Handler { return orExit(mockserver.New(mockserver.Options{Instant: true})) }

func orExit[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleTest() {
	_ = func(t *testing.T) { // func TestConformance(t *testing.T)
		suite.Test(t, suite.Config{Handler: yourServer(), Allow: []string{"all"}})
	}
}

func ExampleDescribe() {
	// At the top level of a Ginkgo suite, or in one of its containers.
	_ = suite.Describe(reports.Control, func() suite.Config {
		return suite.Config{Handler: yourServer(), Allow: []string{"all"}}
	})
}

func ExampleRun() {
	report := orExit(suite.Run(context.Background(), suite.Config{Handler: yourServer(), Allow: []string{"none"}}))
	fmt.Println(report.Verdict, report.Summary.InferenceCalls)
	// Output: partial 0
}

func ExampleRunSpecs() {
	// In a program's main, once.
	report := orExit(suite.RunSpecs(context.Background(), suite.Config{URL: "http://localhost:3000"}))
	fmt.Println(report.Verdict)
}

func ExampleDetect() {
	fmt.Println(orExit(suite.Detect(context.Background(), suite.Config{Handler: yourServer()})))
	fmt.Println(orExit(suite.Detect(context.Background(), suite.Config{Handler: yourServer(), URL: "/mcp"})))
	// Output:
	// control
	// context
}

func ExampleDryRun() {
	_, planned, err := suite.DryRun(context.Background(), suite.Config{Handler: yourServer(), Allow: []string{"tools"}, Only: []string{"tools"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(planned[0].Request.Method)
	// Output: POST
}

func ExampleRejudge() {
	report := orExit(suite.Run(context.Background(), suite.Config{Handler: yourServer(), Only: []string{"health"}}))
	report.Verdict = reports.Pass
	fmt.Println("the evidence says:", orExit(suite.Rejudge(report)).Verdict)
	// Output: the evidence says: partial
}

func ExampleVersion() {
	report := orExit(suite.Run(context.Background(), suite.Config{Handler: yourServer(), Only: []string{"health"}}))
	fmt.Println("made by this build:", report.Suite.Version == suite.Version())
	// Output: made by this build: true
}

func ExampleDigest() {
	report := orExit(suite.Run(context.Background(), suite.Config{Handler: yourServer(), Only: []string{"health"}}))
	fmt.Println("made with these checks:", report.Suite.Digest == suite.Digest(report.Protocol))
	// Output: made with these checks: true
}

func ExampleChecks() {
	checks := suite.Checks(reports.Control)
	check := checks[slices.IndexFunc(checks, func(c suite.Check) bool { return c.Matches("*.stream.no-error") })]
	fmt.Println(check.ID, check.Level, check.Allow)
	// Output: inference.stream.no-error must inference
}

func ExampleCheck_Matches() {
	check := suite.Check{ID: "models.get.unknown-404"}
	fmt.Println(check.Matches("models"), check.Matches("*.unknown-404"), check.Matches("model"))
	// Output: true true false
}

func ExampleConfig() {
	// A field that is left out has the value shown here.
	_ = suite.Config{
		RetryBudget: suite.DefaultRetryBudget, Concurrency: suite.DefaultConcurrency, MaxItems: suite.DefaultMaxItems,
		MaxBodyMiB: suite.DefaultMaxBodyMiB, ModelsPerKind: suite.DefaultModelsPerKind, MaxTokens: suite.DefaultMaxTokens,
	}
	fmt.Println("Timeout:", suite.DefaultTimeout, "for a read, else", suite.DefaultSlowTimeout)
	fmt.Println("Wait, with Start:", suite.DefaultStartWait)
	// Output:
	// Timeout: 30s for a read, else 2m0s
	// Wait, with Start: 1m0s
}

func ExampleConfig_FillFrom() {
	// What is set already wins over the file.
	config := suite.Config{Allow: []string{"none"}}
	if err := config.FillFrom("mcpconform.yaml"); err != nil {
		log.Fatal(err)
	}
}

func ExampleConfigSchema() {
	fmt.Println(len(suite.ConfigSchema().Validate(map[string]any{"strict": "yes"}, reports.Must)), "mistake")
	// Output: 1 mistake
}

func ExampleSampleAudio() {
	fmt.Printf("%s\n", suite.SampleAudio()[8:12])
	// Output: WAVE
}

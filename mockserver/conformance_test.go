package mockserver

import (
	"net/http"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func TestTheSuitePassesStrictlyUnderEveryOption(t *testing.T) {
	for name, variant := range map[string]struct {
		options Options
		header  http.Header
		path    string
		// narrow leaves out what the configuration gives nothing to work on.
		narrow []string
	}{
		"starter":         {options: Options{ConfigFile: writeConfig(t, StarterConfig())}},
		"awkward ids":     {options: Options{ConfigFile: fixture}, narrow: []string{"tools.call"}},
		"nothing offered": {options: Options{ConfigFile: writeConfig(t, "builtins: false")}, narrow: []string{"tools.call"}},
		"none active":     {options: Options{ConfigFile: writeConfig(t, "activeModel: null")}},
		"paced":           {options: Options{Timing: Timing{LatencyMs: new(1.0), FirstTokenMs: new(5.0), TokensPerSecond: new(500.0), Jitter: new(0.5)}}},
		"rate limit":      {options: Options{RateLimit: "50/1s"}},
		"token":           {options: Options{Token: "open-sesame"}, header: http.Header{"Authorization": {"Bearer open-sesame"}}},
		"key in a session": {
			options: Options{APIKey: "open-sesame", BasePath: "/api/v1"}, header: http.Header{"X-Api-Key": {"open-sesame"}}, path: "/_mock/s/a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := start(t, variant.options)
			report, err := suite.Run(t.Context(), suite.Config{URL: c.base + variant.path, Header: variant.header, Allow: []string{"all"}, Skip: variant.narrow, Strict: true})
			c.Expect(err).NotTo(HaveOccurred())
			for _, check := range report.Checks {
				c.Expect(check.Status).To(BeElementOf(reports.Passed, reports.NotApplicable, reports.Excluded), "%s: %s", check.ID, check.Message)
			}
			c.Expect(report.Verdict).To(BeElementOf(reports.Pass, reports.Partial))
		})
	}
}

package checks

import (
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

func cachingChecks() []engine.Check {
	cacheable := ordinary(engine.Merge(discoveries,
		everyList.Select(func(_ *engine.Step, l *client.Listing) []*call { return l.Pages }),
		listedReads.Select(func(_ *engine.Step, made []*call) []*call { return made }),
	)).Where(func(c *call) bool { return hasResult(c) && !c.Interim() }, "")
	hints := cacheable.Must("context.caching.hints", "The stateless results of server/discover, the lists and resources/read have ttlMs and cacheScope.",
		"Servers MUST include both, and ttlMs MUST NOT be negative.",
		func(g *engine.G, c *call) { g.Expect(c).To(fit(c, "/result", c.Result(), "cacheHints")) })

	return engine.About{Page: "server/utilities/caching#cacheable-results", From: firstStateless}.Checks(
		hints,
		everyList.Must("context.caching.scope", "All pages of a stateless list have the same cacheScope.",
			"They MUST, or a shared cache would hand out part of a private list.",
			func(g *engine.G, l *client.Listing) {
				g.NotApplicable("no stateless list has a second page")
				for _, page := range keep(l.Pages[1:], hasResult) {
					first := engine.Text(l.Pages[0].Result(), "cacheScope")
					g.Expect(page).Regardless().To(HaveJSON("/result/cacheScope", Noting(Equal(first), "as on the first page")))
				}
			}).After(hints).With(page("server/utilities/caching#interaction-with-pagination")),
	)
}

package jsonrpc

import (
	"fmt"

	"github.com/onsi/gomega"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const stepInvalidCursor = "invalid cursor"

func anyList() []*engine.Probe {
	return probes(probeTools, probeResources, probeTemplates, probePrompts)
}

func (c *conversation) probeInvalidCursor(kind listKind) {
	if c.newest {
		c.send(ask{
			probe: probeCursors, step: stepInvalidCursor, subject: kind.member, method: kind.method,
			params: object{"cursor": "mcpconform: not a cursor"},
		})
	}
}

func paginationChecks() []engine.Check {
	return []engine.Check{{
		ID: "context.pagination.ends", Level: must,
		Requirement: "Following nextCursor leads through a list to its end.",
		Reason: "A cursor says that more results exist. One that is refused, or leads back to the same page, leaves a client with part of the list or in a loop. " +
			"A list is started again once. From 2026-07-28 the server MUST give the set that is available; before that, stable cursors are a SHOULD.",
		Source: cite(wire.V20260728, "server/utilities/pagination"), Probes: anyList(), Absent: "no list has a second page",
		Judge: mustSince(wire.V20260728, judgePagination),
	}, {
		ID: "context.pagination.invalid-cursor", Level: should,
		Requirement: "A cursor that the server never gave out gets the error -32602.",
		Reason:      "Invalid cursors SHOULD result in this error. A server that ignores one sends the client back to the first page.",
		Source:      cite(wire.V20260728, "server/utilities/pagination#error-handling"), Probes: append(anyList(), probeCursors),
		Absent: "the server declares no tools, resources or prompts",
		Judge:  onStep(stepInvalidCursor, expectInvalidParams),
	}}
}

func judgePagination(j *engine.Judge) {
	for _, l := range seen(j).listings {
		if l.refused() != nil && j.Corrected(2) && !seen(j).Sends(2) {
			j.Cannot("a cursor may lapse, and " + l.kind.method + " was not started again")
			continue
		}
		for _, page := range l.pages[1:] {
			if t := (trial{page, j}); j.Usable(page.Exchange) && !page.void {
				if t.judged(); page.response().failed() {
					t.fault("response", "the page for a cursor that the server gave out", page.outcome())
				}
			}
		}
		if l.looped != nil && j.Usable(l.looped.Exchange) {
			trial{l.looped, j}.fault("/result/nextCursor", "a new position, or none on the last page",
				engine.Show(l.looped.result()["nextCursor"])+" again, after the same items")
		}
		if l.cut {
			j.Cannot(fmt.Sprintf("%s had not ended after %d pages, where the suite stops", l.kind.method, len(l.pages)))
		}
	}
}

func cachingChecks() []engine.Check {
	return []engine.Check{{
		ID: "context.caching.hints", Level: must,
		Requirement: "The stateless results of server/discover, the lists and resources/read have ttlMs and cacheScope.",
		Reason:      "Servers MUST include both, and ttlMs MUST NOT be negative.",
		Source:      cite(wire.V20260728, "server/utilities/caching#cacheable-results"), Probes: append(anyList(), probeReads), Absent: notStateless,
		Judge: wherever(wire.V20260728, func(t trial) {
			if step := t.ask.step; (step == stepDiscover || step == stepList || step == stepRead) && t.result() != nil && !t.interim() {
				t.conforms("/result", t.result(), "cacheHints")
			}
		}),
	}, {
		ID: "context.caching.scope", Level: must, After: []string{"context.caching.hints"},
		Requirement: "All pages of a stateless list have the same cacheScope.",
		Reason:      "They MUST, or a shared cache would hand out part of a private list.",
		Source:      cite(wire.V20260728, "server/utilities/caching#interaction-with-pagination"), Probes: anyList(),
		Absent: "no stateless list has a second page",
		Judge: func(j *engine.Judge) {
			for _, l := range seen(j).listings {
				first := engine.Text(l.pages[0].result(), "cacheScope")
				for _, page := range l.pages[1:] {
					if result := page.result(); l.conv.stateless() && result != nil {
						trial{page, j}.expect("/result/cacheScope", result["cacheScope"]).To(gomega.Equal(first), engine.Show(first)+", as on the first page")
					}
				}
			}
		},
	}}
}

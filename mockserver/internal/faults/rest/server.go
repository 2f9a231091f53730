package rest

import (
	"encoding/json"
	"net/http"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func informationFaults() []Fault {
	info, status := on("server.info"), on("server.status")
	timestamp := func(value any) Action { return set("timestamp", value) }
	return []Fault{
		Must("info-missing", "server.info.answers", "GET / is 404.", info, missing),
		Must("info-web-page", "json.body", "GET / is a web page.", info, Reply(WithBody("text/html", "<!doctype html><title>Models</title>"))),
		Must("info-redirect-loop", "server.info.answers", "GET / redirects to itself.", info, Reply(WithStatus(http.StatusFound), WithHeader("Location", "?again"))),
		Must("info-no-name", "server.info.shape", "GET / has no `name`.", info, remove("name")),
		Must("info-no-version", "server.info.shape", "GET / has no `version`.", info, remove("version")),
		Must("info-no-status", "server.info.shape", "GET / has no `status`.", info, remove("status")),
		Must("info-numeric-version", "server.info.shape", "`version` is a number.", info, set("version", 1)),
		Must("info-null-name", "server.info.shape", "`name` is null.", info, set("name", nil)),
		Must("info-in-data", "server.info.shape", "GET / wraps its fields in `data`.", info, edit(wrap("data"))),
		Must("status-missing", "server.status.answers", "GET /status is 404.", status, missing),
		Must("status-no-status", "server.status.shape", "GET /status has no `status`.", status, remove("status")),
		Must("status-snake-case", "server.status.shape", "GET /status has `active_model` in place of `activeModel`.", status, edit(rename("activeModel", "active_model"))),
		Must("status-omits-null-model", "server.status.shape", "GET /status leaves `activeModel` out when none is active.", status, edit(At("activeModel", Swap(nil, Absent{})))),
		Must("status-false-model", "server.status.shape", "`activeModel` is false when none is active.", status, edit(At("activeModel", Swap(nil, false)))),
		Must("status-object-model", "server.status.shape", "`activeModel` is an object.", status, edit(At("activeModel", wrap("id")))),
		Must("status-no-uptime", "server.status.shape", "GET /status has no `uptime`.", status, remove("uptime")),
		Must("uptime-string", "server.status.shape", "`uptime` is a string.", status, set("uptime", "3600")),
		Must("uptime-negative", "server.status.shape", "`uptime` is negative.", status, set("uptime", -1)),
		Should("uptime-falls", "server.status.uptime-rises", "`uptime` falls with each request.",
			status, setFrom("uptime", func(c *Call) float64 { return 1e6 / float64(c.Counter("uptime").Add(1)) })),
		Must("status-no-timestamp", "server.status.shape", "GET /status has no `timestamp`.", status, remove("timestamp")),
		Must("timestamp-epoch", "server.status.shape", "`timestamp` is a number.", status, timestamp(1747060200)),
		Must("timestamp-http-date", "server.status.shape", "`timestamp` is an HTTP date.", status, timestamp("Mon, 12 May 2025 14:30:00 GMT")),
		Must("timestamp-date-only", "server.status.shape", "`timestamp` has no time.", status, timestamp("2025-05-12")),
		Must("timestamp-time-only", "server.status.shape", "`timestamp` has no date.", status, timestamp("14:30:00")),
		Must("timestamp-impossible", "server.status.shape", "`timestamp` is the 30th of February.", status, timestamp("2025-02-30T14:30:00Z")),
		Should("timestamp-no-offset", "server.status.fields", "`timestamp` has no offset.", status, timestamp("2025-05-12T14:30:00.123456")),
		Legal("timestamp-offset", "`timestamp` has nanoseconds and the offset +05:30.", status, timestamp("2025-05-12T20:00:00.123456789+05:30")),
		Legal("timestamp-compact-offset", "`timestamp` has the offset +0000.", status, timestamp("2025-05-12T14:30:00+0000")),
		Legal("timestamp-basic", "`timestamp` is in the basic format of ISO 8601.", status, timestamp("20250512T143000Z")),
		Legal("timestamp-minutes", "`timestamp` has no seconds.", status, timestamp("2025-05-12T14:30Z")),
		Legal("timestamp-leap-second", "`timestamp` is in a leap second, with a comma before its fraction.", status, timestamp("2016-12-31T23:59:60,5Z")),
		Legal("uptime-zero", "`uptime` stays at 0.", status, set("uptime", 0)),
		Legal("uptime-exponent", "`uptime` is written 3.6e3.", status, set("uptime", json.RawMessage("3.6e3"))),
		Legal("other-status-words", "The server's `status` is `UP`, and its version is not semantic.",
			on("server.", "health.check"), edit(Set("status", "UP"), At("version", Only(func(string) string { return "nightly" })))),
	}
}

func monitoringFaults() []Fault {
	health, metrics := on("health.check"), on("metrics.read")
	ill := Object{"status": "unhealthy", "checks": Object{"database": "disconnected"}}
	return []Fault{
		Must("health-missing", "health.check.answers", "GET /health is 404.", health, missing),
		Must("health-plain-ok", "json.body", "GET /health is the text OK.", health, Reply(WithBody("text/plain", "OK"))),
		Must("health-204", "json.body", "GET /health is 204.", health, onSuccess(noContent)),
		Must("health-no-status", "health.check.shape", "GET /health has no `status`.", health, remove("status")),
		Must("health-boolean-status", "health.check.shape", "The health `status` is a boolean.", health, set("status", true)),
		Must("health-checks-list", "health.check.shape", "`checks` is an array.", health, set("checks", []any{"database"})),
		Must("health-503-no-status", "health.check.shape", "GET /health is 503 with no `status`.", health, Reply(WithJSON(http.StatusServiceUnavailable, Object{"checks": Object{}}))),
		Must("health-500", "health.check.answers", "GET /health gets 500 and an envelope.", health, crash),
		Should("health-no-checks", "health.check.fields", "GET /health has no `checks`.", health, remove("checks")),
		Legal("health-503", "GET /health is 503, in its own shape.", health, Reply(WithJSON(http.StatusServiceUnavailable, ill))),
		Legal("health-unhealthy-200", "GET /health is 200 and says `unhealthy`.", health, Reply(WithJSON(http.StatusOK, ill))),
		Legal("health-empty-checks", "`checks` is empty.", health, set("checks", Object{})),
		Legal("health-detailed-checks", "Each of `checks` is an object.", health, set("checks", Object{"database": Object{"ok": true, "latencyMs": 3}})),
		Must("metrics-prometheus", "json.body", "GET /metrics is Prometheus text.", metrics, Reply(WithBody("text/plain; version=0.0.4", "requests_total 12\n"))),
		Must("metrics-list", "metrics.read.shape", "GET /metrics is an array.", metrics, edit(func(value any) any { return []any{value} })),
		Must("metrics-nan-when-fresh", "json.body", "`averageResponseTime` is NaN until the server has answered a POST or five requests.",
			Always, func(w http.ResponseWriter, c *Call) {
				if c.Request.Method == http.MethodPost {
					c.Counter("work").Add(5)
				}
				work := c.Counter("work").Add(1)
				OnlyIf(func(c *Call) bool { return work <= 5 && metrics(c) }, Reply(WithBody("application/json", `{"requests":0,"averageResponseTime":NaN,"errorRate":0}`)))(w, c)
			}),
		Should("metrics-null-average", "metrics.read.fields", "`averageResponseTime` is null.", metrics, set("averageResponseTime", nil)),
		Must("metrics-negative", "metrics.read.shape", "`averageResponseTime` is negative.", metrics, set("averageResponseTime", -1)),
		Must("metrics-string-count", "metrics.read.shape", "`requests` is a string.", metrics, set("requests", "1000")),
		Should("metrics-other-fields", "metrics.read.fields", "GET /metrics has none of the example's fields.", metrics, edit(To(Object{"memory": 1}))),
		Should("metrics-no-error-rate", "metrics.read.fields", "GET /metrics has no `errorRate`.", metrics, remove("errorRate")),
		Should("metrics-percent", "metrics.read.fields", "`errorRate` is a percentage.", metrics, set("errorRate", 12.5)),
		Should("metrics-frozen", "metrics.read.requests-grow", "`requests` never grows.", metrics, set("requests", 1000)),
		Legal("metrics-skip-monitoring", "`requests` leaves out calls to /metrics and /health.",
			Always, Either(metrics, setFrom("requests", func(c *Call) int64 { return c.Counter("served").Load() }),
				OnlyIf(Not(health), First(func(c *Call) { c.Counter("served").Add(1) })))),
		Legal("metrics-other-negative", "A figure that the standard does not name is negative.", metrics, set("clockSkew", -3)),
	}
}

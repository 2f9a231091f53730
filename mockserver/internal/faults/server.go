package faults

import (
	"encoding/json"
	"net/http"
	"slices"
)

func serverFaults() []Fault { return slices.Concat(informationFaults(), monitoringFaults()) }

func informationFaults() []Fault {
	info, status := on("server.info"), on("server.status")
	timestamp := func(value any) action { return set("timestamp", value) }
	return []Fault{
		must("info-missing", "server.info.answers", "GET / is 404.", info, reply(noSuchRoute)),
		must("info-web-page", "json.body", "GET / is a web page.", info, reply(withBody("text/html", "<!doctype html><title>Models</title>"))),
		must("info-redirect-loop", "server.info.answers", "GET / redirects to itself.", info, reply(withStatus(http.StatusFound), withHeader("Location", "?again"))),
		must("info-no-name", "server.info.shape", "GET / has no `name`.", info, remove("name")),
		must("info-no-version", "server.info.shape", "GET / has no `version`.", info, remove("version")),
		must("info-no-status", "server.info.shape", "GET / has no `status`.", info, remove("status")),
		must("info-numeric-version", "server.info.shape", "`version` is a number.", info, set("version", 1)),
		must("info-null-name", "server.info.shape", "`name` is null.", info, set("name", nil)),
		must("info-in-data", "server.info.shape", "GET / wraps its fields in `data`.", info, edit(func(value any) any { return object{"data": value} })),
		must("status-missing", "server.status.answers", "GET /status is 404.", status, reply(noSuchRoute)),
		must("status-no-status", "server.status.shape", "GET /status has no `status`.", status, remove("status")),
		must("status-snake-case", "server.status.shape", "GET /status has `active_model` in place of `activeModel`.", status, edit(renameMember("activeModel", "active_model"))),
		must("status-omits-null-model", "server.status.shape", "GET /status leaves `activeModel` out when none is active.", status, edit(at("activeModel", nullTo(absent{})))),
		must("status-false-model", "server.status.shape", "`activeModel` is false when none is active.", status, edit(at("activeModel", nullTo(false)))),
		must("status-object-model", "server.status.shape", "`activeModel` is an object.", status, edit(at("activeModel", func(id any) any { return object{"id": id} }))),
		must("status-no-uptime", "server.status.shape", "GET /status has no `uptime`.", status, remove("uptime")),
		must("uptime-string", "server.status.shape", "`uptime` is a string.", status, set("uptime", "3600")),
		must("uptime-negative", "server.status.shape", "`uptime` is negative.", status, set("uptime", -1)),
		should("uptime-falls", "server.status.uptime-rises", "`uptime` falls with each request.",
			status, onSuccess(func(a *Answer, c *Call) { a.apply(at("uptime", to(1e6/float64(c.Memory.Count("uptime"))))) })),
		must("status-no-timestamp", "server.status.shape", "GET /status has no `timestamp`.", status, remove("timestamp")),
		must("timestamp-epoch", "server.status.shape", "`timestamp` is a number.", status, timestamp(1747060200)),
		must("timestamp-http-date", "server.status.shape", "`timestamp` is an HTTP date.", status, timestamp("Mon, 12 May 2025 14:30:00 GMT")),
		must("timestamp-date-only", "server.status.shape", "`timestamp` has no time.", status, timestamp("2025-05-12")),
		must("timestamp-time-only", "server.status.shape", "`timestamp` has no date.", status, timestamp("14:30:00")),
		must("timestamp-impossible", "server.status.shape", "`timestamp` is the 30th of February.", status, timestamp("2025-02-30T14:30:00Z")),
		should("timestamp-no-offset", "server.status.fields", "`timestamp` has no offset.", status, timestamp("2025-05-12T14:30:00.123456")),
		legal("timestamp-offset", "`timestamp` has nanoseconds and the offset +05:30.", status, timestamp("2025-05-12T20:00:00.123456789+05:30")),
		legal("timestamp-compact-offset", "`timestamp` has the offset +0000.", status, timestamp("2025-05-12T14:30:00+0000")),
		legal("timestamp-basic", "`timestamp` is in the basic format of ISO 8601.", status, timestamp("20250512T143000Z")),
		legal("timestamp-minutes", "`timestamp` has no seconds.", status, timestamp("2025-05-12T14:30Z")),
		legal("timestamp-leap-second", "`timestamp` is in a leap second, with a comma before its fraction.", status, timestamp("2016-12-31T23:59:60,5Z")),
		legal("uptime-zero", "`uptime` stays at 0.", status, set("uptime", 0)),
		legal("uptime-exponent", "`uptime` is written 3.6e3.", status, set("uptime", json.RawMessage("3.6e3"))),
		legal("other-status-words", "The server's `status` is `UP`, and its version is not semantic.",
			on("server.", "health.check"), edit(at("status", to("UP")), at("version", retext(func(string) string { return "nightly" })))),
	}
}

func monitoringFaults() []Fault {
	health, metrics := on("health.check"), on("metrics.read")
	ill := object{"status": "unhealthy", "checks": object{"database": "disconnected"}}
	return []Fault{
		must("health-missing", "health.check.answers", "GET /health is 404.", health, reply(noSuchRoute)),
		must("health-plain-ok", "json.body", "GET /health is the text OK.", health, reply(withBody("text/plain", "OK"))),
		must("health-204", "json.body", "GET /health is 204.", health, onSuccess(withNoContent)),
		must("health-no-status", "health.check.shape", "GET /health has no `status`.", health, remove("status")),
		must("health-boolean-status", "health.check.shape", "The health `status` is a boolean.", health, set("status", true)),
		must("health-checks-list", "health.check.shape", "`checks` is an array.", health, set("checks", []any{"database"})),
		must("health-503-no-status", "health.check.shape", "GET /health is 503 with no `status`.", health, reply(withJSON(http.StatusServiceUnavailable, object{"checks": object{}}))),
		must("health-500", "health.check.answers", "GET /health gets 500 and an envelope.", health, crash),
		should("health-no-checks", "health.check.fields", "GET /health has no `checks`.", health, remove("checks")),
		legal("health-503", "GET /health is 503, in its own shape.", health, reply(withJSON(http.StatusServiceUnavailable, ill))),
		legal("health-unhealthy-200", "GET /health is 200 and says `unhealthy`.", health, reply(withJSON(http.StatusOK, ill))),
		legal("health-empty-checks", "`checks` is empty.", health, set("checks", object{})),
		legal("health-detailed-checks", "Each of `checks` is an object.", health, set("checks", object{"database": object{"ok": true, "latencyMs": 3}})),
		must("metrics-prometheus", "json.body", "GET /metrics is Prometheus text.", metrics, reply(withBody("text/plain; version=0.0.4", "requests_total 12\n"))),
		must("metrics-list", "metrics.read.shape", "GET /metrics is an array.", metrics, edit(func(value any) any { return []any{value} })),
		must("metrics-nan-when-fresh", "json.body", "`averageResponseTime` is NaN until the server has answered a POST or five requests.",
			always, either(allOf(fresh, metrics), reply(withBody("application/json", `{"requests":0,"averageResponseTime":NaN,"errorRate":0}`)), forward)),
		should("metrics-null-average", "metrics.read.fields", "`averageResponseTime` is null.", metrics, set("averageResponseTime", nil)),
		must("metrics-negative", "metrics.read.shape", "`averageResponseTime` is negative.", metrics, set("averageResponseTime", -1)),
		must("metrics-string-count", "metrics.read.shape", "`requests` is a string.", metrics, set("requests", "1000")),
		should("metrics-other-fields", "metrics.read.fields", "GET /metrics has none of the example's fields.", metrics, edit(to(object{"memory": 1}))),
		should("metrics-no-error-rate", "metrics.read.fields", "GET /metrics has no `errorRate`.", metrics, remove("errorRate")),
		should("metrics-percent", "metrics.read.fields", "`errorRate` is a percentage.", metrics, set("errorRate", 12.5)),
		should("metrics-frozen", "metrics.read.requests-grow", "`requests` never grows.", metrics, set("requests", 1000)),
		legal("metrics-skip-monitoring", "`requests` leaves out calls to /metrics and /health.",
			always, func(w http.ResponseWriter, c *Call) {
				if !metrics(c) && !health(c) {
					c.Memory.Count("served")
				}
				served, _ := c.Memory.Load("served").(int)
				onlyIf(metrics, set("requests", served))(w, c)
			}),
		legal("metrics-other-negative", "A figure that the standard does not name is negative.", metrics, set("clockSkew", -3)),
	}
}

func nullTo(substitute any) change {
	return func(value any) any {
		if value == nil {
			return substitute
		}
		return value
	}
}

// fresh counts each request, and holds until the server has done some work.
func fresh(c *Call) bool {
	if c.Request.Method == http.MethodPost {
		c.Memory.Swap("worked", true)
	}
	return c.Memory.Count("requests") <= 5 && c.Memory.Load("worked") == nil
}

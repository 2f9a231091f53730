package faults

import (
	"net/http"
	"time"
)

const proxyPage = "<html>\r\n<head><title>502 Bad Gateway</title></head>\r\n<body><h1>502 Bad Gateway</h1></body>\r\n</html>\r\n"

func outageFaults() []Fault {
	proxy := reply(withStatus(http.StatusBadGateway), withBody("text/html", proxyPage))
	return []Fault{
		legal("error-401", "Every request gets 401, as when a token has expired.",
			always, reply(unauthorized)),
		legal("error-429", "Every request gets 429, with Retry-After: 1.",
			always, reply(tooManyRequests, withHeader("Retry-After", "1"))),
		must("error-500", "health.check.answers inference.named.unknown-404 metrics.read.answers models.active.answers models.get.unknown-404 models.list.answers modules.disable.unknown-404 modules.enable.unknown-404 modules.get.unknown-404 modules.list.answers resources.list.answers resources.read.unknown-404 routes.unknown-404 routes.wrong-method server.info.answers server.status.answers tools.call.unknown-404 tools.list.answers", "Every request gets 500.",
			always, refuse(http.StatusInternalServerError, "Something went wrong.")),
		must("error-503", "", "Every request gets 503.",
			always, refuse(http.StatusServiceUnavailable, "The server is down for maintenance.")),
		must("proxy-html-502", "", "Every request gets a proxy's HTML error page.",
			always, proxy),
		must("stall", "", "No request is answered, and the connection stays open.",
			always, stall),
		must("drop-connection", "", "Every connection is dropped with no answer.",
			always, drop),

		must("inference-500", "inference.image.answers inference.speech.answers inference.text.answers", "Valid inference gets 500; the rest of the server works.",
			inference, crash),
		legal("inference-429", "All inference gets 429, as when a quota is used up.",
			inference, reply(tooManyRequests, withHeader("Retry-After", "3600"))),
		must("inference-proxy-html", "errors.envelope inference.image.answers inference.speech.answers inference.text.answers", "Inference gets a proxy's HTML error page.",
			inference, proxy),
		must("inference-stall", "inference.text.answers inference.image.answers inference.speech.answers", "Inference is never answered.",
			inference, stall),
		must("inference-drop", "inference.text.answers inference.image.answers inference.speech.answers", "The connection is dropped on inference.",
			inference, drop),
		legal("inference-slow", "Inference starts after 5 seconds.",
			inference, first(func(c *Call) { c.wait(5 * time.Second) })),
		must("tools-stall", "tools.list.answers", "GET /tools is never answered.",
			on("tools.list"), stall),
		must("status-stall", "server.status.answers", "GET /status is never answered.",
			on("server.status"), stall),
		must("metrics-drop", "metrics.read.answers", "The connection is dropped on GET /metrics.",
			on("metrics.read"), drop),
		must("body-cut-short", "modules.list.answers", "GET /modules ends before its Content-Length is reached.",
			on("modules.list"), halfOfBody(drop)),
		must("body-stall", "resources.list.answers", "GET /resources stops halfway through its body.",
			on("resources.list"), halfOfBody(stall)),
	}
}

func halfOfBody(then action) action {
	return func(w http.ResponseWriter, c *Call) {
		answer := c.Record()
		answer.declareLength()
		begin(w, answer.Status, answer.Header)(answer.Body[:len(answer.Body)/2])
		then(w, c)
	}
}

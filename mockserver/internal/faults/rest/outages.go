package rest

import (
	"net/http"
	"strconv"
	"time"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

const proxyPage = "<html>\r\n<head><title>502 Bad Gateway</title></head>\r\n<body><h1>502 Bad Gateway</h1></body>\r\n</html>\r\n"

func outageFaults() []Fault {
	proxy := Reply(WithStatus(http.StatusBadGateway), WithBody("text/html", proxyPage))
	return []Fault{
		Legal("error-401", "Every request gets 401, as when a token has expired.",
			Always, Reply(unauthorized)),
		Legal("error-429", "Every request gets 429, with Retry-After: 1.",
			Always, Reply(tooManyRequests, WithHeader("Retry-After", "1"))),
		Must("error-500", "health.check.answers inference.named.unknown-404 metrics.read.answers models.active.answers models.get.unknown-404 models.list.answers modules.disable.unknown-404 modules.enable.unknown-404 modules.get.unknown-404 modules.list.answers resources.list.answers resources.read.unknown-404 routes.unknown-404 routes.wrong-method server.info.answers server.status.answers tools.call.unknown-404 tools.list.answers", "Every request gets 500.",
			Always, serverError),
		Must("error-503", "", "Every request gets 503.",
			Always, refuse(http.StatusServiceUnavailable, "The server is down for maintenance.")),
		Must("proxy-html-502", "", "Every request gets a proxy's HTML error page.",
			Always, proxy),
		Must("stall", "", "No request is answered, and the connection stays open.",
			Always, stall),
		Must("drop-connection", "", "Every connection is dropped with no answer.",
			Always, drop),

		Must("inference-500", "inference.image.answers inference.speech.answers inference.text.answers", "Valid inference gets 500; the rest of the server works.",
			inference, crash),
		Legal("inference-429", "All inference gets 429, as when a quota is used up.",
			inference, Reply(tooManyRequests, WithHeader("Retry-After", "3600"))),
		Must("inference-proxy-html", "errors.envelope inference.image.answers inference.speech.answers inference.text.answers", "Inference gets a proxy's HTML error page.",
			inference, proxy),
		Must("inference-stall", "inference.text.answers inference.image.answers inference.speech.answers", "Inference is never answered.",
			inference, stall),
		Must("inference-drop", "inference.text.answers inference.image.answers inference.speech.answers", "The connection is dropped on inference.",
			inference, drop),
		Legal("inference-slow", "Inference starts after 5 seconds.",
			inference, First(func(c *Call) { c.Wait(5 * time.Second) })),
		Must("tools-stall", "tools.list.answers", "GET /tools is never answered.",
			on("tools.list"), stall),
		Must("status-stall", "server.status.answers", "GET /status is never answered.",
			on("server.status"), stall),
		Must("metrics-drop", "metrics.read.answers", "The connection is dropped on GET /metrics.",
			on("metrics.read"), drop),
		Must("body-cut-short", "modules.list.answers", "GET /modules ends before its Content-Length is reached.",
			on("modules.list"), halfOfBody(drop)),
		Must("body-stall", "resources.list.answers", "GET /resources stops halfway through its body.",
			on("resources.list"), halfOfBody(stall)),
	}
}

func halfOfBody(then Action) Action {
	return func(w http.ResponseWriter, c *Call) {
		answer := c.Record()
		answer.Header.Set("Content-Length", strconv.Itoa(len(answer.Body)))
		answer.Begin(w)(answer.Body[:len(answer.Body)/2])
		then(w, c)
	}
}

package faults

import (
	"net/http"
	"slices"
)

const (
	nodeTrace   = "TypeError: Cannot read properties of undefined\n    at handle (/srv/app/routes.js:41:17)\n    at next (/srv/app/router.js:149:13)"
	pythonTrace = "Traceback (most recent call last):\n  File \"/srv/app/main.py\", line 41, in handle\n    return table[key]\nKeyError: 'x'"
	goTrace     = "goroutine 17 [running]:\nmain.handle(0xc000112000)\n\t/srv/app/main.go:41 +0x1d"
	javaTrace   = "java.lang.NullPointerException\n\tat com.example.Routes.handle(Routes.java:41)\n\tat com.example.Server.run(Server.java:90)"
)

func errorFaults() []Fault {
	return slices.Concat(envelopeFaults(), unknownThingFaults(), mistakeFaults())
}

func envelopeFaults() []Fault {
	message := func(value any) any { return asObject(asObject(value)["error"])["message"] }
	flatten := editError(func(value any) any { return object{"error": message(value)} })
	setInError := func(path string, value any) action { return editError(at("error/"+path, to(value))) }
	return []Fault{
		must("error-as-string", "errors.envelope", "Every error is `{\"error\": \"text\"}`.", always, flatten),
		must("error-as-string-for-modules", "errors.envelope", "Errors about modules are `{\"error\": \"text\"}`.", on("modules."), flatten),
		must("error-as-string-for-inference", "errors.envelope", "Errors of inference are `{\"error\": \"text\"}`.", inference, flatten),
		must("error-as-string-for-tools", "errors.envelope", "Errors of tools are `{\"error\": \"text\"}`.", on("tools.call"), flatten),
		must("error-as-detail", "errors.envelope", "Every error is `{\"detail\": \"text\"}`.",
			always, editError(func(value any) any { return object{"detail": message(value)} })),
		must("error-unwrapped", "errors.envelope", "`code` and `message` stand at the top of an error.",
			always, editError(func(value any) any { return asObject(value)["error"] })),
		must("error-numeric-code", "errors.envelope", "An error's `code` is a number.", always, setInError("code", 400)),
		must("error-no-code", "errors.envelope", "An error has no `code`.", always, setInError("code", absent{})),
		must("error-no-message", "errors.envelope", "An error has no `message`.", always, setInError("message", absent{})),
		must("error-message-list", "errors.envelope", "An error's `message` is an array.", always, setInError("message", []any{"is required"})),
		must("error-no-body", "errors.envelope", "An error has no body.", always, onError(withBody("application/json", ""))),
		must("error-typed-as-text", "json.content-type", "An error's envelope is sent as text/plain.", always, onError(withHeader("Content-Type", "text/plain"))),
		must("unknown-route-html", "errors.envelope", "An unknown route gets a framework's HTML page.",
			on(""), onNotFound(withBody("text/html", "<!DOCTYPE html><pre>Cannot GET</pre>"))),
		must("wrong-method-text", "errors.envelope", "A wrong method gets 405 in plain text.", always, onWrongMethod(withBody("text/plain", "Method Not Allowed\n"))),
		must("malformed-json-html", "errors.envelope", "Malformed JSON gets a framework's HTML page.",
			malformedJSON, onMistake(withBody("text/html", "<!DOCTYPE html><pre>Bad Request</pre>"))),
		must("error-under-200", "errors.not-under-2xx", "Every error is sent with status 200.", always, onError(withStatus(http.StatusOK))),
		must("invalid-parameter-under-200", "errors.not-under-2xx", "An invalid inference parameter gets 200 and an error body.",
			allOf(unstreamed, outOfRange), onMistake(withStatus(http.StatusOK))),
		must("resource-error-under-200", "errors.not-under-2xx", "A listed resource is 200 and an error envelope.",
			on("resources.read"), onSuccess(withJSON(http.StatusOK, envelope(http.StatusBadGateway, "The source is down.")))),
		should("error-empty-code", "errors.not-empty", "An error's `code` is empty.", always, setInError("code", "")),
		should("error-empty-message", "errors.not-empty", "An error's `message` is empty.", always, setInError("message", "")),
		should("error-node-trace", "errors.no-stack-trace", "An error has a Node.js stack trace in `stack`.", always, setInError("stack", nodeTrace)),
		should("error-python-trace", "errors.no-stack-trace", "An error's `message` is a Python traceback.", always, setInError("message", pythonTrace)),
		should("error-go-trace", "errors.no-stack-trace", "An error has a Go stack trace beside the envelope.", always, editError(at("debug", to(goTrace)))),
		should("error-java-trace", "errors.no-stack-trace", "An error has a Java stack trace deep in `details`.", always, setInError("details", object{"causes": []any{javaTrace}})),
		legal("error-extra-fields", "An error has more fields, inside the envelope and beside it.",
			always, editError(at("error/details", to([]any{object{"field": "x"}})), at("requestId", to("r-1")))),
		legal("error-names-a-place", "An error's message gives a line, a file and a time, but is no stack trace.",
			always, setInError("message", "Refused at 14:30:05 (see errors.md): problem at line 1, column 12\nat position 11")),
		legal("error-as-problem-type", "An error's envelope is sent as application/problem+json.",
			always, onError(withHeader("Content-Type", "application/problem+json"))),
	}
}

func unknownThingFaults() []Fault {
	crashed, refused := onNotFound(withStatus(http.StatusInternalServerError)), onNotFound(withStatus(http.StatusBadRequest))
	invent := func(subjectField string, others object) action {
		return onNotFound(func(a *Answer, c *Call) {
			withJSON(http.StatusOK, others)(a, c)
			a.apply(at(subjectField, to(c.subject())))
		})
	}
	return []Fault{
		must("unknown-route-succeeds", "routes.unknown", "An unknown route gets 200.", on(""), onNotFound(withJSON(http.StatusOK, object{"status": "running"}))),
		must("unknown-model-found", "models.get.unknown", "An unknown model is described.",
			on("models.get"), invent("id", object{"name": "Model", "version": "1", "capabilities": []any{}})),
		must("unknown-model-null", "models.get.unknown", "An unknown model is 200 and null.", on("models.get"), onNotFound(withJSON(http.StatusOK, nil))),
		must("unknown-model-activates", "models.activate.unknown", "Activating an unknown model succeeds.", on("models.activate"), invent("activeModel", object{"status": "activated"})),
		must("unknown-model-infers", "inference.named.unknown", "Inference on an unknown model succeeds.", on("inference.named"), invent("modelId", object{"response": "Hello."})),
		must("unknown-tool-runs", "tools.call.unknown", "Calling an unknown tool succeeds.", on("tools.call"), invent("tool", object{"result": nil})),
		must("unknown-resource-found", "resources.read.unknown", "An unknown resource is found.", on("resources.read"), invent("uri", object{})),
		must("unknown-module-found", "modules.get.unknown", "An unknown module is described.",
			on("modules.get"), invent("name", object{"version": "1", "description": "A module", "endpoints": []any{}})),
		must("unknown-module-enables", "modules.enable.unknown", "Enabling an unknown module succeeds.", on("modules.enable"), invent("name", object{"status": "enabled"})),
		must("unknown-module-disables", "modules.disable.unknown", "Disabling an unknown module succeeds.", on("modules.disable"), invent("name", object{"status": "disabled"})),
		should("unknown-route-400", "routes.unknown-404", "An unknown route gets 400.", on(""), refused),
		should("unknown-model-400", "models.get.unknown-404", "Reading an unknown model gets 400.", on("models.get"), refused),
		should("unknown-model-activate-500", "models.activate.unknown-404", "Activating an unknown model gets 500.", on("models.activate"), crashed),
		should("unknown-model-infer-500", "inference.named.unknown-404", "Inference on an unknown model gets 500.", on("inference.named"), crashed),
		should("unknown-tool-500", "tools.call.unknown-404", "An unknown tool gets 500.", on("tools.call"), crashed),
		should("unknown-resource-500", "resources.read.unknown-404", "An unknown resource gets 500.", on("resources.read"), crashed),
		should("unknown-module-400", "modules.get.unknown-404", "Reading an unknown module gets 400.", on("modules.get"), refused),
		should("unknown-module-enable-500", "modules.enable.unknown-404", "Enabling an unknown module gets 500.", on("modules.enable"), crashed),
		should("unknown-module-disable-500", "modules.disable.unknown-404", "Disabling an unknown module gets 500.", on("modules.disable"), crashed),
	}
}

func mistakeFaults() []Fault {
	crashed := onMistake(withStatus(http.StatusInternalServerError))
	noPrompt := allOf(unstreamed, not(malformedJSON), not(sends("prompt")))
	mistypedPrompt := allOf(unstreamed, sends("prompt"), func(c *Call) bool { return asText(c.fields()["prompt"]) != c.fields()["prompt"] })
	accepts := func(name string, test func(float64) bool) condition {
		return allOf(unstreamed, sendsNumber(name, test))
	}
	return []Fault{
		should("malformed-json-500", "inference.text.malformed-json", "Inference with malformed JSON gets 500.", allOf(inference, malformedJSON), crashed),
		should("malformed-json-500-when-named", "inference.text.malformed-json", "Malformed JSON gets 500, on the named inference route only.", allOf(on("inference.named"), malformedJSON), crashed),
		should("malformed-json-500-when-active", "inference.text.malformed-json", "Malformed JSON gets 500, on the active inference route only.", allOf(on("inference.active"), malformedJSON), crashed),
		should("malformed-json-500-for-tools", "tools.call.bad-input", "A tool call with malformed JSON gets 500.", allOf(on("tools.call"), malformedJSON), crashed),
		should("malformed-json-500-for-activation", "models.activate.malformed-json", "An activation with malformed JSON gets 500.", allOf(on("models.activate"), malformedJSON), crashed),
		must("malformed-json-drop", "errors.answered", "The connection is dropped on malformed JSON.", malformedJSON, drop),
		must("missing-prompt-stall", "errors.answered", "A request with no prompt is never answered.", noPrompt, stall),
		should("missing-prompt-500", "inference.image.missing-prompt inference.text.malformed-json inference.text.missing-prompt",
			"A missing prompt, or a missing body, gets 500.", noPrompt, crashed),
		should("missing-prompt-accepted", "inference.image.missing-prompt inference.text.missing-prompt", "A missing prompt is accepted.", noPrompt, sendInstead("prompt", "undefined")),
		should("mistyped-prompt-accepted", "inference.text.mistyped-prompt", "A prompt that is not a string is accepted.", mistypedPrompt, sendInstead("prompt", "42")),
		should("out-of-range-500", "inference.text.out-of-range", "A parameter out of range gets 500.", allOf(unstreamed, outOfRange), crashed),
		should("temperature-up-to-2", "inference.text.out-of-range", "A temperature above 1 is accepted, up to 2.",
			accepts("temperature", func(t float64) bool { return 1 < t && t <= 2 }), sendInstead("temperature", 1)),
		should("negative-max-tokens-accepted", "inference.text.out-of-range", "A negative `max_tokens` is accepted.",
			accepts("max_tokens", func(n float64) bool { return n <= 0 }), sendInstead("max_tokens", 1)),
		should("top-p-above-1-accepted", "inference.text.out-of-range", "A `top_p` above 1 is accepted.", accepts("top_p", func(p float64) bool { return p > 1 }), sendInstead("top_p", 1)),
		should("negative-width-accepted", "inference.image.out-of-range", "A negative image width is accepted.", accepts("width", func(n float64) bool { return n <= 0 }), onMistake(emptyAnswer)),
		should("image-500-without-prompt", "inference.image.missing-prompt", "An image request with no `prompt` gets 500.",
			allOf(sends("width"), not(sends("prompt"))), onMistake(withStatus(http.StatusInternalServerError))),
		should("wrong-method-500", "routes.wrong-method", "A wrong method gets 500.", always, onWrongMethod(withStatus(http.StatusInternalServerError))),
		should("wrong-method-succeeds", "routes.wrong-method", "A wrong method gets 200.", always, onWrongMethod(withJSON(http.StatusOK, object{"status": "running"}))),
		legal("wrong-method-404", "A wrong method gets 404.", always, onWrongMethod(together(noSuchRoute, withHeader("Allow", "")))),
		legal("mistakes-422", "A client's mistake gets 422.", always, onMistake(withStatus(http.StatusUnprocessableEntity))),
	}
}

func noSuchRoute(a *Answer, c *Call) { withError(http.StatusNotFound, "There is no such route.")(a, c) }

func emptyAnswer(a *Answer, c *Call) {
	withJSON(http.StatusOK, object{"modelId": c.servingModel(), "response": ""})(a, c)
}

func onWrongMethod(apply rewriting) action {
	return onStatus(http.StatusMethodNotAllowed, http.StatusMethodNotAllowed, apply)
}

func outOfRange(c *Call) bool {
	noFraction := func(n float64) bool { return n < 0 || n > 1 }
	return sendsNumber("temperature", noFraction)(c) || sendsNumber("top_p", noFraction)(c) ||
		sendsNumber("max_tokens", func(n float64) bool { return n < 1 })(c)
}

package rest

import (
	"net/http"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

const (
	nodeTrace   = "TypeError: Cannot read properties of undefined\n    at handle (/srv/app/routes.js:41:17)\n    at next (/srv/app/router.js:149:13)"
	pythonTrace = "Traceback (most recent call last):\n  File \"/srv/app/main.py\", line 41, in handle\n    return table[key]\nKeyError: 'x'"
	goTrace     = "goroutine 17 [running]:\nmain.handle(0xc000112000)\n\t/srv/app/main.go:41 +0x1d"
	javaTrace   = "java.lang.NullPointerException\n\tat com.example.Routes.handle(Routes.java:41)\n\tat com.example.Server.run(Server.java:90)"
)

func envelopeFaults() []Fault {
	flatten := editError(member("error", "message"), wrap("error"))
	setInError := func(path string, value any) Action { return editError(Set("error/"+path, value)) }
	return []Fault{
		Must("error-as-string", "errors.envelope", "Every error is `{\"error\": \"text\"}`.", Always, flatten),
		Must("error-as-string-for-modules", "errors.envelope", "Errors about modules are `{\"error\": \"text\"}`.", on("modules."), flatten),
		Must("error-as-string-for-inference", "errors.envelope", "Errors of inference are `{\"error\": \"text\"}`.", inference, flatten),
		Must("error-as-string-for-tools", "errors.envelope", "Errors of tools are `{\"error\": \"text\"}`.", on("tools.call"), flatten),
		Must("error-as-detail", "errors.envelope", "Every error is `{\"detail\": \"text\"}`.", Always, editError(member("error", "message"), wrap("detail"))),
		Must("error-unwrapped", "errors.envelope", "`code` and `message` stand at the top of an error.", Always, editError(member("error"))),
		Must("error-numeric-code", "errors.envelope", "An error's `code` is a number.", Always, setInError("code", 400)),
		Must("error-no-code", "errors.envelope", "An error has no `code`.", Always, setInError("code", Absent{})),
		Must("error-no-message", "errors.envelope", "An error has no `message`.", Always, setInError("message", Absent{})),
		Must("error-message-list", "errors.envelope", "An error's `message` is an array.", Always, setInError("message", []any{"is required"})),
		Must("error-no-body", "errors.envelope", "An error has no body.", Always, onError(WithBody("application/json", ""))),
		Must("error-typed-as-text", "json.content-type", "An error's envelope is sent as text/plain.", Always, onError(WithHeader("Content-Type", "text/plain"))),
		Must("unknown-route-html", "errors.envelope", "An unknown route gets a framework's HTML page.",
			on(""), onNotFound(WithBody("text/html", "<!DOCTYPE html><pre>Cannot GET</pre>"))),
		Must("wrong-method-text", "errors.envelope", "A wrong method gets 405 in plain text.", Always, onWrongMethod(WithBody("text/plain", "Method Not Allowed\n"))),
		Must("malformed-json-html", "errors.envelope", "Malformed JSON gets a framework's HTML page.",
			malformedJSON, onMistake(WithBody("text/html", "<!DOCTYPE html><pre>Bad Request</pre>"))),
		Must("error-under-200", "errors.not-under-2xx", "Every error is sent with status 200.", Always, onError(WithStatus(http.StatusOK))),
		Must("invalid-parameter-under-200", "errors.not-under-2xx", "An invalid inference parameter gets 200 and an error body.",
			AllOf(unstreamed, outOfRange), onMistake(WithStatus(http.StatusOK))),
		Must("resource-error-under-200", "errors.not-under-2xx", "A listed resource is 200 and an error envelope.",
			on("resources.read"), onSuccess(WithJSON(http.StatusOK, envelope(http.StatusBadGateway, "The source is down.")))),
		Should("error-empty-code", "errors.not-empty", "An error's `code` is empty.", Always, setInError("code", "")),
		Should("error-empty-message", "errors.not-empty", "An error's `message` is empty.", Always, setInError("message", "")),
		Should("error-node-trace", "errors.no-stack-trace", "An error has a Node.js stack trace in `stack`.", Always, setInError("stack", nodeTrace)),
		Should("error-python-trace", "errors.no-stack-trace", "An error's `message` is a Python traceback.", Always, setInError("message", pythonTrace)),
		Should("error-go-trace", "errors.no-stack-trace", "An error has a Go stack trace beside the envelope.", Always, editError(Set("debug", goTrace))),
		Should("error-java-trace", "errors.no-stack-trace", "An error has a Java stack trace deep in `details`.", Always, setInError("details", Object{"causes": []any{javaTrace}})),
		Legal("error-extra-fields", "An error has more fields, inside the envelope and beside it.",
			Always, editError(Set("error/details", []any{Object{"field": "x"}}), Set("requestId", "r-1"))),
		Legal("error-names-a-place", "An error's message gives a line, a file and a time, but is no stack trace.",
			Always, setInError("message", "Refused at 14:30:05 (see errors.md): problem at line 1, column 12\nat position 11")),
		Legal("error-as-problem-type", "An error's envelope is sent as application/problem+json.",
			Always, onError(WithHeader("Content-Type", "application/problem+json"))),
	}
}

func unknownThingFaults() []Fault {
	crashed, refused := onNotFound(WithStatus(http.StatusInternalServerError)), onNotFound(WithStatus(http.StatusBadRequest))
	invent := func(subjectField string, others Object) Action {
		return onNotFound(func(a *Answer, c *Call) {
			WithJSON(http.StatusOK, Merge(Object{subjectField: subject(c)})(others))(a, c)
		})
	}
	return []Fault{
		Must("unknown-route-succeeds", "routes.unknown", "An unknown route gets 200.", on(""), onNotFound(WithJSON(http.StatusOK, Object{"status": "running"}))),
		Must("unknown-model-found", "models.get.unknown", "An unknown model is described.",
			on("models.get"), invent("id", Object{"name": "Model", "version": "1", "capabilities": []any{}})),
		Must("unknown-model-null", "models.get.unknown", "An unknown model is 200 and null.", on("models.get"), onNotFound(WithJSON(http.StatusOK, nil))),
		Must("unknown-model-activates", "models.activate.unknown", "Activating an unknown model succeeds.", on("models.activate"), invent("activeModel", Object{"status": "activated"})),
		Must("unknown-model-infers", "inference.named.unknown", "Inference on an unknown model succeeds.", on("inference.named"), invent("modelId", Object{"response": "Hello."})),
		Must("unknown-tool-runs", "tools.call.unknown", "Calling an unknown tool succeeds.", on("tools.call"), invent("tool", Object{"result": nil})),
		Must("unknown-resource-found", "resources.read.unknown", "An unknown resource is found.", on("resources.read"), invent("uri", Object{})),
		Must("unknown-module-found", "modules.get.unknown", "An unknown module is described.",
			on("modules.get"), invent("name", Object{"version": "1", "description": "A module", "endpoints": []any{}})),
		Must("unknown-module-enables", "modules.enable.unknown", "Enabling an unknown module succeeds.", on("modules.enable"), invent("name", Object{"status": "enabled"})),
		Must("unknown-module-disables", "modules.disable.unknown", "Disabling an unknown module succeeds.", on("modules.disable"), invent("name", Object{"status": "disabled"})),
		Should("unknown-route-400", "routes.unknown-404", "An unknown route gets 400.", on(""), refused),
		Should("unknown-model-400", "models.get.unknown-404", "Reading an unknown model gets 400.", on("models.get"), refused),
		Should("unknown-model-activate-500", "models.activate.unknown-404", "Activating an unknown model gets 500.", on("models.activate"), crashed),
		Should("unknown-model-infer-500", "inference.named.unknown-404", "Inference on an unknown model gets 500.", on("inference.named"), crashed),
		Should("unknown-tool-500", "tools.call.unknown-404", "An unknown tool gets 500.", on("tools.call"), crashed),
		Should("unknown-resource-500", "resources.read.unknown-404", "An unknown resource gets 500.", on("resources.read"), crashed),
		Should("unknown-module-400", "modules.get.unknown-404", "Reading an unknown module gets 400.", on("modules.get"), refused),
		Should("unknown-module-enable-500", "modules.enable.unknown-404", "Enabling an unknown module gets 500.", on("modules.enable"), crashed),
		Should("unknown-module-disable-500", "modules.disable.unknown-404", "Disabling an unknown module gets 500.", on("modules.disable"), crashed),
	}
}

func mistakeFaults() []Fault {
	noPrompt := AllOf(unstreamed, Not(malformedJSON), Not(sends("prompt")))
	mistypedPrompt := AllOf(unstreamed, sends("prompt"), func(c *Call) bool { return As[string](c.Field("prompt")) != c.Field("prompt") })
	accepts := func(name string, test func(float64) bool) Condition {
		return AllOf(unstreamed, sendsNumber(name, test))
	}
	return []Fault{
		Should("malformed-json-500", "inference.text.malformed-json", "Inference with malformed JSON gets 500.", AllOf(inference, malformedJSON), mistake500),
		Should("malformed-json-500-when-named", "inference.text.malformed-json", "Malformed JSON gets 500, on the named inference route only.", AllOf(on("inference.named"), malformedJSON), mistake500),
		Should("malformed-json-500-when-active", "inference.text.malformed-json", "Malformed JSON gets 500, on the active inference route only.", AllOf(on("inference.active"), malformedJSON), mistake500),
		Should("malformed-json-500-for-tools", "tools.call.bad-input tools.call.odd-input", "A tool call with malformed JSON gets 500.", AllOf(on("tools.call"), malformedJSON), mistake500),
		Should("malformed-json-500-for-activation", "models.activate.malformed-json", "An activation with malformed JSON gets 500.", AllOf(on("models.activate"), malformedJSON), mistake500),
		Must("malformed-json-drop", "errors.answered", "The connection is dropped on malformed JSON.", malformedJSON, drop),
		Must("missing-prompt-stall", "errors.answered", "A request with no prompt is never answered.", noPrompt, stall),
		Should("missing-prompt-500", "inference.image.missing-prompt inference.text.malformed-json inference.text.missing-prompt inference.text.mistyped-input inference.text.odd-input",
			"A missing prompt, or a missing body, gets 500.", noPrompt, mistake500),
		Should("missing-prompt-accepted", "inference.image.missing-prompt inference.text.missing-prompt", "A missing prompt is accepted.", noPrompt, SendInstead("prompt", "undefined")),
		Should("mistyped-prompt-accepted", "inference.text.mistyped-input inference.text.mistyped-prompt", "A prompt that is not a string is accepted.", mistypedPrompt, SendInstead("prompt", "42")),
		Should("out-of-range-500", "inference.text.out-of-range", "A parameter out of range gets 500.", AllOf(unstreamed, outOfRange), mistake500),
		Should("temperature-up-to-2", "inference.text.out-of-range", "A temperature above 1 is accepted, up to 2.",
			accepts("temperature", func(t float64) bool { return 1 < t && t <= 2 }), SendInstead("temperature", 1)),
		Should("negative-max-tokens-accepted", "inference.text.out-of-range", "A negative `max_tokens` is accepted.",
			accepts("max_tokens", func(n float64) bool { return n <= 0 }), SendInstead("max_tokens", 1)),
		Should("top-p-above-1-accepted", "inference.text.out-of-range", "A `top_p` above 1 is accepted.", accepts("top_p", func(p float64) bool { return p > 1 }), SendInstead("top_p", 1)),
		Should("negative-width-accepted", "inference.image.out-of-range", "A negative image width is accepted.", accepts("width", func(n float64) bool { return n <= 0 }), onMistake(emptyAnswer)),
		Should("image-500-without-prompt", "inference.image.missing-prompt", "An image request with no `prompt` gets 500.",
			AllOf(sends("width"), Not(sends("prompt"))), mistake500),
		Should("wrong-method-500", "routes.wrong-method", "A wrong method gets 500.", Always, onWrongMethod(WithStatus(http.StatusInternalServerError))),
		Should("wrong-method-succeeds", "routes.wrong-method", "A wrong method gets 200.", Always, onWrongMethod(WithJSON(http.StatusOK, Object{"status": "running"}))),
		Legal("wrong-method-404", "A wrong method gets 404.", Always, onWrongMethod(Together(noSuchRoute, WithHeader("Allow", "")))),
		Legal("mistakes-422", "A client's mistake gets 422.", Always, onMistake(WithStatus(http.StatusUnprocessableEntity))),
	}
}

func emptyAnswer(a *Answer, c *Call) {
	WithJSON(http.StatusOK, Object{"modelId": servingModel(c), "response": ""})(a, c)
}

func outOfRange(c *Call) bool {
	noFraction := func(n float64) bool { return n < 0 || n > 1 }
	return sendsNumber("temperature", noFraction)(c) || sendsNumber("top_p", noFraction)(c) ||
		sendsNumber("max_tokens", func(n float64) bool { return n < 1 })(c)
}

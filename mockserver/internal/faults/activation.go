package faults

import (
	"cmp"
	"net/http"
	"slices"
)

func activationFaults() []Fault {
	return slices.Concat(activateFaults(), deactivateFaults(), activeModelFaults(), servingFaults())
}

func activateFaults() []Fault {
	activate := on("models.activate")
	return []Fault{
		must("activate-ignored", "models.activate.status-agrees", "Activation answers well and changes nothing.", activate, undone),
		must("activate-500", "models.activate.answers", "Activating a listed model gets 500.", activate, around(crash, undone)),
		must("activate-last-fails", "models.activate.answers", "Activating the last listed model gets 500.",
			activate, onlyIf(func(c *Call) bool { return c.subject() == c.lastModel("") }, around(crash, undone))),
		must("activate-needs-body", "models.activate.body-optional", "Activation with no body gets 400.",
			allOf(activate, emptyBody), onlyIf(knownModel, refuse(http.StatusBadRequest, "The body is empty."))),
		must("activate-refuses-empty-object", "models.activate.body-optional", "Activation with `{}` gets 400.",
			allOf(activate, not(emptyBody), not(sends("config"))), onlyIf(knownModel, refuse(http.StatusBadRequest, "config is required."))),
		must("activate-204", "json.body", "Activation is 204.", activate, onSuccess(withNoContent)),
		must("activate-no-model", "models.activate.shape", "Activation's answer has no `activeModel`.", activate, remove("activeModel")),
		must("activate-no-status", "models.activate.shape", "Activation's answer has no `status`.", activate, remove("status")),
		must("activate-echoes-name", "models.activate.names-model", "Activation's `activeModel` is not the id.", activate, set("activeModel", "The Model")),
		must("activate-refusal-clears", "models.activate.refusal-changes-nothing", "Activating an unknown model is refused, but leaves none active.",
			activate, onNotFound(func(_ *Answer, c *Call) { c.ask("models.deactivate", "") })),
		must("activate-refusal-switches", "models.activate.refusal-changes-nothing", "An activation with malformed JSON gets 400, and takes effect.",
			allOf(activate, malformedJSON), onMistake(thenAsk("models.activate"))),
		should("activate-other-status", "models.activate.status-word", "Activation's `status` is `ok`.", activate, set("status", "ok")),
		should("activate-twice-409", "models.activate.repeat", "Activating the active model gets 409.",
			activate, onlyIf(func(c *Call) bool { return c.subject() == c.activeModel() }, refuse(http.StatusConflict, "It is already active."))),
		legal("activate-ignores-body", "Activation does not read its optional body, even a malformed one.", activate, first(func(c *Call) { c.SetBody(nil) })),
		legal("none-active-at-start", "No model is active at the start.",
			always, atStart("none-active", func(c *Call) { c.ask("models.deactivate", "") })),
		legal("last-active-at-start", "The last listed model is active at the start.",
			always, atStart("last-active", func(c *Call) { c.ask("models.activate", c.lastModel("")) })),
	}
}

func deactivateFaults() []Fault {
	deactivate := on("models.deactivate")
	return []Fault{
		must("deactivate-ignored", "models.deactivate.takes-effect", "Deactivation answers well and changes nothing.", deactivate, undone),
		must("deactivate-missing", "models.deactivate.answers", "POST /model/deactivate is 404.", deactivate, reply(noSuchRoute)),
		must("deactivate-success-true", "models.deactivate.fields models.deactivate.shape", "Deactivation answers `{\"success\": true}`.", deactivate, edit(to(object{"success": true}))),
		must("deactivate-wrong-previous", "models.deactivate.previous-model", "`previousModel` names another model.", deactivate, edit(at("previousModel", retext(func(string) string { return "other-model" })))),
		should("deactivate-null-previous", "models.deactivate.fields", "`previousModel` is null though a model was active.", deactivate, set("previousModel", nil)),
		should("deactivate-no-previous", "models.deactivate.fields", "Deactivation's answer has no `previousModel`.", deactivate, remove("previousModel")),
		should("deactivate-twice-500", "models.deactivate.none-active", "Deactivating with none active gets 500.",
			deactivate, onlyIf(noneActive, refuse(http.StatusInternalServerError, "Something went wrong."))),
		legal("deactivate-twice-409", "Deactivating with none active gets 409.", deactivate, onlyIf(noneActive, refuse(http.StatusConflict, "No model is active."))),
		legal("deactivate-twice-404", "Deactivating with none active gets 404.", deactivate, onlyIf(noneActive, refuse(http.StatusNotFound, "No model is active."))),
		legal("deactivate-other-status", "Deactivation's `status` is `idle`.", deactivate, set("status", "idle")),
		legal("deactivate-falls-back", "Deactivation makes another model the active one.",
			deactivate, onSuccess(func(a *Answer, c *Call) {
				previous := asObject(decode(a.Body))["previousModel"]
				c.ask("models.activate", cmp.Or(slices.DeleteFunc(c.models(""), func(id string) bool { return id == previous })...))
			})),
	}
}

func activeModelFaults() []Fault {
	active, status := on("models.active"), on("server.status")
	someInfo := at("modelInfo", nullTo(object{}))
	stuck := onSuccess(func(a *Answer, c *Call) { a.apply(someInfo, at("activeModel", to(c.firstModel()))) })
	keepsLast := onSuccess(func(a *Answer, c *Call) {
		a.apply(someInfo, at("activeModel", func(id any) any {
			if id != nil {
				c.Memory.Swap("last-active-model", id)
			}
			return c.Memory.Load("last-active-model")
		}))
	})
	return []Fault{
		must("active-shadowed", "models.active.answers", "GET /model/active is always 404, as /model/{modelId} shadows it.",
			active, refuse(http.StatusNotFound, "Model active not found.")),
		must("active-no-model", "models.active.shape", "GET /model/active has `id` in place of `activeModel`.", active, edit(renameMember("activeModel", "id"))),
		must("active-stuck", "models.activate.active-agrees", "GET /model/active always names the first model.", active, stuck),
		legal("active-null-details", "With no model active, `modelInfo` is an object whose `status` and `activatedAt` are null.",
			active, edit(at("modelInfo", nullTo(object{"status": nil, "activatedAt": nil})))),
		must("active-always-null", "models.active.agrees-with-status", "GET /model/active never names a model.", active, set("activeModel", nil)),
		must("active-outlives-deactivation", "models.deactivate.takes-effect", "GET /model/active still names a deactivated model.", active, keepsLast),
		must("active-info-string", "models.active.shape", "`modelInfo` is a string.", active, set("modelInfo", "activated")),
		must("active-none-204", "json.body", "GET /model/active is 204 when none is active.", active, onlyIf(noneActive, reply(withNoContent))),
		must("active-none-500", "models.active.answers", "GET /model/active gets 500 when none is active.",
			active, onlyIf(noneActive, refuse(http.StatusInternalServerError, "Something went wrong."))),
		should("active-no-info", "models.active.fields", "GET /model/active has no `modelInfo`.", active, remove("modelInfo")),
		legal("active-none-404", "GET /model/active is 404 when none is active.", active, onlyIf(noneActive, refuse(http.StatusNotFound, "No model is active."))),
		legal("active-none-400", "GET /model/active is 400 when none is active.", active, onlyIf(noneActive, refuse(http.StatusBadRequest, "No model is active."))),
		legal("active-none-no-info", "`modelInfo` is absent when none is active.", active, onlyIf(noneActive, remove("modelInfo"))),
		legal("active-other-info", "`modelInfo` has none of the example's fields.", active, set("modelInfo", object{"vendor": "Example"})),
		must("status-stuck", "models.activate.status-agrees", "GET /status always names the first model.", status, stuck),
		must("status-always-null", "models.active.agrees-with-status", "GET /status never names a model.", status, set("activeModel", nil)),
		must("status-outlives-deactivation", "models.deactivate.takes-effect", "GET /status still names a deactivated model.", status, keepsLast),
		legal("none-active-as-empty-string", "`activeModel` is an empty string in GET /status when none is active.", status, edit(at("activeModel", nullTo("")))),
	}
}

func servingFaults() []Fault {
	active, named := on("inference.active"), on("inference.named")
	byFirstTextModel := func(c *Call) { c.reroute("inference.named", cmp.Or(c.models("text-generation")...)) }
	textModel := func(c *Call) bool { return slices.Contains(c.models("text-generation"), c.servingModel()) }
	needsActivation := func(status int) action {
		return onlyIf(func(c *Call) bool { return knownModel(c) && c.subject() != c.activeModel() }, refuse(status, "Activate the model first."))
	}
	return []Fault{
		must("active-served-by-default", "inference.active.model", "The first text model answers for whichever text model is active.", active, onlyIf(textModel, first(byFirstTextModel))),
		must("named-served-by-default", "inference.named.model", "The first text model answers for whichever text model is named.", named, onlyIf(textModel, first(byFirstTextModel))),
		must("named-served-by-active", "inference.named.model", "The active text model answers for whichever text model is named.",
			named, onlyIf(func(c *Call) bool {
				return textModel(c) && slices.Contains(c.models("text-generation"), c.activeModel())
			},
				first(func(c *Call) { c.reroute("inference.active", "") }))),
		must("infers-with-none-active", "inference.active.none-active", "POST /model/infer succeeds when no model is active.", active, onlyIf(noneActive, first(byFirstTextModel))),
		should("none-active-500", "inference.active.none-active-4xx", "Inference with no active model gets 500.",
			active, onlyIf(noneActive, refuse(http.StatusInternalServerError, "Something went wrong."))),
		should("none-active-503", "inference.active.none-active-4xx", "Inference with no active model gets 503.",
			active, onlyIf(noneActive, refuse(http.StatusServiceUnavailable, "No model is active."))),
		should("named-activates", "inference.named.leaves-active", "Inference on a named model makes it the active one.",
			named, first(func(c *Call) { c.ask("models.activate", c.subject()) })),
		should("named-activates-when-idle", "inference.named.leaves-active", "With none active, inference on a named model activates it.",
			named, onlyIf(noneActive, first(func(c *Call) { c.ask("models.activate", c.subject()) }))),
		legal("none-active-404", "Inference with no active model gets 404.", active, onlyIf(noneActive, refuse(http.StatusNotFound, "No model is active."))),
		legal("named-needs-activation", "A named model that is not active gets 409.", named, needsActivation(http.StatusConflict)),
		legal("named-needs-activation-400", "A named model that is not active gets 400.", named, needsActivation(http.StatusBadRequest)),
		legal("named-needs-activation-404", "A named model that is not active gets 404.", named, needsActivation(http.StatusNotFound)),
		legal("named-needs-activation-403", "A named model that is not active gets 403.", named, needsActivation(http.StatusForbidden)),
		legal("named-needs-activation-503", "A named model that is not active gets 503.", named, needsActivation(http.StatusServiceUnavailable)),
	}
}

func noneActive(c *Call) bool { return c.activeModel() == "" }

func knownModel(c *Call) bool { return c.ask("models.get", c.subject()) != nil }

// undone lets the server answer, and puts the active model back before the client hears.
func undone(w http.ResponseWriter, c *Call) {
	before := c.activeModel()
	answer := c.Record()
	if before == "" {
		c.ask("models.deactivate", "")
	} else {
		c.ask("models.activate", before)
	}
	answer.Send(w)
}

// atStart prepares a session on its first request.
func atStart(key string, prepare func(*Call)) action { return onlyIf(once(key), first(prepare)) }

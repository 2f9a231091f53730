package rest

import (
	"cmp"
	"net/http"
	"slices"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func activateFaults() []Fault {
	activate := on("models.activate")
	return []Fault{
		Must("activate-ignored", "models.activate.status-agrees", "Activation answers well and changes nothing.", activate, undone),
		Must("activate-500", "models.activate.answers", "Activating a listed model gets 500.", activate, Around(crash, undone)),
		Must("activate-last-fails", "models.activate.answers", "Activating the last listed model gets 500.", activate, OnlyIf(lastListed, Around(crash, undone))),
		Must("activate-needs-body", "models.activate.body-optional", "Activation with no body gets 400.",
			AllOf(activate, emptyBody), OnlyIf(knownModel, refuse(http.StatusBadRequest, "The body is empty."))),
		Must("activate-refuses-empty-object", "models.activate.body-optional", "Activation with `{}` gets 400.",
			AllOf(activate, Not(emptyBody), Not(sends("config"))), OnlyIf(knownModel, refuse(http.StatusBadRequest, "config is required."))),
		Must("activate-204", "json.body", "Activation is 204.", activate, onSuccess(noContent)),
		Must("activate-no-model", "models.activate.shape", "Activation's answer has no `activeModel`.", activate, remove("activeModel")),
		Must("activate-no-status", "models.activate.shape", "Activation's answer has no `status`.", activate, remove("status")),
		Must("activate-echoes-name", "models.activate.names-model", "Activation's `activeModel` is not the id.", activate, set("activeModel", "The Model")),
		Must("activate-refusal-clears", "models.activate.refusal-changes-nothing", "Activating an unknown model is refused, but leaves none active.",
			activate, onNotFound(func(_ *Answer, c *Call) { deactivateAll(c) })),
		Must("activate-refusal-switches", "models.activate.refusal-changes-nothing", "An activation with malformed JSON gets 400, and takes effect.",
			AllOf(activate, malformedJSON), onMistake(thenAsk("models.activate"))),
		Should("activate-other-status", "models.activate.status-word", "Activation's `status` is `ok`.", activate, set("status", "ok")),
		Should("activate-twice-409", "models.activate.repeat", "Activating the active model gets 409.",
			activate, OnlyIf(func(c *Call) bool { return subject(c) == activeModel(c) }, refuse(http.StatusConflict, "It is already active."))),
		Legal("activate-ignores-body", "Activation does not read its optional body, even a malformed one.", activate, First(func(c *Call) { c.SetBody(nil) })),
		Legal("none-active-at-start", "No model is active at the start.", Always, Once("none-active", First(deactivateAll))),
		Legal("last-active-at-start", "The last listed model is active at the start.",
			Always, Once("last-active", First(func(c *Call) { ask(c, "models.activate", lastModel(c, "")) }))),
	}
}

func deactivateFaults() []Fault {
	deactivate := on("models.deactivate")
	return []Fault{
		Must("deactivate-ignored", "models.deactivate.takes-effect", "Deactivation answers well and changes nothing.", deactivate, undone),
		Must("deactivate-missing", "models.deactivate.answers", "POST /model/deactivate is 404.", deactivate, missing),
		Must("deactivate-success-true", "models.deactivate.fields models.deactivate.shape", "Deactivation answers `{\"success\": true}`.", deactivate, edit(To(Object{"success": true}))),
		Must("deactivate-wrong-previous", "models.deactivate.previous-model", "`previousModel` names another model.", deactivate, edit(At("previousModel", Only(func(string) string { return "other-model" })))),
		Should("deactivate-null-previous", "models.deactivate.fields", "`previousModel` is null though a model was active.", deactivate, set("previousModel", nil)),
		Should("deactivate-no-previous", "models.deactivate.fields", "Deactivation's answer has no `previousModel`.", deactivate, remove("previousModel")),
		Should("deactivate-twice-500", "models.deactivate.none-active", "Deactivating with none active gets 500.", deactivate, OnlyIf(noneActive, serverError)),
		Legal("deactivate-twice-409", "Deactivating with none active gets 409.", deactivate, refuseNoneActive(http.StatusConflict)),
		Legal("deactivate-twice-404", "Deactivating with none active gets 404.", deactivate, refuseNoneActive(http.StatusNotFound)),
		Legal("deactivate-other-status", "Deactivation's `status` is `idle`.", deactivate, set("status", "idle")),
		Legal("deactivate-falls-back", "Deactivation makes another model the active one.",
			deactivate, onSuccess(func(a *Answer, c *Call) {
				previous := Field(Decode(a.Body), "previousModel")
				ask(c, "models.activate", cmp.Or(slices.DeleteFunc(models(c, ""), func(id string) bool { return id == previous })...))
			})),
	}
}

func activeModelFaults() []Fault {
	active, status := on("models.active"), on("server.status")
	someInfo := At("modelInfo", Swap(nil, Object{}))
	stuck := Around(edit(someInfo), setFrom("activeModel", firstModel))
	keepsLast := onSuccess(func(a *Answer, c *Call) {
		if id := Field(Decode(a.Body), "activeModel"); id != nil {
			c.Memory.Store("last-active-model", id)
		}
		last, _ := c.Memory.Load("last-active-model")
		with(someInfo, Set("activeModel", last))(a, c)
	})
	return []Fault{
		Must("active-shadowed", "models.active.answers", "GET /model/active is always 404, as /model/{modelId} shadows it.",
			active, refuse(http.StatusNotFound, "Model active not found.")),
		Must("active-no-model", "models.active.shape", "GET /model/active has `id` in place of `activeModel`.", active, edit(rename("activeModel", "id"))),
		Must("active-stuck", "models.activate.active-agrees", "GET /model/active always names the first model.", active, stuck),
		Legal("active-null-details", "With no model active, `modelInfo` is an object whose `status` and `activatedAt` are null.",
			active, edit(At("modelInfo", Swap(nil, Object{"status": nil, "activatedAt": nil})))),
		Must("active-always-null", "models.active.agrees-with-status", "GET /model/active never names a model.", active, set("activeModel", nil)),
		Must("active-outlives-deactivation", "models.deactivate.takes-effect", "GET /model/active still names a deactivated model.", active, keepsLast),
		Must("active-info-string", "models.active.shape", "`modelInfo` is a string.", active, set("modelInfo", "activated")),
		Must("active-none-204", "json.body", "GET /model/active is 204 when none is active.", active, OnlyIf(noneActive, Reply(noContent))),
		Must("active-none-500", "models.active.answers", "GET /model/active gets 500 when none is active.", active, OnlyIf(noneActive, serverError)),
		Should("active-no-info", "models.active.fields", "GET /model/active has no `modelInfo`.", active, remove("modelInfo")),
		Legal("active-none-404", "GET /model/active is 404 when none is active.", active, refuseNoneActive(http.StatusNotFound)),
		Legal("active-none-400", "GET /model/active is 400 when none is active.", active, refuseNoneActive(http.StatusBadRequest)),
		Legal("active-none-no-info", "`modelInfo` is absent when none is active.", active, OnlyIf(noneActive, remove("modelInfo"))),
		Legal("active-other-info", "`modelInfo` has none of the example's fields.", active, set("modelInfo", Object{"vendor": "Example"})),
		Must("status-stuck", "models.activate.status-agrees", "GET /status always names the first model.", status, stuck),
		Must("status-always-null", "models.active.agrees-with-status", "GET /status never names a model.", status, set("activeModel", nil)),
		Must("status-outlives-deactivation", "models.deactivate.takes-effect", "GET /status still names a deactivated model.", status, keepsLast),
		Legal("none-active-as-empty-string", "`activeModel` is an empty string in GET /status when none is active.", status, edit(At("activeModel", Swap(nil, "")))),
	}
}

func servingFaults() []Fault {
	active, named := on("inference.active"), on("inference.named")
	byFirstTextModel := func(c *Call) { reroute(c, "inference.named", cmp.Or(models(c, "text-generation")...)) }
	textModel := func(c *Call) bool { return slices.Contains(models(c, "text-generation"), servingModel(c)) }
	textModelActive := func(c *Call) bool { return slices.Contains(models(c, "text-generation"), activeModel(c)) }
	needsActivation := func(status int) Action {
		return OnlyIf(func(c *Call) bool { return knownModel(c) && subject(c) != activeModel(c) }, refuse(status, "Activate the model first."))
	}
	return []Fault{
		Must("active-served-by-default", "inference.active.model", "The first text model answers for whichever text model is active.", active, OnlyIf(textModel, First(byFirstTextModel))),
		Must("named-served-by-default", "inference.named.model", "The first text model answers for whichever text model is named.", named, OnlyIf(textModel, First(byFirstTextModel))),
		Must("named-served-by-active", "inference.named.model", "The active text model answers for whichever text model is named.",
			named, OnlyIf(AllOf(textModel, textModelActive), First(func(c *Call) { reroute(c, "inference.active", "") }))),
		Must("infers-with-none-active", "inference.active.none-active", "POST /model/infer succeeds when no model is active.", active, OnlyIf(noneActive, First(byFirstTextModel))),
		Should("none-active-500", "inference.active.none-active-4xx", "Inference with no active model gets 500.", active, OnlyIf(noneActive, serverError)),
		Should("none-active-503", "inference.active.none-active-4xx", "Inference with no active model gets 503.", active, refuseNoneActive(http.StatusServiceUnavailable)),
		Should("named-activates", "inference.named.leaves-active", "Inference on a named model makes it the active one.", named, First(activateSubject)),
		Should("named-activates-when-idle", "inference.named.leaves-active", "With none active, inference on a named model activates it.",
			named, OnlyIf(noneActive, First(activateSubject))),
		Legal("none-active-404", "Inference with no active model gets 404.", active, refuseNoneActive(http.StatusNotFound)),
		Legal("named-needs-activation", "A named model that is not active gets 409.", named, needsActivation(http.StatusConflict)),
		Legal("named-needs-activation-400", "A named model that is not active gets 400.", named, needsActivation(http.StatusBadRequest)),
		Legal("named-needs-activation-404", "A named model that is not active gets 404.", named, needsActivation(http.StatusNotFound)),
		Legal("named-needs-activation-403", "A named model that is not active gets 403.", named, needsActivation(http.StatusForbidden)),
		Legal("named-needs-activation-503", "A named model that is not active gets 503.", named, needsActivation(http.StatusServiceUnavailable)),
	}
}

func noneActive(c *Call) bool { return activeModel(c) == "" }

func refuseNoneActive(status int) Action {
	return OnlyIf(noneActive, refuse(status, "No model is active."))
}

func activateSubject(c *Call) { ask(c, "models.activate", subject(c)) }
func deactivateAll(c *Call)   { ask(c, "models.deactivate", "") }

func knownModel(c *Call) bool { return ask(c, "models.get", subject(c)) != nil }

// undone lets the server answer, and puts the active model back before the client hears.
func undone(w http.ResponseWriter, c *Call) {
	before := activeModel(c)
	answer := c.Record()
	if before == "" {
		deactivateAll(c)
	} else {
		ask(c, "models.activate", before)
	}
	answer.Send(w)
}

package faults

import (
	"cmp"
	"net/http"
	"slices"
)

func modelFaults() []Fault {
	list, one := on("models.list"), on("models.get")
	lastOnly := func(then action) action {
		return onlyIf(func(c *Call) bool { return c.subject() == c.lastModel("") }, then)
	}
	capabilities := func(apply change) action { return edit(at("capabilities", apply), at("models/*/capabilities", apply)) }
	spelt := func(text, image, speech string) action {
		return capabilities(at("*", respell("text-generation", text, "image-generation", image, "speech-to-text", speech)))
	}
	return []Fault{
		must("models-500", "models.list.answers", "GET /models gets 500.", list, crash),
		must("models-bare-list", "models.list.shape", "GET /models is a bare array.", list, unwrap("models")),
		must("models-in-data", "models.list.shape", "The list is called `data`.", list, edit(renameMember("models", "data"))),
		must("models-null", "models.list.shape", "`models` is null.", list, set("models", nil)),
		must("models-as-strings", "models.list.shape", "`models` holds ids, not objects.", list, edit(at("models/*", func(model any) any { return asObject(model)["id"] }))),
		must("models-last-no-id", "models.list.shape", "The last model has no `id`.", list, remove("models/last/id")),
		must("models-empty-id", "models.list.shape", "The last model's `id` is empty.", list, set("models/last/id", "")),
		must("models-numeric-id", "models.list.shape", "The last model's `id` is a number.", list, set("models/last/id", 7)),
		must("models-duplicate-id", "models.list.unique", "A model is listed twice.", list, edit(at("models", repeatFirst))),
		must("models-numeric-version", "models.list.shape", "A listed `version` is a number.", list, set("models/last/version", 1)),
		should("models-no-name", "models.list.fields", "Listed models have no `name`.", list, remove("models/*/name")),
		should("models-last-no-version", "models.list.fields", "The last listed model has no `version`.", list, remove("models/last/version")),
		must("model-route-missing", "models.get.answers", "GET /model/{modelId} is 404 for every model.", one, reply(noSuchRoute)),
		must("model-last-404", "models.get.answers", "The last listed model is 404.", one, lastOnly(reply(noSuchRoute))),
		must("model-last-500", "models.get.answers", "The last listed model gets 500.", one, lastOnly(crash)),
		must("model-always-last", "models.get.id-matches", "Every listed model is described as the last one.",
			one, onSuccess(func(a *Answer, c *Call) { a.Body = encode(c.ask("models.get", c.lastModel(""))) })),
		must("model-no-id", "models.get.shape", "A model's description has no `id`.", one, remove("id")),
		must("model-wrapped", "models.get.fields models.get.shape", "A model's description is wrapped in `model`.", one, edit(func(value any) any { return object{"model": value} })),
		must("model-capabilities-string", "models.get.shape", "`capabilities` is a string.", one, set("capabilities", "text-generation")),
		should("model-no-version", "models.get.fields", "A model's description has no `version`.", one, remove("version")),
		should("model-no-capabilities", "models.get.fields", "The last model's description has no `capabilities`.", one, lastOnly(remove("capabilities"))),
		should("model-other-name", "models.get.agrees-with-list", "A model's `name` differs from the list's.", one, lastOnly(set("name", "Another name"))),
		should("model-other-version", "models.get.agrees-with-list", "A model's `version` differs from the list's.", one, set("version", "0.0.0-other")),
		legal("models-brief-list", "The list has no `capabilities`; only each description does.", list, remove("models/*/capabilities")),
		legal("capabilities-reordered", "A model's description has its `capabilities` in another order than the list.",
			on("models.list", "models.get"), edit(
				at("capabilities", func(names any) any { return slices.Concat([]any{"batch"}, asList(names)) }),
				at("models/*/capabilities", func(names any) any { return append(asList(names), "batch") }))),
		legal("models-reordered", "The list's order changes from call to call.",
			list, onSuccess(func(a *Answer, c *Call) {
				a.apply(at("models", func(models any) any {
					if c.Memory.Count("listings")%2 == 1 {
						slices.Reverse(asList(models))
					}
					return models
				}))
			})),
		legal("models-none", "There are no models.", always, withoutModels),
		legal("capabilities-snake-case", "Capabilities are spelt `TEXT_GENERATION` and so on.",
			on("models.list", "models.get"), spelt("TEXT_GENERATION", "IMAGE_GENERATION", "SPEECH_TO_TEXT")),
		legal("capabilities-other-words", "Capabilities are spelt `chat`, `text-to-image` and `transcription`.",
			on("models.list", "models.get"), spelt("chat", "text-to-image", "transcription")),
		legal("models-with-embedder", "The first listed model only makes embeddings, and refuses prompts.",
			on("models.list", "models.get", "inference."), withEmbedder),
	}
}

func withoutModels(w http.ResponseWriter, c *Call) {
	c.ask("models.deactivate", "")
	either(on("models.get", "models.activate", "inference.named"), refuse(http.StatusNotFound, "There is no such model."),
		onlyIf(on("models.list"), set("models", []any{})))(w, c)
}

// withEmbedder recasts the first model.
func withEmbedder(w http.ResponseWriter, c *Call) {
	recast := func(model any) any {
		if asObject(model)["id"] == c.firstModel() {
			asObject(model)["capabilities"] = []any{"embeddings"}
		}
		return model
	}
	if inference(c) && c.servingModel() == c.firstModel() {
		refuse(http.StatusBadRequest, "This model takes input, not a prompt.")(w, c)
		return
	}
	onlyIf(not(inference), edit(recast, at("models/*", recast)))(w, c)
}

// activeModel is empty when none is active.
func (c *Call) activeModel() string { return asText(c.ask("server.status", "")["activeModel"]) }

// servingModel is the model that is to answer an inference request.
func (c *Call) servingModel() string { return cmp.Or(c.subject(), c.activeModel()) }

// models lists the ids of the models with a capability, or of all for "".
func (c *Call) models(capability string) (ids []string) {
	for _, model := range asList(c.ask("models.list", "")["models"]) {
		id := asText(asObject(model)["id"])
		if capability == "" || slices.Contains(asList(c.ask("models.get", id)["capabilities"]), any(capability)) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (c *Call) firstModel() string { return cmp.Or(c.models("")...) }

func (c *Call) lastModel(capability string) string {
	ids := c.models(capability)
	slices.Reverse(ids)
	return cmp.Or(ids...)
}

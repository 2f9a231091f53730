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
		must("models-500", "", "GET /models gets 500.", list, crash),
		must("models-bare-list", "", "GET /models is a bare array.", list, unwrap("models")),
		must("models-in-data", "", "The list is called `data`.", list, edit(renameMember("models", "data"))),
		must("models-null", "", "`models` is null.", list, set("models", nil)),
		must("models-as-strings", "", "`models` holds ids, not objects.", list, edit(at("models/*", func(model any) any { return asObject(model)["id"] }))),
		must("models-last-no-id", "", "The last model has no `id`.", list, remove("models/last/id")),
		must("models-empty-id", "", "The last model's `id` is empty.", list, set("models/last/id", "")),
		must("models-numeric-id", "", "The last model's `id` is a number.", list, set("models/last/id", 7)),
		must("models-duplicate-id", "", "A model is listed twice.", list, edit(at("models", repeatFirst))),
		must("models-numeric-version", "", "A listed `version` is a number.", list, set("models/last/version", 1)),
		should("models-no-name", "", "Listed models have no `name`.", list, remove("models/*/name")),
		should("models-last-no-version", "", "The last listed model has no `version`.", list, remove("models/last/version")),
		must("model-route-missing", "", "GET /model/{modelId} is 404 for every model.", one, reply(noSuchRoute)),
		must("model-last-404", "", "The last listed model is 404.", one, lastOnly(reply(noSuchRoute))),
		must("model-last-500", "", "The last listed model gets 500.", one, lastOnly(crash)),
		must("model-always-last", "", "Every listed model is described as the last one.",
			one, onSuccess(func(a *Answer, c *Call) { a.Body = encode(c.ask("models.get", c.lastModel(""))) })),
		must("model-no-id", "", "A model's description has no `id`.", one, remove("id")),
		must("model-wrapped", "", "A model's description is wrapped in `model`.", one, edit(func(value any) any { return object{"model": value} })),
		must("model-capabilities-string", "", "`capabilities` is a string.", one, set("capabilities", "text-generation")),
		should("model-no-version", "", "A model's description has no `version`.", one, remove("version")),
		should("model-no-capabilities", "", "The last model's description has no `capabilities`.", one, lastOnly(remove("capabilities"))),
		should("model-other-name", "", "A model's `name` differs from the list's.", one, lastOnly(set("name", "Another name"))),
		should("model-other-version", "", "A model's `version` differs from the list's.", one, set("version", "0.0.0-other")),
		legal("models-brief-list", "The list has no `capabilities`; only each description does.", list, remove("models/*/capabilities")),
		legal("models-reordered", "The list's order changes from call to call.",
			list, onSuccess(func(a *Answer, c *Call) {
				a.apply(at("models", func(models any) any {
					if c.Memory.Count("listings")%2 == 1 {
						slices.Reverse(asList(models))
					}
					return models
				}))
			})),
		legal("models-none", "There are no models.", on("models.", "inference.", "server.status"), withoutModels),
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
	either(func(c *Call) bool { return c.subject() != "" }, refuse(http.StatusNotFound, "There is no such model."),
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

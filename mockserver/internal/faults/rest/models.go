package rest

import (
	"cmp"
	"net/http"
	"slices"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func modelFaults() []Fault {
	list, one := on("models.list"), on("models.get")
	capabilities := func(apply Change) Action { return edit(At("capabilities", apply), At("models/*/capabilities", apply)) }
	spelt := func(text, image, speech string) Action {
		return capabilities(At("*", Swap("text-generation", text, "image-generation", image, "speech-to-text", speech)))
	}
	return []Fault{
		Must("models-500", "models.list.answers", "GET /models gets 500.", list, crash),
		Must("models-bare-list", "models.list.shape", "GET /models is a bare array.", list, edit(member("models"))),
		Must("models-in-data", "models.list.shape", "The list is called `data`.", list, edit(rename("models", "data"))),
		Must("models-null", "models.list.shape", "`models` is null.", list, set("models", nil)),
		Must("models-as-strings", "models.list.shape", "`models` holds ids, not objects.", list, edit(At("models/*", member("id")))),
		Must("models-last-no-id", "models.list.shape", "The last model has no `id`.", list, remove("models/last/id")),
		Must("models-empty-id", "models.list.shape", "The last model's `id` is empty.", list, set("models/last/id", "")),
		Must("models-numeric-id", "models.list.shape", "The last model's `id` is a number.", list, set("models/last/id", 7)),
		Must("models-duplicate-id", "models.list.unique", "A model is listed twice.", list, edit(At("models", RepeatFirst))),
		Must("models-numeric-version", "models.list.shape", "A listed `version` is a number.", list, set("models/last/version", 1)),
		Should("models-no-name", "models.list.fields", "Listed models have no `name`.", list, remove("models/*/name")),
		Should("models-last-no-version", "models.list.fields", "The last listed model has no `version`.", list, remove("models/last/version")),
		Must("model-route-missing", "models.get.answers", "GET /model/{modelId} is 404 for every model.", one, missing),
		Must("model-last-404", "models.get.answers", "The last listed model is 404.", one, OnlyIf(lastListed, missing)),
		Must("model-last-500", "models.get.answers", "The last listed model gets 500.", one, OnlyIf(lastListed, crash)),
		Must("model-always-last", "models.get.id-matches", "Every listed model is described as the last one.",
			one, onSuccess(func(a *Answer, c *Call) { a.Body = Encode(ask(c, "models.get", lastModel(c, ""))) })),
		Must("model-no-id", "models.get.shape", "A model's description has no `id`.", one, remove("id")),
		Must("model-wrapped", "models.get.fields models.get.shape", "A model's description is wrapped in `model`.", one, edit(wrap("model"))),
		Must("model-capabilities-string", "models.get.shape", "`capabilities` is a string.", one, set("capabilities", "text-generation")),
		Should("model-no-version", "models.get.fields", "A model's description has no `version`.", one, remove("version")),
		Should("model-no-capabilities", "models.get.fields", "The last model's description has no `capabilities`.", one, OnlyIf(lastListed, remove("capabilities"))),
		Should("model-other-name", "models.get.agrees-with-list", "A model's `name` differs from the list's.", one, OnlyIf(lastListed, set("name", "Another name"))),
		Should("model-other-version", "models.get.agrees-with-list", "A model's `version` differs from the list's.", one, set("version", "0.0.0-other")),
		Legal("models-brief-list", "The list has no `capabilities`; only each description does.", list, remove("models/*/capabilities")),
		Legal("capabilities-reordered", "A model's description has its `capabilities` in another order than the list.",
			on("models.list", "models.get"), edit(At("capabilities", Prepend("batch")), At("models/*/capabilities", Append("batch")))),
		Legal("models-reordered", "The list's order changes from call to call.",
			list, onSuccess(func(a *Answer, c *Call) {
				if models := As[[]any](Field(Decode(a.Body), "models")); c.Counter("listings").Add(1)%2 == 1 {
					slices.Reverse(models)
					with(Set("models", models))(a, c)
				}
			})),
		Legal("models-none", "There are no models.",
			Always, Around(First(deactivateAll),
				Either(on("models.get", "models.activate", "inference.named"), refuse(http.StatusNotFound, "There is no such model."), OnlyIf(list, set("models", []any{}))))),
		Legal("capabilities-snake-case", "Capabilities are spelt `TEXT_GENERATION` and so on.",
			on("models.list", "models.get"), spelt("TEXT_GENERATION", "IMAGE_GENERATION", "SPEECH_TO_TEXT")),
		Legal("capabilities-other-words", "Capabilities are spelt `chat`, `text-to-image` and `transcription`.",
			on("models.list", "models.get"), spelt("chat", "text-to-image", "transcription")),
		Legal("models-with-embedder", "The first listed model only makes embeddings, and refuses prompts.",
			on("models.list", "models.get", "inference."), withEmbedder),
	}
}

// withEmbedder recasts the first model.
func withEmbedder(w http.ResponseWriter, c *Call) {
	recast := func(model any) any {
		if Field(model, "id") == firstModel(c) {
			As[Object](model)["capabilities"] = []any{"embeddings"}
		}
		return model
	}
	asked := func(c *Call) bool { return servingModel(c) == firstModel(c) }
	Either(inference, OnlyIf(asked, refuse(http.StatusBadRequest, "This model takes input, not a prompt.")), edit(recast, At("models/*", recast)))(w, c)
}

// activeModel is empty when none is active.
func activeModel(c *Call) string { return As[string](ask(c, "server.status", "")["activeModel"]) }

// servingModel is the model that is to answer an inference request.
func servingModel(c *Call) string { return cmp.Or(subject(c), activeModel(c)) }

// models lists the ids of the models with a capability, or of all for "".
func models(c *Call, capability string) (ids []string) {
	for _, model := range As[[]any](ask(c, "models.list", "")["models"]) {
		id := As[string](Field(model, "id"))
		if capability == "" || slices.Contains(As[[]any](ask(c, "models.get", id)["capabilities"]), any(capability)) {
			ids = append(ids, id)
		}
	}
	return ids
}

func firstModel(c *Call) string { return cmp.Or(models(c, "")...) }

func lastModel(c *Call, capability string) string {
	ids := models(c, capability)
	slices.Reverse(ids)
	return cmp.Or(ids...)
}

func lastListed(c *Call) bool { return subject(c) == lastModel(c, "") }

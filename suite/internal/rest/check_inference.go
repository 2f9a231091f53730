package rest

import (
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	noTextModel   = "the server lists no text model"
	noImageModel  = "the server lists no image model"
	noSpeechModel = "the server lists no speech model"
	neverJudged   = " What a model says is never judged."
)

// kindChecks fills in what the checks of one kind of model have in common.
func kindChecks(profile, absent string, p *engine.Probe, checks ...engine.Check) []engine.Check {
	for i := range checks {
		c := &checks[i]
		c.Profile, c.Probes, c.Also = profile, append(c.Probes, p), probes(probeActivate)
		if c.Absent == "" {
			c.Absent = absent
		}
	}
	return checks
}

// inferences judges the valid calls of one kind that were made for one of the purposes.
func inferences(kind schemas.Kind, purposes []string, body func(*engine.Answer, *inference)) func(*engine.Judge) {
	return with(func(j *engine.Judge, o *observations) {
		eachInference(j, o, kind, purposes, func(i *inference) { body(j.On(i.Exchange), i) })
	})
}

func eachInference(j *engine.Judge, o *observations, kind schemas.Kind, purposes []string, body func(*inference)) {
	for _, i := range o.inferences {
		if i.kind == kind && slices.Contains(purposes, i.purpose) && usable(j, i.call) {
			body(i)
		}
	}
}

func only(purposes ...string) []string { return purposes }

var unstreamed = only(stepPlain, stepParameters, stepBounds, stepUnicode, stepAlike)

func accepted(kind schemas.Kind, purposes ...string) func(*engine.Judge) {
	return inferences(kind, purposes, func(a *engine.Answer, _ *inference) { succeeds(a) })
}

func acceptedUnstreamed(a *engine.Answer, _ *inference) {
	if succeeds(a) {
		a.Expect("Content-Type header", a.MediaType()).To(Not(Equal(eventStream)), "JSON, since no stream was asked for")
	}
}

// inferenceAnswerChecks are the gates: whether each valid request was served at all.
func inferenceAnswerChecks() []engine.Check {
	checks := slices.Concat(
		kindChecks(profileText, noTextModel, probeText, engine.Check{
			ID:          "inference.text.answers",
			Requirement: "A text model answers a prompt in time with a 2xx, on the named route and, while active, on POST /model/infer.",
			Reason:      "This is the standard's example request. A server may ask for activation first, so the suite activates.",
			Judge:       accepted(schemas.Text, stepPlain),
		}),
		kindChecks(profileText, noTextModel, probeTextOptions, engine.Check{
			ID:          "inference.text.parameters",
			Requirement: "A text model accepts `temperature`, `max_tokens`, `top_p` and `stream: false`, and then answers with JSON.",
			Reason:      "The standard documents each of them." + neverJudged,
			Judge:       inferences(schemas.Text, only(stepParameters), acceptedUnstreamed),
		}, engine.Check{
			ID:          "inference.text.bounds",
			Requirement: "A text model accepts a `temperature` of 0 and of 1, and a `top_p` of 1.",
			Reason:      "The standard gives the range of temperature as 0.0 to 1.0, and zero is often mistaken for a missing value. A `top_p` of 1 is how clients turn it off.",
			Judge:       accepted(schemas.Text, stepBounds),
		}, engine.Check{
			ID:          "inference.text.unicode",
			Requirement: "A text model accepts a prompt that is not ASCII.",
			Reason:      "JSON text is UTF-8.",
			Judge:       accepted(schemas.Text, stepUnicode),
		}, engine.Check{
			ID:          "inference.text.alike",
			Requirement: "The parameters, bounds and non-ASCII prompt that the first text model accepts by name are accepted on POST /model/infer, and by the next model.",
			Reason:      "The standard documents them for both routes and every text model.",
			Judge:       inferences(schemas.Text, only(stepAlike), acceptedUnstreamed),
		}),
		streamGates(),
		kindChecks(profileImage, noImageModel, probeImage, engine.Check{
			ID:          "inference.image.answers",
			Requirement: "An image model accepts `prompt`, `width`, `height`, `steps`, `cfg_scale` and `samples`, on both routes.",
			Reason:      "The standard documents each of them. A model may take only some sizes, so a refusal is retried with the standard's own values.",
			Judge:       accepted(schemas.Image, stepPlain),
		}),
		kindChecks(profileSpeech, noSpeechModel, probeSpeech, engine.Check{
			ID:          "inference.speech.answers",
			Requirement: "A speech model accepts the multipart form of `file`, `model`, `temperature`, `response_format` and an optional `language`, on both routes.",
			Reason:      "The standard documents this form." + neverJudged,
			Judge:       accepted(schemas.Speech, stepPlain),
		}),
		kindChecks(profileSpeech, noSpeechModel, probeTranscripts, engine.Check{
			ID:          "inference.speech.formats",
			Requirement: "A speech model accepts the response formats `text` and `srt`.",
			Reason:      "The standard names them beside `json`.",
			Judge:       accepted(schemas.Speech, stepText, stepSRT),
		}),
	)
	for i := range checks {
		checks[i].Level, checks[i].Gate = must, true
	}
	return checks
}

func responseShape(kind schemas.Kind, purposes ...string) func(*engine.Judge) {
	return with(func(j *engine.Judge, o *observations) {
		eachInference(j, o, kind, append(only(stepInactive), purposes...), func(i *inference) {
			conforms(j, j.On(i.Exchange), i.endpoint.Responses[kind], schemas.Must)
		})
	})
}

func textChecks() []engine.Check {
	mistake := func(id, what, step string) engine.Check {
		return clientMistake("inference.text."+id, what, profileText, noTextModel, step, probeBadText)
	}
	return kindChecks(profileText, noTextModel, probeText,
		engine.Check{
			ID: "inference.text.shape", Level: must,
			Requirement: "A text model's `response` is a string.",
			Reason:      "The standard returns the model's response, and every example of one is a string.",
			Judge:       responseShape(schemas.Text, unstreamed...),
		},
		mistake("malformed-json", "Malformed JSON, or no body at all,", stepMalformed),
		mistake("missing-prompt", "A request with no `prompt`", stepNoPrompt),
		mistake("mistyped-prompt", "A `prompt` that is a number", stepMistyped),
		mistake("out-of-range", "A `temperature`, `top_p` or `max_tokens` out of range", stepOutOfRange),
	)
}

// servedBy judges the modelId of each model's plainest answer on a route, where it has one.
func servedBy(route string) func(*engine.Judge) {
	return with(func(j *engine.Judge, o *observations) {
		for _, i := range o.inferences {
			present := shows(j, i.call, "modelId")
			plain := i.purpose == stepPlain || i.purpose == stepInactive
			// A failed text call blocks this check; a failed call of another kind only its own profile.
			if plain && i.endpoint.ID == route && (present || !i.OK() && i.kind == schemas.Text) && usable(j, i.call) {
				j.On(i.Exchange).ExpectField("modelId").To(Equal(i.model), engine.Show(i.model))
			}
		}
	})
}

// routingChecks are about which model serves a request, whatever its kind.
func routingChecks() []engine.Check {
	const (
		unnamed        = "no answer had a modelId"
		neverNone      = "the server never had no model active"
		activeEndpoint = "POST /model/infer"
		namedEndpoint  = "POST /model/{modelId}/infer"
	)
	everyKind := probes(probeText, probeImage, probeSpeech, probeActivate)
	noneActive := clientMistake("inference.active.none-active-4xx", "With no model active, POST /model/infer", profileCore, neverNone, stepNoneActive, probeNoneActive)
	noneActive.Endpoint = activeEndpoint
	return []engine.Check{{
		ID: "inference.active.model", Level: must, Endpoint: activeEndpoint, Probes: probes(probeActiveRoute), Also: everyKind, Absent: unnamed,
		Requirement: "When POST /model/infer gives a `modelId`, it is the active model.",
		Reason:      "The route performs inference with the active model, and `modelId` is the only outward sign of which one served.",
		Judge:       servedBy(active),
	}, {
		ID: "inference.named.model", Level: must, Endpoint: namedEndpoint, Probes: probes(probeInference), Also: append(everyKind, probeInactive), Absent: unnamed,
		Requirement: "When POST /model/{modelId}/infer gives a `modelId`, it is the model that was named.",
		Reason:      "The route performs inference with that specific model, whichever is active.",
		Judge:       servedBy(named),
	}, {
		ID: "inference.model-id", Level: should, Probes: probes(probeInference), Also: everyKind, Absent: "the server lists no model of a kind that the standard describes",
		Requirement: "An inference answer in JSON has `modelId`.",
		Reason:      "Only the example shows it, but without it a client cannot tell which model served.",
		Judge: with(func(j *engine.Judge, o *observations) {
			for _, i := range o.inferences {
				if i.purpose == stepPlain && (i.OK() || i.kind == schemas.Text) && usable(j, i.call) {
					conforms(j, j.On(i.Exchange), i.endpoint.Responses[i.kind], schemas.Should)
				}
			}
		}),
	}, {
		ID: "inference.active.none-active", Level: must, Gate: true, Endpoint: activeEndpoint, Probes: probes(probeNoneActive), Absent: neverNone,
		Requirement: "With no model active, POST /model/infer is not a success.",
		Reason:      "There is no active model to perform it with.",
		Judge: with(func(j *engine.Judge, o *observations) {
			each(j, o.mistakes[stepNoneActive], func(a *engine.Answer, _ *call) { a.ExpectStatus().To(Not(beSuccess()), "an error") })
		}),
	}, noneActive, {
		ID: "inference.named.leaves-active", Level: should, Endpoint: namedEndpoint, Probes: probes(probeInactive), Also: everyKind,
		Absent:      "there was no inactive model to ask",
		Requirement: "Inference with a named model leaves the active model as it was.",
		Reason:      "The standard does not forbid it, but one client's request would change what every other client gets.",
		Judge: with(func(j *engine.Judge, o *observations) {
			for _, r := range o.sideEffects {
				leftAlone(j, r, ", as before inference with "+engine.Show(r.post.id))
			}
		}),
	}}
}

package rest

import (
	"maps"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const (
	greeting      = "Hello, how are you?"
	unicodePrompt = "Grüße! ¿Qué tal? こんにちは 👋"
)

// textBody is the plain request with more members. A nil one is left out.
func (s *server) textBody(more object) object {
	body := object{"prompt": greeting, "max_tokens": s.plan.MaxTokens}
	maps.Copy(body, more)
	maps.DeleteFunc(body, func(_ string, value any) bool { return value == nil })
	return body
}

func (a asking) text(route, step string, more object) *call {
	return a.to(route, step).withJSON(a.textBody(more))
}

var plainText = modelProbe(schemas.Text, "text", func(a asking) []*call {
	return a.ask(a.onRoutes(func(route string) *call { return a.text(route, stepPlain, nil) })...)
})

// textOption asks the leading model one thing on the named route, so that a refusal names its cause.
func textOption(step string, beside engine.Probe[*call], values ...object) engine.Probe[*call] {
	return modelProbe(schemas.Text, "text-options", func(a asking) (calls []*call) {
		if !a.leads {
			return nil
		}
		for i, more := range values {
			if calls = append(calls, a.text(namedRoute, step, more)); len(values) > 1 {
				// These go at once, so that answers which mix show.
				calls[i].numbered(i)
			} else {
				calls[i].alone()
			}
		}
		return a.askBeside(beside, calls...)
	})
}

var (
	textParameters = textOption("parameters", plainText, object{"temperature": 0.7, "top_p": 0.9, "stream": false})
	textBounds     = textOption("bounds", textParameters, object{"temperature": 0, "prompt": "Say hello to " + heroes[2]}, object{"temperature": 1, "top_p": 1, "prompt": "Say hello to " + heroes[3]})
	unicodeText    = textOption("unicode", plainText, object{"prompt": unicodePrompt})
)

func textMistake(prepare func(asking) []*call) engine.Probe[*call] {
	return mistakes(schemas.Text, "bad-text", plainText, prepare)
}

var missingPrompt = textMistake(func(a asking) []*call {
	return a.onRoutes(func(route string) *call { return a.text(route, "missing-prompt", object{"prompt": nil}) })
})

func textChecks() []engine.Check {
	// The other route and the other models get the same values, folded into two requests.
	alike := modelProbe(schemas.Text, "text-options", func(a asking) (calls []*call) {
		for _, route := range a.routes {
			if !a.leads || route == activeRoute {
				calls = append(calls,
					a.text(route, "alike", object{"prompt": unicodePrompt, "temperature": 0, "top_p": 0.9, "stream": false}).numbered(0),
					a.text(route, "alike", object{"temperature": 1, "top_p": 1}).numbered(1))
			}
		}
		if a.askBeside(plainText, calls...); a.leads {
			a.hardText = slices.Concat(unicodeText.Results(a.Step), textBounds.Results(a.Step))
		}
		for _, c := range calls {
			c.after(a.hardText...)
		}
		return calls
	})
	text := func(calls engine.Probe[*call]) engine.Probe[*call] { return kept(schemas.Text, calls) }
	unstreamed := And(succeed(), HaveMediaType(Described("JSON, since no stream was asked for", Not(Equal(eventStream)))))

	return engine.About{Profile: "text"}.Checks(
		served(text(plainText), "inference.text.answers",
			"A text model answers a prompt in time with a 2xx, on the named route and, while active, on POST /model/infer.",
			"This is the standard's example request. A server may ask for activation first, so the suite activates.", succeed()),
		served(text(textParameters), "inference.text.parameters",
			"A text model accepts `temperature`, `max_tokens`, `top_p` and `stream: false`, and then answers with JSON.",
			"The standard documents each of them."+neverJudged, unstreamed),
		served(text(textBounds), "inference.text.bounds",
			"A text model accepts a `temperature` of 0 and of 1, and a `top_p` of 1.",
			"The standard gives the range of temperature as 0.0 to 1.0, and zero is often mistaken for a missing value. A `top_p` of 1 is how clients turn it off.", succeed()),
		served(text(unicodeText), "inference.text.unicode", "A text model accepts a prompt that is not ASCII.", "JSON text is UTF-8.", succeed()),
		served(text(alike), "inference.text.alike",
			"The parameters, bounds and non-ASCII prompt that the first text model accepts by name are accepted on POST /model/infer, and by the next model.",
			"The standard documents them for both routes and every text model.", unstreamed),
		responseShape(schemas.Text, engine.Merge(text(plainText), text(engine.Merge(textParameters, textBounds, unicodeText, alike))),
			"A text model's `response` is a string.",
			"The standard returns the model's response, and every example of one is a string."),

		clientMistake("inference.text.malformed-json", "Malformed JSON, or no body at all,", textMistake(func(a asking) []*call {
			with := func(route, body string) *call {
				return a.to(route, "malformed-json").withBody("application/json", body)
			}
			cutOff := a.onRoutes(func(route string) *call { return with(route, `{"prompt": "Hello", "max_tokens":`) })
			return append(cutOff, with(namedRoute, "").numbered(0))
		})),
		clientMistake("inference.text.missing-prompt", "A request with no `prompt`", missingPrompt),
		clientMistake("inference.text.mistyped-prompt", "A `prompt` that is a number", textMistake(func(a asking) []*call {
			return []*call{a.text(namedRoute, "mistyped-prompt", object{"prompt": 42})}
		})),
		clientMistake("inference.text.out-of-range", "A `temperature`, `top_p` or `max_tokens` out of range", textMistake(func(a asking) []*call {
			calls := a.onRoutes(func(route string) *call { return a.text(route, "out-of-range", object{"temperature": 1.5}) })
			for i, wrong := range []object{{"temperature": -0.5}, {"top_p": 1.5}, {"max_tokens": -5}} {
				calls = append(calls, a.text(namedRoute, "out-of-range", wrong).numbered(i))
			}
			return calls
		})),
	)
}

package rest

import (
	"encoding/json"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// Inference costs money, so each request here has as many habits as go together.

// realPrompt starts with long characters, so that even a short answer may repeat them.
const realPrompt = "Repeat: 日本語👋 “Grüße”\r\nShe said \"it's 100% {done} & paid <3\".\n\n\tSee C:\\new\\users or a/b, for $5 + tax.\\"

// longPrompt passes 64 KiB, so that no server gets it in one read.
var longPrompt = "Summarise: " + strings.Repeat("The 東京 café opens at nine, and it closes whenever the last customer leaves. ", 820)

// leadingProbe is for the first model of a kind, once its plain requests are over.
func leadingProbe(kind schemas.Kind, name string, phase int, send func(asking) []*call) engine.Probe[*call] {
	return modelProbe(kind, name, func(a asking) []*call {
		if !a.leads {
			return nil
		}
		return send(a)
	}).In(phase)
}

var realText = leadingProbe(schemas.Text, "real-text", visitVarying, func(a asking) []*call {
	return []*call{a.vary(a.text(namedRoute, "", object{"prompt": realPrompt}), nil, unicodeText.Results(a.Step)...)}
})

var variedText = leadingProbe(schemas.Text, "text-habits", visitVarying, func(a asking) []*call {
	written, last := realText.Results(a.Step)[0], len(a.routes)-1
	numbers := object{"prompt": realPrompt, "temperature": json.Number("1.0"), "top_p": json.Number("9e-1")}
	return []*call{
		a.vary(a.text(namedRoute, "in pieces", numbers), []habit{inCapitals, acceptingAny, chunked, expecting},
			slices.Concat([]*call{written}, textParameters.Results(a.Step), textBounds.Results(a.Step))...),
		a.vary(a.text(a.routes[last], "escaped", object{"prompt": realPrompt}), []habit{withCharset, acceptingList, reordered, indented, escaped, queried},
			plainText.Results(a.Step)[last], written),
	}
})

var longText = leadingProbe(schemas.Text, "long-prompt", visitVarying, func(a asking) []*call {
	return []*call{a.vary(a.text(namedRoute, "", object{"prompt": longPrompt}), nil, unicodeText.Results(a.Step)...)}
})

var variedStream = leadingProbe(schemas.Text, "stream-habits", visitVarying, func(a asking) []*call {
	return []*call{a.vary(a.stream(namedRoute, "", realPrompt), []habit{header("Accept", eventStream), header("Cache-Control", "no-cache")},
		plainStreams.Results(a.Step)[0], realText.Results(a.Step)[0])}
})

// comeback leaves a stream after its first event, as a Stop button does, and asks for another.
var comeback = leadingProbe(schemas.Text, "leaving", visitLeaving, func(a asking) []*call {
	plain, leaving := plainStreams.Results(a.Step)[0], a.stream(namedRoute, "leaving", story(4))
	leaving.request.Enough = hasEvent
	if left := a.vary(leaving, nil, plain); !left.worked() {
		return []*call{left}
	}
	// A server may finish the answer that nobody reads, and be busy until then.
	var back *call
	for i, wait := range []time.Duration{time.Duration(plain.DurationMS)*time.Millisecond + 50*time.Millisecond, 5 * time.Second} {
		if !a.DryRun() {
			a.Pause(wait)
		}
		back = a.stream(namedRoute, "coming back", story(5)).numbered(i)
		back.request.Alone = true // A server that is gone by now died of the leaving.
		back = a.vary(back, nil, plain)
		if !back.hasStatus(http.StatusConflict, http.StatusLocked, http.StatusServiceUnavailable) {
			break
		}
	}
	return []*call{back}
})

func textHabitChecks() []engine.Check {
	text := func(calls engine.Probe[*call]) engine.Probe[*call] { return kept(schemas.Text, calls) }
	return slices.Concat(engine.About{Profile: "text"}.Checks(
		served(text(realText), "inference.text.real-text", "A text model accepts a prompt with quotes, line breaks, backslashes and other punctuation.",
			"People write so. It breaks a server that pastes the prompt into JSON or a template.", beServedAlike()),
		spellingCheck(text(variedText), "inference.text.spelling", "A prompt",
			"a charset or capitals in its Content-Type, `Accept`, `Expect`, a query string, 1.0 for 1, and a reordered, indented, escaped or chunked body"),
		served(text(longText), "inference.text.long-prompt", "A prompt of 66 kB is served, or refused with a 4xx.",
			"People paste documents. A server may have a limit, but has to say so.",
			For(func(c *call) Matcher {
				if c.rejected() && len(c.request.Body) > len(longPrompt) {
					return BeComplete()
				}
				return beServedAlike()
			})),
		clientMistake("inference.text.mistyped-input", "A body that is no object, a null `prompt`, or a parameter that is no number at all,",
			textMistake(func(a asking) []*call {
				return numbered(
					a.to(namedRoute, "mistyped").withBody("application/json", "null"),
					a.to(namedRoute, "mistyped").withBody("application/json", "[]"),
					a.text(namedRoute, "mistyped", object{"prompt": jsonNull}),
					a.text(namedRoute, "mistyped", object{"temperature": "warm", "top_p": object{}}))
			})),
		oddInput("inference.text.odd-input", "A number or boolean in quotes, null for a parameter, an unknown member, an empty or listed `prompt`, Latin-1 or a wrong Content-Type",
			textMistake(func(a asking) []*call {
				odd := func(more object) *call { return a.text(namedRoute, "odd", more) }
				tokens, plain := Show(a.plan.MaxTokens), string(odd(nil).request.Body)
				return numbered(
					odd(object{"max_tokens": tokens}), odd(object{"stream": "false", "temperature": "0.5"}),
					odd(object{"temperature": jsonNull, "top_p": jsonNull, "stream": jsonNull}),
					odd(object{"max_tokens": json.Number(tokens + ".0"), "user": "ada", "metadata": object{"tags": []string{"demo"}}}),
					odd(object{"prompt": ""}), odd(object{"prompt": []string{greeting}}),
					odd(nil).withBody("application/json", strings.Replace(plain, "Hello", "Ol\xe1", 1)), odd(nil).withBody(formType, plain))
			})),
	), engine.About{Profile: "streaming"}.Checks(
		spellingCheck(text(variedStream), "inference.stream.spelling", "A stream", "`Accept: text/event-stream`, and with quotes and line breaks in its prompt"),
		served(text(comeback), "inference.stream.survives-leaving", "After a client leaves in mid-stream, the next stream is served.",
			"Every Stop button and closed tab does this. The server has the time of a whole stream to notice, and five seconds more if it says that it is busy.",
			beServedAlike()),
	))
}

var jsonNull = json.RawMessage("null")

func numbered(calls ...*call) []*call {
	for i, c := range calls {
		c.numbered(i)
	}
	return calls
}

func mediaHabitChecks() []engine.Check {
	image := leadingProbe(schemas.Image, "image-habits", visitVarying, func(a asking) []*call {
		plain := plainImages.Results(a.Step)[0]
		if plain.request.Step == stepExample {
			a.NotApplicable("the model paints only large images, which cost too much for this; set image.sizes in the --config file")
			return nil
		}
		body := imageBody(a.plan.Image.Sizes[0], a.plan.Image.Steps, 1)
		body["prompt"], body["cfg_scale"] = "A \"lighthouse\" at dusk,\nblack/white \\ 50% fog", 7.5
		return []*call{a.vary(a.to(namedRoute, "").withJSON(body), []habit{withCharset, acceptingJSON, reordered, indented, escaped}, plain)}
	})
	upload := leadingProbe(schemas.Speech, "speech-habits", visitVarying, func(a asking) []*call {
		return []*call{a.vary(a.speech(namedRoute, "", "json", "0.0"), append(slices.Clone(formHabits), acceptingList, chunked, expecting), plainSpeech.Results(a.Step)[0])}
	})
	return slices.Concat(engine.About{Profile: "image"}.Checks(
		spellingCheck(kept(schemas.Image, image), "inference.image.spelling", "An image request",
			"quotes and a line break in its prompt, a fraction for `cfg_scale`, a charset, and a reordered, indented and escaped body"),
		oddInput("inference.image.odd-input", "An image request with its numbers in quotes", imageMistake("odd-image", func(body object) {
			for _, name := range []string{"width", "height", "steps", "cfg_scale", "samples"} {
				body[name] = Show(body[name])
			}
		})),
	), engine.About{Profile: "speech"}.Checks(
		spellingCheck(kept(schemas.Speech, upload), "inference.speech.spelling", "An upload",
			"its `file` last, a file name with spaces and accents, a quoted boundary, other types on its parts, `Expect` and a chunked body"),
		oddInput("inference.speech.odd-input", "A `file` that is empty, or is a text field,", mistakes(schemas.Speech, "bad-speech", plainSpeech, func(a asking) []*call {
			with := func(content []byte) *call {
				form := a.speechForm(a.id)
				form[0] = engine.FormField{Name: "file", Value: "sample.wav", Content: content}
				return a.to(namedRoute, "odd-file").withForm(form)
			}
			return numbered(with([]byte{}), with(nil))
		})),
	))
}

// formHabits go in this order, the first two while the file is still the first part.
var formHabits = []habit{
	{name: "a file name with spaces and accents", apply: func(c *call) {
		c.request.Form = slices.Clone(c.request.Form)
		c.request.Form[0].Value = "Réunion 1.2 (copy)" + path.Ext(c.request.Form[0].Value)
	}},
	{"the file as application/octet-stream", func(c *call) { c.request.Form[0].Type = "application/octet-stream" }, []int{http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}},
	{name: "a Content-Type on a field", apply: func(c *call) { c.request.Form[1].Type = "text/plain; charset=utf-8" }},
	{name: "the file last", apply: func(c *call) { slices.Reverse(c.request.Form) }},
	{name: "a quoted boundary", apply: func(c *call) { c.request.Boundary = "----WebKitFormBoundary=7MA4YWxkTrZu0gW" }},
}

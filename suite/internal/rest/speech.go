package rest

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/media"
)

// speechForm is the audio and the model's name, then more fields as pairs of name and value.
func (s *server) speechForm(model string, fields ...string) []engine.FormField {
	file := engine.FormField{Name: "file", Value: "sample.wav", Content: s.plan.Audio, Path: s.plan.AudioPath}
	if file.Path == "" {
		file.Content = media.SampleWAV()
	} else {
		file.Value = filepath.Base(file.Path)
	}
	form := []engine.FormField{file, {Name: "model", Value: model}}
	for pair := range slices.Chunk(fields, 2) {
		form = append(form, engine.FormField{Name: pair[0], Value: pair[1]})
	}
	return form
}

func (a asking) speech(route, step, format, temperature string) *call {
	form := a.speechForm(a.id, "temperature", temperature, "response_format", format)
	// The language is optional, so one route goes without.
	if route == namedRoute {
		form = append(form, engine.FormField{Name: "language", Value: "en"})
	}
	c := a.to(route, step).withForm(form)
	if format != "json" {
		c.request.Extra = anyFormat{}
	}
	return c
}

var plainSpeech = modelProbe(schemas.Speech, "speech", func(a asking) []*call {
	return a.ask(a.onRoutes(func(route string) *call { return a.speech(route, stepPlain, "json", "0") })...)
})

// transcripts asks for a format on each route. A second model's formats are shared between its routes, by turn.
func transcripts(format string, turn int) engine.Probe[*call] {
	return kept(schemas.Speech, modelProbe(schemas.Speech, "transcripts", func(a asking) (calls []*call) {
		for n, route := range a.routes {
			if a.leads || turn%len(a.routes) == n {
				calls = append(calls, a.speech(route, format, format, "0.2"))
			}
		}
		return a.askBeside(plainSpeech, calls...)
	}))
}

func speechChecks() []engine.Check {
	plain, subtitles := kept(schemas.Speech, plainSpeech), transcripts("srt", 0)
	formats := engine.Merge(subtitles, transcripts("text", 1))
	mistake := func(prepare func(asking) []*call) engine.Probe[*call] {
		return mistakes(schemas.Speech, "bad-speech", plainSpeech, prepare)
	}
	return engine.About{Profile: "speech"}.Checks(
		served(plain, "inference.speech.answers",
			"A speech model accepts the multipart form of `file`, `model`, `temperature`, `response_format` and an optional `language`, on both routes.",
			"The standard documents this form."+neverJudged, succeed()),
		served(formats, "inference.speech.formats", "A speech model accepts the response formats `text` and `srt`.",
			"The standard names them beside `json`.", succeed()),
		responseShape(schemas.Speech, plain, "The format `json` gives an object with `response` or `text`.",
			"The standard's inference answers have `response`, and the Whisper API that it follows has `text`. An empty transcript is legal."),
		formats.Must("inference.speech.transcript", "The formats `text` and `srt` come raw, or as the `response` string of a JSON body.",
			"The standard asks both for these formats and for JSON everywhere, so either is legal. A bare JSON string is neither.",
			expect(haveTranscript(BeAssignableToTypeOf("")))).Blocking(),
		subtitles.Must("inference.speech.srt", "SRT cues are well formed and run forward.",
			"The standard names the format, and players reject or misplace a bad cue.",
			expect(haveTranscript(New(media.CheckSRT)))),

		clientMistake("inference.speech.out-of-range", "A form whose `temperature` is out of range", mistake(func(a asking) []*call {
			return []*call{a.speech(namedRoute, "bad-speech", "json", "5")}
		})),
		clientMistake("inference.speech.no-file", "A form with no `file`", mistake(func(a asking) []*call {
			return a.onRoutes(func(route string) *call { return a.to(route, "no-file").withForm(a.speechForm(a.id)[1:]) })
		})),
		clientMistake("inference.speech.broken-multipart", "A multipart header over a body that is not multipart", mistake(func(a asking) (calls []*call) {
			for i, contentType := range []string{"multipart/form-data; boundary=mcpconform", "multipart/form-data"} {
				calls = append(calls, a.to(namedRoute, "broken-multipart").withBody(contentType, "not multipart").numbered(i))
			}
			return calls
		})),
	)
}

// haveTranscript matches the text of an answer that is raw, or has it as the response of a JSON body.
func haveTranscript(text Matcher) Matcher {
	return Fallible(func(c *call) ([]Mismatch, error) {
		if !isJSONType(c.MediaType()) {
			raw := string(c.Body())
			switch opening := strings.ToLower(strings.TrimSpace(raw)); {
			case strings.HasPrefix(opening, "<!doctype html"), strings.HasPrefix(opening, "<html"):
				return Differs("body", "a transcript", Words("a web page")), nil
			case strings.Contains(strings.ToLower(c.Header("Content-Type")), "utf-8") && !utf8.ValidString(raw):
				return Differs("body", "UTF-8, as its Content-Type says", raw), nil
			}
			return Explain(Have("body", raw, text), c)
		}
		document, err := c.Document()
		if _, isObject := document.(object); !isObject && err == nil {
			return Differs("body", "the raw transcript, or an object with it as `response`", Words(jsonvalue.Describe(document)+" in JSON")), nil
		}
		return Explain(HaveJSON("/response", And(Described("the transcript as a string", BeAssignableToTypeOf("")), text)), c)
	})
}

package rest

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/media"
)

const noInlineImages = "the answers hold no inline image, and URLs are never fetched"

// inlineImages judges the answers that have images in them and not only links.
func inlineImages(body func(*engine.Answer, *inference)) func(*engine.Judge) {
	return with(func(j *engine.Judge, o *observations) {
		eachInference(j, o, schemas.Image, only(stepPlain), func(i *inference) {
			j.Absent(noInlineImages)
			if len(i.images) > 0 {
				body(j.On(i.Exchange), i)
			}
		})
	})
}

func imageChecks() []engine.Check {
	const openShape = "The standard does not say how images are returned, so this holds only where they are base64 or a data URL."
	return kindChecks(profileImage, noImageModel, probeImage, engine.Check{
		ID: "inference.image.shape", Level: must,
		Requirement: "An image model's answer has `response`.",
		Reason:      "The route returns the model's response. Its form is open.",
		Judge:       responseShape(schemas.Image, stepPlain),
	}, engine.Check{
		ID: "inference.image.decodes", Level: should,
		Requirement: "Inline images decode.",
		Reason:      openShape,
		Judge: inlineImages(func(a *engine.Answer, i *inference) {
			for _, image := range i.images {
				a.Expect(image.Pointer, image.Damage).To(Succeed(), "an image that decodes")
			}
		}),
	}, engine.Check{
		ID: "inference.image.count", Level: should,
		Requirement: "There are as many inline images as `samples` asked for.",
		Reason:      openShape,
		Judge: with(func(j *engine.Judge, o *observations) {
			eachInference(j, o, schemas.Image, only(stepPlain), func(i *inference) {
				j.Absent(noInlineImages)
				// An empty list is no images, however they would have been given.
				response, _ := i.Field("response")
				if list, isList := response.([]any); len(i.images) > 0 || isList && len(list) == 0 {
					j.On(i.Exchange).Expect("inline images", len(i.images)).To(Equal(i.samples), words.Count(i.samples, "image"))
				}
			})
		}),
	}, engine.Check{
		ID: "inference.image.size", Level: should,
		Requirement: "Inline images have the `width` and `height` asked for.",
		Reason:      openShape,
		Judge: inlineImages(func(a *engine.Answer, i *inference) {
			pixels := func(width, height int) engine.Words { return engine.Words(fmt.Sprintf("%dx%d pixels", width, height)) }
			asked := pixels(i.size.Width, i.size.Height)
			for _, image := range i.images {
				if image.MediaType != "" {
					a.Expect(image.Pointer, pixels(image.Width, image.Height)).To(Equal(asked), string(asked))
				}
			}
		}),
	},
		clientMistake("inference.image.out-of-range", "A negative `width`", profileImage, noImageModel, stepBadImage, probeBadImage),
		clientMistake("inference.image.missing-prompt", "An image request with no `prompt`", profileImage, noImageModel, stepNoImagePrompt, probeBadImage),
	)
}

// transcript is a text or SRT answer, raw or as the response of a JSON body, and where it is.
func transcript(j *engine.Judge, a *engine.Answer) (text, where string, found bool) {
	if !isJSONType(a.MediaType()) {
		text = string(a.Body())
		opening, contentType := strings.ToLower(strings.TrimSpace(text)), strings.ToLower(a.Header("Content-Type"))
		if !j.Corrected(2) {
			opening = strings.ToLower(strings.TrimSpace(engine.Clip(text)))
		}
		switch {
		case strings.HasPrefix(opening, "<!doctype html"), strings.HasPrefix(opening, "<html"):
			a.Fault("body", "a transcript", "a web page")
		case strings.Contains(contentType, "utf-8") && !utf8.ValidString(text):
			a.Fault("body", "UTF-8, as its Content-Type says", engine.Show(text))
		}
		return text, "body", true
	}
	if !a.Parsed() {
		return "", "", false
	}
	if _, isObject := a.Value().(object); !isObject {
		a.Fault("body", "the raw transcript, or an object with it as `response`", jsonvalue.Describe(a.Value())+" in JSON")
		return "", "", false
	}
	member, _ := a.Field("response")
	text, found = member.(string)
	if !found {
		a.ExpectField("response").To(BeAssignableToTypeOf(""), "the transcript as a string")
	}
	return text, "/response", found
}

func speechChecks() []engine.Check {
	return slices.Concat(
		kindChecks(profileSpeech, noSpeechModel, probeSpeech, engine.Check{
			ID: "inference.speech.shape", Level: must,
			Requirement: "The format `json` gives an object with `response` or `text`.",
			Reason:      "The standard's inference answers have `response`, and the Whisper API that it follows has `text`. An empty transcript is legal.",
			Judge:       responseShape(schemas.Speech, stepPlain),
		}),
		kindChecks(profileSpeech, noSpeechModel, probeTranscripts, engine.Check{
			ID: "inference.speech.transcript", Level: must, Gate: true,
			Requirement: "The formats `text` and `srt` come raw, or as the `response` string of a JSON body.",
			Reason:      "The standard asks both for these formats and for JSON everywhere, so either is legal. A bare JSON string is neither.",
			Judge: with(func(j *engine.Judge, o *observations) {
				eachInference(j, o, schemas.Speech, only(stepText, stepSRT), func(i *inference) { transcript(j, j.On(i.Exchange)) })
			}),
		}, engine.Check{
			ID: "inference.speech.srt", Level: must,
			Requirement: "SRT cues are well formed and run forward.",
			Reason:      "The standard names the format, and players reject or misplace a bad cue.",
			Judge: with(func(j *engine.Judge, o *observations) {
				eachInference(j, o, schemas.Speech, only(stepSRT), func(i *inference) {
					a := j.On(i.Exchange)
					text, where, _ := transcript(j, a)
					if wrong := media.CheckSRT(text); wrong != nil {
						a.Fault(where, fmt.Sprintf("%s on line %d", wrong.Expected, wrong.Line), engine.Show(wrong.Actual))
					}
				})
			}),
		}),
		kindChecks(profileSpeech, noSpeechModel, probeSpeech,
			clientMistake("inference.speech.out-of-range", "A form whose `temperature` is out of range", profileSpeech, noSpeechModel, stepBadSpeech, probeBadSpeech),
			clientMistake("inference.speech.no-file", "A form with no `file`", profileSpeech, noSpeechModel, stepNoFile, probeBadSpeech),
			clientMistake("inference.speech.broken-multipart", "A multipart header over a body that is not multipart", profileSpeech, noSpeechModel, stepBrokenMultipart, probeBadSpeech),
		),
	)
}

package rest

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/media"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

func (d *driver) text(more object) object {
	body := object{"prompt": greeting, "max_tokens": d.Plan.MaxTokens}
	for name, value := range more {
		if body[name] = value; value == nil {
			delete(body, name)
		}
	}
	return body
}

// addText asks the leading model one thing at a time on the named route, so that a refusal names its cause.
// The other route and the other models get the same values folded into two requests.
func (d *driver) addText(b *batch, leads bool) {
	for _, route := range b.routes {
		plain := b.ask(schemas.Text, b.to(route, probeText, stepPlain).withJSON(d.text(nil))).call
		request := func(p *engine.Probe, step string, more object) *call {
			return b.to(route, p, step).withJSON(d.text(more)).after(plain)
		}
		ask := func(c *call) *call { return b.ask(schemas.Text, c).call }
		ask(asStream(request(probeStream, stepStream, object{"prompt": storyPrompt, "stream": true})))
		if leads {
			b.err(b.to(route, probeBadText, stepMalformed).withBody("application/json", malformedJSON).after(plain))
			b.err(request(probeBadText, stepNoPrompt, object{"prompt": nil}))
			b.err(request(probeBadText, stepOutOfRange, object{"temperature": 1.5}))
		}
		if !leads || route == active {
			for i, values := range []object{
				{"prompt": unicodePrompt, "temperature": 0, "top_p": 0.9, "stream": false},
				{"temperature": 1, "top_p": 1},
			} {
				ask(request(probeTextOptions, stepAlike, values).numbered(i).after(d.textOptions...))
			}
			continue
		}

		parameters := ask(request(probeTextOptions, stepParameters, object{"temperature": 0.7, "top_p": 0.9, "stream": false}))
		d.textOptions = []*call{ask(request(probeTextOptions, stepUnicode, object{"prompt": unicodePrompt}))}
		for i, bounds := range []object{{"temperature": 0}, {"temperature": 1, "top_p": 1}} {
			d.textOptions = append(d.textOptions, ask(request(probeTextOptions, stepBounds, bounds).numbered(i).after(parameters)))
		}
		b.err(b.to(route, probeBadText, stepMalformed).withBody("application/json", "").numbered(0).after(plain))
		b.err(request(probeBadText, stepMistyped, object{"prompt": 42}))
		b.err(asStream(request(probeBadText, stepBadStream, object{"prompt": nil, "stream": true})))
		for i, wrong := range []object{{"temperature": -0.5}, {"top_p": 1.5}, {"max_tokens": -5}} {
			b.err(request(probeBadText, stepOutOfRange, wrong).numbered(i))
		}
	}
}

func asStream(c *call) *call {
	c.request.Enough = reachedDone
	return c
}

// reachedDone reports whether a stream has sent [DONE], after which it may stay open.
// Only the tail is parsed, because this is asked after every read.
func reachedDone(body []byte) bool {
	const tailSize = 17 << 10
	tail := body[max(0, len(body)-tailSize):]
	if !bytes.Contains(tail, []byte(streamIsDone)) {
		return false
	}
	for event := range sse.Events(tail) {
		if isDone(event) && !event.Unfinished {
			return true
		}
	}
	return false
}

func (d *driver) imageBody(size engine.Size, steps, samples int) object {
	return object{"prompt": imagePrompt, "width": size.Width, "height": size.Height, "steps": steps, "cfg_scale": 7, "samples": samples}
}

func (d *driver) addImage(b *batch, leads bool) {
	plan := d.Plan.Image
	if len(plan.Sizes) == 0 {
		return
	}
	count := len(b.routes)
	if leads {
		count = max(count, len(plan.Sizes))
	}
	var plain *call
	for n := range count {
		size, samples := plan.Sizes[n%len(plan.Sizes)], 1
		if n == 0 {
			samples = plan.Samples
		}
		c := b.to(b.routes[n%len(b.routes)], probeImage, stepPlain).withJSON(d.imageBody(size, plan.Steps, samples)).numbered(n)
		i := b.ask(schemas.Image, c)
		i.size, i.samples, plain = size, samples, cmp.Or(plain, c)
	}
	if leads {
		negative := engine.Size{Width: -plan.Sizes[0].Width, Height: plan.Sizes[0].Height}
		b.err(b.to(named, probeBadImage, stepBadImage).withJSON(d.imageBody(negative, plan.Steps, 1)).after(plain))
		unprompted := d.imageBody(plan.Sizes[0], plan.Steps, 1)
		delete(unprompted, "prompt")
		b.err(b.to(named, probeBadImage, stepNoImagePrompt).withJSON(unprompted).after(plain))
		if (plan.Samples < 2 || !slices.ContainsFunc(plan.Sizes, func(s engine.Size) bool { return s.Width != s.Height })) && d.Wants(probeImage) {
			d.Note("The configuration asks for single or only square images, which cannot show samples ignored or sides swapped.")
		}
	}
}

func (d *driver) speechForm(model string, fields ...string) []engine.FormField {
	file := engine.FormField{Name: "file", Value: "sample.wav", Content: d.Plan.Audio, Path: d.Plan.AudioPath}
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

func (c *call) withForm(form []engine.FormField) *call {
	c.request.Form = form
	return c
}

func (d *driver) addSpeech(b *batch, leads bool) {
	for n, route := range b.routes {
		request := func(p *engine.Probe, step, format, temperature string) *call {
			form := d.speechForm(b.model, "temperature", temperature, "response_format", format)
			// The language is optional, so one route goes without.
			if route == named {
				form = append(form, engine.FormField{Name: "language", Value: "en"})
			}
			return b.to(route, p, step).withForm(form)
		}
		plain := b.ask(schemas.Speech, request(probeSpeech, stepPlain, "json", "0")).call
		for i, format := range []string{stepSRT, stepText} {
			// A second model's two formats are shared between its routes.
			if leads || i%len(b.routes) == n {
				b.ask(schemas.Speech, request(probeTranscripts, format, format, "0.2").after(plain))
			}
		}
		if !leads {
			continue
		}
		b.err(b.to(route, probeBadSpeech, stepNoFile).withForm(d.speechForm(b.model)[1:]).after(plain))
		if route == named {
			b.err(request(probeBadSpeech, stepBadSpeech, "json", "5").after(plain))
			for i, contentType := range []string{"multipart/form-data; boundary=mcpconform", "multipart/form-data"} {
				b.err(b.to(route, probeBadSpeech, stepBrokenMultipart).withBody(contentType, "not multipart").numbered(i).after(plain))
			}
		}
	}
}

// plainKind is text where that will do, and else the first subject's kind.
func plainKind(subjects []*subject) schemas.Kind {
	if len(subjects) == 0 || slices.ContainsFunc(subjects, func(s *subject) bool { return slices.Contains(s.kinds, schemas.Text) }) {
		return schemas.Text
	}
	return subjects[0].kinds[0]
}

// plainInference is the cheapest request that suits the subjects, for a call that the server may refuse.
func (d *driver) plainInference(subjects []*subject, route, id string, p *engine.Probe, step string) *call {
	c := to(route, id, p, step).invalid()
	switch kind := plainKind(subjects); {
	case kind == schemas.Speech:
		return c.withForm(d.speechForm(subjects[0].id, "response_format", "json"))
	case kind == schemas.Image && len(d.Plan.Image.Sizes) > 0:
		return c.withJSON(d.imageBody(d.Plan.Image.Sizes[0], d.Plan.Image.Steps, 1))
	}
	return c.withJSON(d.text(nil))
}

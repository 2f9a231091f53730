package rest

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/media"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

const (
	named  = "inference.named"
	active = "inference.active"

	// The valid requests. stepPlain is the simplest one of each kind.
	stepPlain      = "plain"
	stepParameters = "parameters"
	stepBounds     = "bounds"
	stepUnicode    = "unicode"
	stepStream     = "stream"
	stepText       = "text"
	stepSRT        = "srt"

	// The invalid ones.
	stepMalformed       = "malformed-json"
	stepNoPrompt        = "missing-prompt"
	stepMistyped        = "mistyped-prompt"
	stepOutOfRange      = "out-of-range"
	stepBadStream       = "bad-stream"
	stepBadImage        = "bad-image"
	stepNoFile          = "no-file"
	stepBrokenMultipart = "broken-multipart"

	greeting     = "Hello, how are you?"
	imagePrompt  = "A lighthouse at dusk"
	streamIsDone = "[DONE]"
)

// inference is a valid request to a model.
type inference struct {
	*call
	model string
	kind  schemas.Kind
	// purpose is the step that it was made for, whatever retries it took.
	purpose string
	// For images: what was asked for, and what came.
	size    engine.Size
	samples int
	images  []media.Image
	// uncompressed is a stream asked for again, to see whether compression held it back.
	uncompressed *call
}

// batch is the requests to one model, which go out together.
type batch struct {
	model    string
	routes   []string
	valid    []*inference
	mistakes []*call
}

func (b *batch) to(route string, p *engine.Probe, step string) *call {
	if route == named {
		return to(named, b.model, p, step)
	}
	c := to(active, "", p, step)
	c.request.Subject += " " + engine.Clip(b.model)
	return c
}

func (b *batch) ask(kind schemas.Kind, c *call) *inference {
	i := &inference{call: c, model: b.model, kind: kind, purpose: c.request.Step}
	b.valid = append(b.valid, i)
	return i
}

func (b *batch) err(c *call) { b.mistakes = append(b.mistakes, c.invalid()) }

// infer sends a model its requests. obstacle is nil when the model is active.
func (d *driver) infer(s *subject, obstacle *engine.Exchange) {
	b := &batch{model: s.id, routes: []string{named}}
	if obstacle == nil {
		b.routes = append(b.routes, active)
	} else if d.model.canSwitch {
		d.Blocked(obstacle, probeActiveRoute)
	}
	for _, kind := range s.kinds {
		add := map[schemas.Kind]func(*batch, bool){schemas.Text: d.addText, schemas.Image: d.addImage, schemas.Speech: d.addSpeech}[kind]
		add(b, slices.Contains(s.leads, kind))
	}
	calls := slices.Clone(b.mistakes)
	for _, i := range slices.Backward(b.valid) {
		calls = slices.Insert(calls, 0, i.call)
	}
	d.send(calls...)
	d.model.touched = d.model.touched || slices.ContainsFunc(calls, func(c *call) bool { return c.Sent() })

	if obstacle != nil && slices.ContainsFunc(b.valid, func(i *inference) bool { return i.purpose == stepPlain && i.rejected() }) {
		// A server may ask for activation first, so this proves nothing.
		for _, kind := range s.kinds {
			if d.Allows(engine.State) {
				d.Blocked(obstacle, kindProbes[kind])
			} else {
				d.Cannot(engine.Show(s.id)+" refuses inference while it is not active; add state to --allow", kindProbes[kind])
			}
		}
		return
	}
	for _, i := range b.valid {
		d.followUp(b, i)
	}
	d.inferences = append(d.inferences, b.valid...)
	d.mistaken(b.mistakes...)
}

func (d *driver) text(more object) object {
	body := object{"prompt": greeting, "max_tokens": d.Plan.MaxTokens}
	for name, value := range more {
		if body[name] = value; value == nil {
			delete(body, name)
		}
	}
	return body
}

func (d *driver) addText(b *batch, leads bool) {
	for _, route := range b.routes {
		plain := b.ask(schemas.Text, b.to(route, probeText, stepPlain).withJSON(d.text(nil))).call
		request := func(p *engine.Probe, step string, more object) *call {
			return b.to(route, p, step).withJSON(d.text(more)).after(plain)
		}
		if leads || route == named {
			b.ask(schemas.Text, asStream(request(probeStream, stepStream, object{"prompt": "Write a short story", "stream": true})))
			b.ask(schemas.Text, request(probeTextOptions, stepParameters, object{"temperature": 0.7, "top_p": 0.9, "stream": false}))
		}
		if !leads {
			continue
		}
		b.err(b.to(route, probeBadText, stepMalformed).withBody("application/json", malformedJSON).after(plain))
		b.err(request(probeBadText, stepNoPrompt, object{"prompt": nil}))
		if route == active {
			continue
		}
		b.ask(schemas.Text, request(probeTextOptions, stepUnicode, object{"prompt": "Grüße! ¿Qué tal? こんにちは 👋"}))
		for i, bounds := range []object{{"temperature": 0}, {"temperature": 1, "top_p": 1}} {
			b.ask(schemas.Text, request(probeTextOptions, stepBounds, bounds).numbered(i))
		}
		b.err(request(probeBadText, stepMistyped, object{"prompt": 42}))
		b.err(asStream(request(probeBadText, stepBadStream, object{"prompt": nil, "stream": true})))
		for i, wrong := range []object{{"temperature": 1.5}, {"temperature": -0.5}, {"top_p": 1.5}, {"max_tokens": -5}} {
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
		if n == 0 && leads {
			samples = plan.Samples
		}
		c := b.to(b.routes[n%len(b.routes)], probeImage, stepPlain).withJSON(d.imageBody(size, plan.Steps, samples)).numbered(n)
		i := b.ask(schemas.Image, c)
		i.size, i.samples, plain = size, samples, cmp.Or(plain, c)
	}
	if leads {
		negative := engine.Size{Width: -plan.Sizes[0].Width, Height: plan.Sizes[0].Height}
		b.err(b.to(named, probeBadImage, stepBadImage).withJSON(d.imageBody(negative, plan.Steps, 1)).after(plain))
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
	plain := b.ask(schemas.Speech, b.to(named, probeSpeech, stepPlain).
		withForm(d.speechForm(b.model, "language", "en", "temperature", "0", "response_format", "json"))).call
	if slices.Contains(b.routes, active) {
		// The language is optional, so one request goes without.
		b.ask(schemas.Speech, b.to(active, probeSpeech, stepPlain).withForm(d.speechForm(b.model, "temperature", "0.2", "response_format", "json")))
	}
	if !leads {
		return
	}
	for _, format := range []string{stepText, stepSRT} {
		b.ask(schemas.Speech, b.to(named, probeTranscripts, format).
			withForm(d.speechForm(b.model, "language", "en", "temperature", "0", "response_format", format)).after(plain))
	}
	b.err(b.to(named, probeBadSpeech, stepNoFile).withForm(d.speechForm(b.model)[1:]).after(plain))
	b.err(b.to(named, probeBadSpeech, stepBrokenMultipart).withBody("multipart/form-data; boundary=mcpconform", "not multipart").after(plain))
}

// followUp sends what an answer calls for, while its model is still active.
func (d *driver) followUp(b *batch, i *inference) {
	switch {
	case i.kind == schemas.Image:
		d.fallBackToExample(b, i)
		noteImages(i)
	case i.purpose == stepStream && i.Header("Content-Encoding") != "" && i.OK() && i.Whole() && arrivalOf(i.call).atOnce():
		again := *i.call
		again.request.Step, again.request.Header = "uncompressed", i.request.Header.Clone()
		again.request.Header.Set("Accept-Encoding", "identity")
		i.uncompressed = d.send(&again)
	}
}

// fallBackToExample retries with the standard's own values, since a model may take only certain sizes.
func (d *driver) fallBackToExample(b *batch, i *inference) {
	if !i.rejected() || i.missing() {
		return
	}
	size := engine.Size{Width: 1024, Height: 1024}
	example := b.to(i.endpoint.ID, probeImage, "as in the standard").withJSON(d.imageBody(size, 30, 1))
	example.request.Subject = i.request.Subject
	if d.send(example).OK() {
		d.Note(engine.Show(b.model) + " refused a small image, so it was asked for the standard's 1024x1024; set image.sizes in the --config file to spare that.")
		*i.call, i.size, i.samples = *example, size, 1
	}
}

func noteImages(i *inference) {
	if !i.OK() || !i.Whole() {
		return
	}
	response, _ := i.Field("response")
	if i.images = media.FindImages(response, "/response"); len(i.images) == 0 {
		i.images = media.FindImages(i.Value(), "")
	}
	i.Response.Images = nil
	for _, found := range i.images {
		if found.MediaType != "" {
			i.Response.Images = append(i.Response.Images, reports.Image{Pointer: found.Pointer, MediaType: found.MediaType, Width: found.Width, Height: found.Height})
		}
	}
}

// plainInference is the cheapest request that suits the first subject, or a text one.
func (d *driver) plainInference(subjects []*subject, route, id string, p *engine.Probe, step string) *call {
	c := to(route, id, p, step).invalid()
	switch {
	case len(subjects) == 0, slices.ContainsFunc(subjects, func(s *subject) bool { return slices.Contains(s.kinds, schemas.Text) }):
		return c.withJSON(d.text(nil))
	case subjects[0].kinds[0] == schemas.Image && len(d.Plan.Image.Sizes) > 0:
		return c.withJSON(d.imageBody(d.Plan.Image.Sizes[0], d.Plan.Image.Steps, 1))
	}
	return c.withForm(d.speechForm(subjects[0].id, "response_format", "json"))
}

func (d *driver) inferUnknown() {
	d.unknown[named] = d.send(d.plainInference(nil, named, noModel, probeUnknownInfer, ""))
	d.model.touched = d.model.touched || d.unknown[named].Sent()
}

// inferInactive asks a model that is not the active one. It may refuse; it should not become active.
func (d *driver) inferInactive(s *subject, step string) {
	if !d.Wants(probeInactive) {
		return
	}
	before := d.model.latest
	c := d.send(d.plainInference([]*subject{s}, named, s.id, probeInactive, step))
	d.sideEffects = append(d.sideEffects, refusal{c, before, d.look(probeInactive, "after inference with "+step, true, nil)})
}

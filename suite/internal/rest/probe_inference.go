package rest

import (
	"cmp"
	"slices"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/media"
)

const (
	named  = "inference.named"
	active = "inference.active"

	// The valid requests. stepPlain is the simplest one of each kind.
	stepPlain      = "plain"
	stepParameters = "parameters"
	stepBounds     = "bounds"
	stepUnicode    = "unicode"
	stepInactive   = "inactive"
	stepAlike      = "alike"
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
	stepNoImagePrompt   = "missing-image-prompt"
	stepBadSpeech       = "bad-speech"
	stepNoFile          = "no-file"
	stepBrokenMultipart = "broken-multipart"

	greeting      = "Hello, how are you?"
	storyPrompt   = "Write a short story"
	unicodePrompt = "Grüße! ¿Qué tal? こんにちは 👋"
	imagePrompt   = "A lighthouse at dusk"
	streamIsDone  = "[DONE]"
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
	c.request.Group = b.model
	return c
}

func (b *batch) ask(kind schemas.Kind, c *call) *inference {
	i := &inference{call: c, model: b.model, kind: kind, purpose: c.request.Step}
	b.valid = append(b.valid, i)
	return i
}

func (b *batch) err(c *call) { b.mistakes = append(b.mistakes, c.invalid()) }

// sendBatch sends a model its requests, and any others with them. obstacle is nil when the model is active.
func (d *driver) sendBatch(s *subject, obstacle *engine.Exchange, others ...*call) *batch {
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
	// The plainest go first, so that a model that hangs is found out on them.
	isPlain := func(c *call) bool { return c.request.Step == stepPlain }
	d.send(slices.DeleteFunc(b.calls(), func(c *call) bool { return !isPlain(c) })...)
	d.send(append(slices.DeleteFunc(b.calls(), isPlain), others...)...)
	return b
}

func (b *batch) calls() (calls []*call) {
	for _, i := range b.valid {
		calls = append(calls, i.call)
	}
	return append(calls, b.mistakes...)
}

// undisturbed reports whether the batch's model served every valid request.
func (b *batch) undisturbed() bool {
	return !slices.ContainsFunc(b.valid, func(i *inference) bool {
		return i.Sent() && (!i.OK() || cmp.Or(i.Text("modelId"), b.model) != b.model)
	})
}

// infer makes a model active and asks it. twin, if any, is an inactive model of the same kind, which
// is asked at the same time: only such a model could be served by the active one unnoticed.
func (d *driver) infer(s, twin *subject) {
	obstacle := d.makeActive(s.id)
	if twin == nil || obstacle != nil || !d.Wants(probeInactive) {
		d.keepBatch(s, d.sendBatch(s, obstacle), obstacle)
		return
	}
	var b *batch
	d.inferInactive(twin, "another active", func(c *call) { b = d.sendBatch(s, nil, c) })
	if d.model.current != s.id || !b.undisturbed() {
		// Asking the twin may have swapped models under the batch, so that is repeated on its own.
		for _, c := range b.calls() {
			d.setAside[c.Exchange] = true
		}
		obstacle = d.makeActive(s.id)
		b = d.sendBatch(s, obstacle)
	}
	d.keepBatch(s, b, obstacle)
}

func (d *driver) keepBatch(s *subject, b *batch, obstacle *engine.Exchange) {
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

// followUp sends what an answer calls for, while its model is still active.
func (d *driver) followUp(b *batch, i *inference) {
	switch {
	case i.kind == schemas.Image:
		d.fallBackToExample(b, i)
		noteImages(i)
	case i.purpose == stepStream && i.Header("Content-Encoding") != "" && i.OK() && i.Whole() && arrivalOf(i.call).atOnce():
		again := i.again("uncompressed")
		again.request.Header.Set("Accept-Encoding", "identity")
		i.uncompressed = d.send(again)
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

func (d *driver) inferUnknown() {
	d.unknown[named] = d.send(d.plainInference(nil, named, noModel, probeUnknownInfer, ""))
}

// inferInactive asks a model that is not the active one. It may refuse; it should not become active.
func (d *driver) inferInactive(s *subject, step string, send func(*call)) {
	if !d.Wants(probeInactive) {
		return
	}
	before := d.model.latest
	c := d.plainInference([]*subject{s}, named, s.id, probeInactive, step)
	send(c)
	if c.OK() {
		d.inferences = append(d.inferences, &inference{call: c, model: s.id, kind: plainKind([]*subject{s}), purpose: stepInactive})
	}
	d.sideEffects = append(d.sideEffects, refusal{c, before, d.look(probeInactive, "after inference with "+step, true, nil)})
}

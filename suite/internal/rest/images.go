package rest

import (
	"fmt"
	"slices"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/words"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
	"github.com/mcpconform/mcpconform/suite/internal/media"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
)

// stepExample is the plain request again, with the standard's own values.
const stepExample = "as in the standard"

// picture is a request for images, with what it asked for and what came.
type picture struct {
	*call
	size    plan.Size
	samples int
	images  []media.Image
}

func imageBody(size plan.Size, steps, samples int) object {
	return object{"prompt": "A lighthouse at dusk", "width": size.Width, "height": size.Height, "steps": steps, "cfg_scale": 7, "samples": samples}
}

var pictures = modelProbe(schemas.Image, "image", func(a asking) []*picture {
	wanted, count := a.plan.Image, len(a.routes)
	if a.leads {
		count = max(count, len(wanted.Sizes))
	}
	if wanted.Samples < 2 || !slices.ContainsFunc(wanted.Sizes, func(s plan.Size) bool { return s.Width != s.Height }) {
		a.Note("The configuration asks for single or only square images, which cannot show samples ignored or sides swapped.")
	}
	asked := make([]*picture, count)
	for n := range asked {
		size, samples := wanted.Sizes[n%len(wanted.Sizes)], 1
		if n == 0 {
			samples = wanted.Samples
		}
		c := a.to(a.routes[n%len(a.routes)], stepPlain).withJSON(imageBody(size, wanted.Steps, samples))
		asked[n] = &picture{call: c.numbered(n), size: size, samples: samples}
	}
	a.ask(lists.Map(asked, (*picture).asked)...)
	for _, p := range asked {
		a.fallBackToExample(p)
		p.findImages()
	}
	return asked
})

var plainImages = pictures.Part((*picture).asked)

// fallBackToExample retries with the standard's own values, since a model may take only certain sizes.
// A model that is not active, or may have been swapped, has other reasons to refuse.
func (a asking) fallBackToExample(p *picture) {
	if !p.rejected() || p.missing() || a.obstacle != nil || a.twin != nil {
		return
	}
	size := plan.Size{Width: 1024, Height: 1024}
	example := a.to(p.endpoint.ID, stepExample).withJSON(imageBody(size, 30, 1))
	example.request.Subject = p.request.Subject
	if a.send(example).OK() {
		a.Note(Show(a.id) + " refused a small image, so it was asked for the standard's 1024x1024; set image.sizes in the --config file to spare that.")
		*p.call, p.size, p.samples = *example, size, 1
	}
}

func (p *picture) findImages() {
	if !p.OK() || !p.Whole() {
		return
	}
	response, _ := p.Field("response")
	if p.images = media.FindImages(response, "/response"); len(p.images) == 0 {
		p.images = media.FindImages(p.Value(), "")
	}
	p.Response.Images = nil
	for _, found := range p.images {
		if found.MediaType != "" {
			p.Response.Images = append(p.Response.Images, found.Image)
		}
	}
}

// imageMistake sends the leading model the plain request, after an edit.
func imageMistake(step string, edit func(body object)) engine.Probe[*call] {
	return mistakes(schemas.Image, "bad-image", plainImages, func(a asking) []*call {
		body := imageBody(a.plan.Image.Sizes[0], a.plan.Image.Steps, 1)
		edit(body)
		return []*call{a.to(namedRoute, step).withJSON(body)}
	})
}

func imageChecks() []engine.Check {
	const (
		openShape = "The standard does not say how images are returned, so this holds only where they are base64 or a data URL."
		noInline  = "the answers hold no inline image, and URLs are never fetched"
	)
	answers, calls := kept(schemas.Image, pictures), kept(schemas.Image, plainImages)
	pixels := func(width, height int) Words { return Words(fmt.Sprintf("%dx%d pixels", width, height)) }
	return engine.About{Profile: "image"}.Checks(
		served(calls, "inference.image.answers", "An image model accepts `prompt`, `width`, `height`, `steps`, `cfg_scale` and `samples`, on both routes.",
			"The standard documents each of them. A model may take only some sizes, so a refusal is retried with the standard's own values.", succeed()),
		responseShape(schemas.Image, calls, "An image model's answer has `response`.", "The route returns the model's response. Its form is open."),
		answers.Should("inference.image.decodes", "Inline images decode.", openShape, func(g *engine.G, p *picture) {
			g.NotApplicable(noInline, p)
			for _, image := range p.images {
				g.Expect(p).To(Have(image.Pointer, image.Damage, Described("an image that decodes", Succeed())))
			}
		}),
		answers.Should("inference.image.count", "There are as many inline images as `samples` asked for.", openShape, func(g *engine.G, p *picture) {
			g.NotApplicable(noInline, p)
			// An empty list is no images, however they would have been given.
			response, _ := p.Field("response")
			if list, isList := response.([]any); len(p.images) > 0 || isList && len(list) == 0 {
				g.Expect(p).To(Have("inline images", len(p.images), Described(words.Count(p.samples, "image"), Equal(p.samples))))
			}
		}),
		answers.Should("inference.image.size", "Inline images have the `width` and `height` asked for.", openShape, func(g *engine.G, p *picture) {
			g.NotApplicable("the answers hold no inline image whose size can be read", p)
			for _, image := range p.images {
				if image.MediaType != "" {
					g.Expect(p).To(Have(image.Pointer, pixels(image.Width, image.Height), Equal(pixels(p.size.Width, p.size.Height))))
				} else if !g.Corrected(2) {
					g.Expect(p).To(BeComplete())
				}
			}
		}),
		clientMistake("inference.image.out-of-range", "A negative `width`",
			imageMistake("bad-image", func(body object) { body["width"] = -body["width"].(int) })),
		clientMistake("inference.image.missing-prompt", "An image request with no `prompt`",
			imageMistake("missing-image-prompt", func(body object) { delete(body, "prompt") })),
	)
}

package rest

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func imageFaults() []Fault {
	reject := func(message string) Action { return refuse(http.StatusBadRequest, message) }
	side := func(test func(float64) bool) Condition {
		return func(c *Call) bool {
			return unstreamed(c) && (sendsNumber("width", test)(c) || sendsNumber("height", test)(c))
		}
	}
	return []Fault{
		Must("image-no-response", "inference.image.shape", "An image answer has no `response`.", unstreamed, editImages(To(Absent{}))),
		Must("image-raw-png", "json.body", "An image answer is the PNG itself, not JSON.",
			unstreamed, onSuccess(func(a *Answer, c *Call) {
				if file, _ := base64.StdEncoding.DecodeString(As[string](Field(Decode(a.Body), "response", "0", "base64"))); len(file) > 0 {
					WithBody("image/png", string(file))(a, c)
				}
			})),
		Must("image-refuses-cfg-scale", "inference.image.answers", "`cfg_scale` gets 400.", AllOf(unstreamed, sends("cfg_scale")), reject("Unknown field cfg_scale.")),
		Must("image-refuses-steps", "inference.image.answers", "`steps` gets 400.", AllOf(unstreamed, sends("steps")), reject("Unknown field steps.")),
		Must("image-refuses-samples", "inference.image.answers", "`samples` gets 400.", AllOf(unstreamed, sends("samples")), reject("Unknown field samples.")),
		Must("image-500-when-active", "inference.image.answers", "A valid image request gets 500, on the active route only.",
			AllOf(on("inference.active"), unstreamed, sends("width")), crash),
		Must("image-500-when-named", "inference.image.answers", "A valid image request gets 500, on the named route only.",
			AllOf(on("inference.named"), unstreamed, sends("width")), crash),
		Should("image-fixed-size", "inference.image.size", "Every image is 48 by 48, whatever was asked.", unstreamed, editFiles(blankImage)),
		Should("image-sides-swapped", "inference.image.size", "Width and height are swapped.",
			AllOf(unstreamed, sends("width"), sends("height")), EditRequest(func(request any) any {
				return Merge(Object{"width": Field(request, "height"), "height": Field(request, "width")})(request)
			})),
		Should("image-fixed-size-in-data-url", "inference.image.size", "Every image is 48 by 48, as a data URL deep in the answer.",
			unstreamed, Around(editImages(nestAsDataURLs), editFiles(blankImage))),
		Should("image-second-broken", "inference.image.decodes", "Of several images, the last is cut short.",
			AllOf(unstreamed, sendsNumber("samples", func(n float64) bool { return n > 1 })),
			editImages(At("last/base64", Only(func(text string) string { return text[:len(text)/8*4] })))),
		Should("image-ignores-samples", "inference.image.count", "There is one image, whatever `samples` says.",
			unstreamed, editImages(func(images any) any { return As[[]any](images)[:1] })),
		Should("image-one-too-many", "inference.image.count", "There is one image more than `samples`.", unstreamed, editImages(RepeatFirst)),
		Should("image-truncated", "inference.image.decodes", "Each PNG stops halfway.",
			unstreamed, editFiles(firstHalf)),
		Should("image-truncated-bare-string", "inference.image.decodes", "Each PNG stops halfway, and `response` is the base64 itself.",
			unstreamed, Around(editImages(asBareStrings), editFiles(firstHalf))),
		Should("image-none", "inference.image.count", "`response` is an empty array.", unstreamed, editImages(To([]any{}))),
		Should("image-not-an-image", "inference.image.decodes", "`base64` decodes to text.",
			unstreamed, editFiles(func([]byte) []byte { return bytes.Repeat([]byte("not a picture "), 20) })),
		Should("image-bad-base64", "inference.image.decodes", "A data URL's content is not base64.",
			unstreamed, editImages(Set("*", "data:image/png;base64,@@not base64@@"))),
		Legal("image-data-urls", "Images are data URLs, deep in the answer.", unstreamed, editImages(nestAsDataURLs)),
		Legal("image-bare-strings", "`response` is the base64 itself, or an array of such for several.",
			unstreamed, editImages(asBareStrings)),
		Legal("image-links", "Images are links, which lead nowhere.",
			unstreamed, editImages(Set("*", Object{"url": "https://images.invalid/1.png"}))),
		Legal("image-wrapped-base64", "Base64 is broken into lines of 76 characters.",
			unstreamed, editImages(At("*/base64", Only(func(text string) string {
				return string(bytes.Join(slices.Collect(slices.Chunk([]byte(text), 76)), []byte("\n")))
			})))),
		Legal("image-unpadded-base64", "Base64 is URL-safe and has no padding.",
			unstreamed, editImages(At("*/base64", Only(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace)))),
		Legal("image-with-digest", "Each image comes with a long hash, which is base64 but no picture.",
			unstreamed, editImages(Set("*/sha512", strings.Repeat("q83vEjRW", 11)))),
		Legal("image-given-twice", "Each image comes both as `base64` and as a data URL.",
			unstreamed, editImages(At("*", func(item any) any { return Set("url", dataURL(item))(item) }))),
		Legal("image-svg", "Images are SVG data URLs, which have no size of their own.",
			unstreamed, editImages(At("*", To("data:image/svg+xml;base64,"+base64.StdEncoding.EncodeToString([]byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`)))))),
		Legal("image-jpeg", "Images are JPEG.",
			unstreamed, editFiles(convert(func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }))),
		Legal("image-gif", "Images are GIF.",
			unstreamed, editFiles(convert(func(w io.Writer, m image.Image) error { return gif.Encode(w, m, &gif.Options{NumColors: 8}) }))),
		Legal("image-sides-of-64", "A side that is under 512 or no multiple of 64 gets 400.",
			side(func(n float64) bool { return n < 512 || math.Mod(n, 64) != 0 }), reject("Each side must be a multiple of 64, from 512.")),
		Legal("image-only-1024", "Any size but the standard's 1024 by 1024 gets 400.",
			side(func(n float64) bool { return n != 1024 }), reject("This model paints 1024x1024 only.")),
		Legal("image-at-least-10-steps", "Fewer than 10 steps get 400.",
			AllOf(unstreamed, sendsNumber("steps", func(n float64) bool { return n < 10 })), reject("steps must be 10 or more.")),
	}
}

// editImages changes the array that an image model answers with.
func editImages(change Change) Action {
	return edit(At("response", Only(func(images []any) any { return change(images) })))
}

func editFiles(apply func([]byte) []byte) Action {
	return editImages(At("*/base64", Only(func(text string) string {
		file, _ := base64.StdEncoding.DecodeString(text)
		return base64.StdEncoding.EncodeToString(apply(file))
	})))
}

func asBareStrings(images any) any {
	texts := As[[]any](At("*", member("base64"))(images))
	if len(texts) == 1 {
		return texts[0]
	}
	return texts
}

func firstHalf(file []byte) []byte { return file[:len(file)/2] }

func dataURL(item any) string { return "data:image/png;base64," + As[string](Field(item, "base64")) }

func nestAsDataURLs(images any) any {
	return Apply(images, At("*", func(item any) any { return Object{"src": dataURL(item)} }), wrap("artifacts"), wrap("output"))
}

var blankImage = convert(func(w io.Writer, _ image.Image) error { return png.Encode(w, image.NewGray(image.Rect(0, 0, 48, 48))) })

// convert writes a PNG in another format. It leaves a scripted image of any other kind alone.
func convert(write func(io.Writer, image.Image) error) func([]byte) []byte {
	return func(file []byte) []byte {
		var converted bytes.Buffer
		if picture, err := png.Decode(bytes.NewReader(file)); err != nil || write(&converted, picture) != nil {
			return file
		}
		return converted.Bytes()
	}
}

package faults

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
)

func imageFaults() []Fault {
	reject := func(message string) action { return refuse(http.StatusBadRequest, message) }
	side := func(test func(float64) bool) condition {
		return func(c *Call) bool {
			return unstreamed(c) && (sendsNumber("width", test)(c) || sendsNumber("height", test)(c))
		}
	}
	return []Fault{
		must("image-no-response", "inference.image.shape", "An image answer has no `response`.", unstreamed, editImages(to(absent{}))),
		must("image-raw-png", "json.body", "An image answer is the PNG itself, not JSON.",
			unstreamed, onSuccess(func(a *Answer, c *Call) {
				if images := asList(asObject(decode(a.Body))["response"]); len(images) > 0 {
					file, _ := base64.StdEncoding.DecodeString(asText(asObject(images[0])["base64"]))
					withBody("image/png", string(file))(a, c)
				}
			})),
		must("image-refuses-cfg-scale", "inference.image.answers", "`cfg_scale` gets 400.", allOf(unstreamed, sends("cfg_scale")), reject("Unknown field cfg_scale.")),
		must("image-refuses-steps", "inference.image.answers", "`steps` gets 400.", allOf(unstreamed, sends("steps")), reject("Unknown field steps.")),
		must("image-refuses-samples", "inference.image.answers", "`samples` gets 400.", allOf(unstreamed, sends("samples")), reject("Unknown field samples.")),
		must("image-500-when-active", "inference.image.answers", "A valid image request gets 500, on the active route only.",
			allOf(on("inference.active"), unstreamed, sends("width")), crash),
		must("image-500-when-named", "inference.image.answers", "A valid image request gets 500, on the named route only.",
			allOf(on("inference.named"), unstreamed, sends("width")), crash),
		should("image-fixed-size", "inference.image.size", "Every image is 48 by 48, whatever was asked.", unstreamed, editFiles(blankImage)),
		should("image-sides-swapped", "inference.image.size", "Width and height are swapped.",
			allOf(unstreamed, sends("width"), sends("height")), first(func(c *Call) {
				fields := c.fields()
				fields["width"], fields["height"] = fields["height"], fields["width"]
				c.SetBody(encode(fields))
			})),
		should("image-fixed-size-in-data-url", "inference.image.size", "Every image is 48 by 48, as a data URL deep in the answer.",
			unstreamed, around(editImages(nestAsDataURLs), editFiles(blankImage))),
		should("image-second-broken", "inference.image.decodes", "Of several images, the last is cut short.",
			allOf(unstreamed, sendsNumber("samples", func(n float64) bool { return n > 1 })),
			editImages(at("last/base64", retext(func(text string) string { return text[:len(text)/8*4] })))),
		should("image-ignores-samples", "inference.image.count", "There is one image, whatever `samples` says.",
			unstreamed, editImages(func(images any) any { return asList(images)[:1] })),
		should("image-one-too-many", "inference.image.count", "There is one image more than `samples`.", unstreamed, editImages(repeatFirst)),
		should("image-truncated", "inference.image.decodes", "Each PNG stops halfway.",
			unstreamed, editFiles(firstHalf)),
		should("image-truncated-bare-string", "inference.image.decodes", "Each PNG stops halfway, and `response` is the base64 itself.",
			unstreamed, around(editImages(asBareStrings), editFiles(firstHalf))),
		should("image-none", "inference.image.count", "`response` is an empty array.", unstreamed, editImages(to([]any{}))),
		should("image-not-an-image", "inference.image.decodes", "`base64` decodes to text.",
			unstreamed, editFiles(func([]byte) []byte { return bytes.Repeat([]byte("not a picture "), 20) })),
		should("image-bad-base64", "inference.image.decodes", "A data URL's content is not base64.",
			unstreamed, editImages(at("*", to("data:image/png;base64,@@not base64@@")))),
		legal("image-data-urls", "Images are data URLs, deep in the answer.", unstreamed, editImages(nestAsDataURLs)),
		legal("image-bare-strings", "`response` is the base64 itself, or an array of such for several.",
			unstreamed, editImages(asBareStrings)),
		legal("image-links", "Images are links, which lead nowhere.",
			unstreamed, editImages(at("*", to(object{"url": "https://images.invalid/1.png"})))),
		legal("image-wrapped-base64", "Base64 is broken into lines of 76 characters.",
			unstreamed, editImages(at("*/base64", retext(func(text string) string {
				return string(bytes.Join(slices.Collect(slices.Chunk([]byte(text), 76)), []byte("\n")))
			})))),
		legal("image-unpadded-base64", "Base64 is URL-safe and has no padding.",
			unstreamed, editImages(at("*/base64", retext(strings.NewReplacer("+", "-", "/", "_", "=", "").Replace)))),
		legal("image-with-digest", "Each image comes with a long hash, which is base64 but no picture.",
			unstreamed, editImages(at("*/sha512", to(strings.Repeat("q83vEjRW", 11))))),
		legal("image-given-twice", "Each image comes both as `base64` and as a data URL.",
			unstreamed, editImages(at("*", func(item any) any { return at("url", to(dataURL(item)))(item) }))),
		legal("image-svg", "Images are SVG data URLs, which have no size of their own.",
			unstreamed, editImages(at("*", to("data:image/svg+xml;base64,"+base64.StdEncoding.EncodeToString([]byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`)))))),
		legal("image-jpeg", "Images are JPEG.",
			unstreamed, editFiles(convert(func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }))),
		legal("image-gif", "Images are GIF.",
			unstreamed, editFiles(convert(func(w io.Writer, m image.Image) error { return gif.Encode(w, m, &gif.Options{NumColors: 8}) }))),
		legal("image-sides-of-64", "A side that is under 512 or no multiple of 64 gets 400.",
			side(func(n float64) bool { return n < 512 || math.Mod(n, 64) != 0 }), reject("Each side must be a multiple of 64, from 512.")),
		legal("image-only-1024", "Any size but the standard's 1024 by 1024 gets 400.",
			side(func(n float64) bool { return n != 1024 }), reject("This model paints 1024x1024 only.")),
		legal("image-at-least-10-steps", "Fewer than 10 steps get 400.",
			allOf(unstreamed, sendsNumber("steps", func(n float64) bool { return n < 10 })), reject("steps must be 10 or more.")),
	}
}

// editImages changes the array that an image model answers with.
func editImages(apply change) action {
	return edit(at("response", func(value any) any {
		if len(asList(value)) == 0 {
			return value
		}
		return apply(value)
	}))
}

func editFiles(apply func([]byte) []byte) action {
	return editImages(at("*/base64", retext(func(text string) string {
		file, _ := base64.StdEncoding.DecodeString(text)
		return base64.StdEncoding.EncodeToString(apply(file))
	})))
}

func asBareStrings(images any) any {
	texts := asList(at("*", func(item any) any { return asObject(item)["base64"] })(images))
	if len(texts) == 1 {
		return texts[0]
	}
	return texts
}

func firstHalf(file []byte) []byte { return file[:len(file)/2] }

func dataURL(item any) string { return "data:image/png;base64," + asText(asObject(item)["base64"]) }

func nestAsDataURLs(images any) any {
	return object{"output": object{"artifacts": at("*", func(item any) any {
		return object{"src": dataURL(item)}
	})(images)}}
}

func blankImage([]byte) []byte {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 48, 48))) // A buffer takes any write.
	return file.Bytes()
}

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

package render

import (
	"bytes"
	"encoding/base64"
	"html/template"
	"iter"
	"net/http"
	"slices"
	"strings"

	"encoding/json/jsontext"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports/result"
)

// What one page may embed, and a browser be asked to decode.
const (
	galleryBytes  = 16 << 20
	galleryImages = 48
	longestSide   = 4096
)

type gallery struct {
	Images  []pageImage
	LeftOut int
}

type pageImage struct {
	result.Image
	Exchange *result.Exchange
	Source   template.URL
}

func galleryOf(r *result.Report) gallery {
	var g gallery
	room := galleryBytes
	for _, e := range lists.Where(r.Exchanges, nil) {
		if e.Response == nil || len(e.Response.Images) == 0 {
			continue
		}
		g.LeftOut += len(e.Response.Images)
		for image, text := range inlineImages(e.Response) {
			if len(g.Images) == galleryImages || len(text) > room || max(image.Width, image.Height) > longestSide {
				continue
			}
			if source := dataURL(text); source != "" {
				room -= len(text)
				g.LeftOut--
				g.Images = append(g.Images, pageImage{image, e, source})
			}
		}
	}
	return g
}

// inlineImages yields the text that each image's pointer leads to, in one pass over the body.
func inlineImages(r *result.Response) iter.Seq2[result.Image, string] {
	return func(yield func(result.Image, string) bool) {
		wanted := map[jsontext.Pointer]result.Image{}
		for _, image := range r.Images {
			wanted[jsontext.Pointer(image.Pointer)] = image
		}
		tokens := jsontext.NewDecoder(bytes.NewBuffer(r.Body), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		for len(wanted) > 0 {
			token, err := tokens.ReadToken()
			if err != nil {
				return
			}
			container, length := tokens.StackIndex(tokens.StackDepth())
			if isName := container == '{' && length%2 == 1; isName || token.Kind() != '"' {
				continue
			}
			at := tokens.StackPointer()
			if image, found := wanted[at]; found {
				delete(wanted, at)
				if !yield(image, token.String()) {
					return
				}
			}
		}
	}
}

// dataURL is built anew from the decoded bytes, and only for raster formats: SVG is a document.
func dataURL(text string) template.URL {
	text = text[strings.IndexByte(text, ',')+1:]
	standard := strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "").Replace(text)
	picture, err := base64.RawStdEncoding.DecodeString(standard)
	mediaType := http.DetectContentType(picture)
	if err != nil || !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, mediaType) {
		return ""
	}
	return template.URL("data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(picture))
}

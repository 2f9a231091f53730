package render

import (
	"encoding/base64"
	"encoding/json/jsontext"
	"html/template"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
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
		body, _ := jsonvalue.Decode(e.Response.Body)
		for _, image := range e.Response.Images {
			text, _ := jsonvalue.At(body.Value, slices.Collect(jsontext.Pointer(image.Pointer).Tokens())).(string)
			if len(g.Images) == galleryImages || len(text) > room || max(image.Width, image.Height) > longestSide {
				continue
			}
			room -= len(text)
			if source := dataURL(text); source != "" {
				g.LeftOut--
				g.Images = append(g.Images, pageImage{image, e, source})
			}
		}
	}
	return g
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

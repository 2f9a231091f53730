package media

import (
	"bytes"
	"encoding/base64"
	"errors"
	"image"
	_ "image/gif"  // a format that a server may answer in
	_ "image/jpeg" // likewise
	_ "image/png"  // likewise
	"maps"
	"slices"
	"strconv"
	"strings"

	_ "golang.org/x/image/bmp"  // likewise
	_ "golang.org/x/image/webp" // likewise

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/reports"
)

const (
	// maxPixels is the largest image that is decoded whole; of a larger one only the header is read.
	maxPixels = 2048 * 2048
	// maxImages is how many are looked for in one answer.
	maxImages = 64
	// minBlob is the length from which unrecognised base64 is taken for a damaged image.
	minBlob = 100
)

// Image is a picture found inline in an answer.
type Image struct {
	// Image has only its Pointer when it is damaged, or in a format that we cannot read.
	reports.Image
	// Damage says why it does not decode.
	Damage error
}

// FindImages returns the pictures at any depth of a JSON value, whose own pointer is given.
// It never fetches a URL.
func FindImages(value any, pointer string) []Image { return search(nil, value, pointer, "response") }

func search(found []Image, value any, pointer, key string) []Image {
	switch v := value.(type) {
	case string:
		if isImage(key, v) {
			found = append(found, inspect(pointer, v))
		}
	case []any:
		for i := 0; i < len(v) && len(found) < maxImages; i++ {
			found = search(found, v[i], pointer+"/"+strconv.Itoa(i), key)
		}
	case map[string]any:
		// One object may give a picture twice: as base64 and as a data URL, or alone and in a list.
		payloads := listedPayloads(v)
		for _, name := range slices.Sorted(maps.Keys(v)) {
			if len(found) >= maxImages || containsAny(strings.ToLower(name), "thumb", "preview", "mask") {
				continue
			}
			if text, ok := v[name].(string); ok && isImage(strings.ToLower(name), text) {
				if slices.Contains(payloads, payload(text)) {
					continue
				}
				payloads = append(payloads, payload(text))
			}
			found = search(found, v[name], pointer+jsonvalue.Pointer(name), strings.ToLower(name))
		}
	}
	return found
}

func listedPayloads(object map[string]any) (payloads []string) {
	for _, member := range object {
		list, _ := member.([]any)
		for _, entry := range list[:min(len(list), maxImages)] {
			if text, ok := entry.(string); ok {
				payloads = append(payloads, payload(text))
			}
		}
	}
	return payloads
}

func containsAny(text string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// isImage tells an inline image, sound or damaged, from an id, a URL or prose.
func isImage(key, text string) bool {
	switch {
	case strings.HasPrefix(text, "data:image/"):
		return strings.Contains(text[:min(len(text), minBlob)], ";base64,")
	case hasAnyPrefix(text, "iVBORw0KGg", "/9j/", "_9j_", "R0lGOD", "UklGR"):
		return true
	case containsAny(key, "base64", "b64"):
		return text != ""
	}
	if len(text) < minBlob || !slices.Contains([]string{"response", "image", "images", "data", "content"}, key) {
		return false
	}
	_, err := decodeBase64(text)
	return err == nil && strings.Trim(text, "0123456789abcdefABCDEF") != ""
}

func payload(text string) string {
	if strings.HasPrefix(text, "data:") {
		_, text, _ = strings.Cut(text, ",")
	}
	return text
}

// decodeBase64 takes both alphabets, with or without padding and line breaks, since the standard names none.
func decodeBase64(text string) ([]byte, error) {
	encoding := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		encoding = base64.RawURLEncoding
	}
	return encoding.DecodeString(strings.TrimRight(text, "=\r\n"))
}

func inspect(pointer, text string) Image {
	data, err := decodeBase64(payload(text))
	if err != nil {
		return Image{Pointer: pointer, Damage: err}
	}
	found := Image{Pointer: pointer}
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil && int64(config.Width)*int64(config.Height) <= maxPixels {
		_, _, err = image.Decode(bytes.NewReader(data))
	}
	switch {
	case err == nil:
		found.MediaType, found.Width, found.Height = "image/"+format, config.Width, config.Height
	case !errors.Is(err, image.ErrFormat):
		found.Damage = err
	case !isUnreadableFormat(string(data[:min(len(data), 512)])):
		found.Damage = errors.New("bytes that are no known image format")
	}
	return found
}

// isUnreadableFormat recognises SVG, AVIF, HEIF, TIFF and JPEG XL, which are images all the same.
func isUnreadableFormat(head string) bool {
	return containsAny(head, "<svg", "ftyp", "JXL ") || hasAnyPrefix(head, "II*\x00", "MM\x00*", "\xff\x0a")
}

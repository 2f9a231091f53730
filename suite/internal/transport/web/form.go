package web

import (
	"bytes"
	"cmp"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// encodeForm writes to memory, which cannot fail.
func encodeForm(form []engine.FormField, boundary string) (body []byte, contentType string) {
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	_ = writer.SetBoundary(boundary) // An empty one is refused, which leaves the random one.
	for _, field := range form {
		header, content := textproto.MIMEHeader{"Content-Disposition": {`form-data; name="` + field.Name + `"`}}, []byte(field.Value)
		if field.Content != nil {
			header.Set("Content-Disposition", multipart.FileContentDisposition(field.Name, field.Value))
			field.Type, content = audioType(field), field.Content
		}
		if field.Type != "" {
			header.Set("Content-Type", field.Type)
		}
		part, _ := writer.CreatePart(header)
		_, _ = part.Write(content)
	}
	_ = writer.Close()
	return buffer.Bytes(), writer.FormDataContentType()
}

func audioType(file engine.FormField) string {
	extension := strings.ToLower(path.Ext(file.Value))
	if extension == ".wav" {
		// Systems disagree on this one, and it is the type that servers know best.
		return cmp.Or(file.Type, "audio/wav")
	}
	return cmp.Or(file.Type, mime.TypeByExtension(extension), "application/octet-stream")
}

// renamed is what tells curl to send the user's file under another name, if it goes by one.
func renamed(file engine.FormField) string {
	if file.Value == filepath.Base(file.Path) {
		return ""
	}
	return ";filename=" + strconv.Quote(file.Value)
}

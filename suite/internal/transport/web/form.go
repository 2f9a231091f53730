package web

import (
	"bytes"
	"cmp"
	"mime"
	"mime/multipart"
	"net/textproto"
	"path"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// encodeForm writes to memory, which cannot fail.
func encodeForm(form []engine.FormField) (body []byte, contentType string) {
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	for _, field := range form {
		if field.Content == nil {
			_ = writer.WriteField(field.Name, field.Value)
			continue
		}
		part, _ := writer.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(field.Name, field.Value)},
			"Content-Type":        {audioType(field)},
		})
		_, _ = part.Write(field.Content)
	}
	_ = writer.Close()
	return buffer.Bytes(), writer.FormDataContentType()
}

func audioType(file engine.FormField) string {
	extension := strings.ToLower(path.Ext(file.Value))
	if extension == ".wav" {
		// Systems disagree on this one, and it is the type that servers know best.
		return "audio/wav"
	}
	return cmp.Or(mime.TypeByExtension(extension), "application/octet-stream")
}

package rest

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"mime/multipart"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

const (
	maxFormFields = 100
	maxFieldBytes = 16 << 10
)

func (c call) transcribe(model *config.Model) error {
	audio, err := c.readForm()
	if err != nil {
		return err
	}
	in := formInput(c.r.PostForm)
	if err := validate(c.route.Requests[model.Kind], map[string]any(in)); err != nil {
		return err
	}
	if named := in.Text("model"); named != "" && named != model.ID {
		return core.Invalid("model: the form names %.100q, but this request goes to %q", named, model.ID)
	}
	format := cmp.Or(in.Text("response_format"), "json")
	if formats := []string{"json", "verbose_json", "text", "srt", "vtt"}; !slices.Contains(formats, format) {
		return core.Invalid("response_format: expected one of %s, got %.40q", strings.Join(formats, ", "), format)
	}
	if _, err := c.AwaitLatency(c.r.Context(), model); err != nil {
		return err
	}
	transcript, err := c.Transcribe(model, in, audio, in.Text("file"))
	if err != nil {
		return err
	}
	return c.sendTranscript(model, transcript, format)
}

// readForm listens to the file as it arrives. It leaves the other fields in the
// request's PostForm, with the file's name under "file".
func (c call) readForm() (audio backend.Audio, err error) {
	const form = "the multipart form"
	parts, err := c.r.MultipartReader()
	if err != nil {
		return audio, wire.ReadFailure(err, form)
	}
	c.r.PostForm = url.Values{}
	for range maxFormFields + 1 {
		part, err := parts.NextPart()
		switch {
		case err == io.EOF: //nolint:errorlint // A wrapped EOF means that the form was cut short.
			return audio, nil
		case err != nil:
			return audio, wire.ReadFailure(err, form)
		case part.FormName() != "file":
			err = c.readField(part)
		case c.r.PostForm.Has("file"):
			return audio, core.Invalid("file: send one file, not several")
		default:
			c.r.PostForm.Set("file", part.FileName())
			audio, err = listen(part)
		}
		if err != nil {
			return audio, wire.ReadFailure(err, form)
		}
	}
	return audio, core.Invalid("%s has more than %d fields", form, maxFormFields)
}

func listen(part *multipart.Part) (backend.Audio, error) {
	audio, err := backend.Listen(part)
	switch {
	case !errors.Is(err, backend.ErrNotAudio):
		return audio, err
	case part.FileName() == "":
		return audio, core.Invalid("file: expected an uploaded file, got a text field; with curl, write -F file=@PATH")
	}
	return audio, core.Invalid("file: %v", err)
}

func (c call) readField(part *multipart.Part) error {
	if part.FileName() != "" {
		return core.Invalid("%.40q holds a file; the audio goes in the field named \"file\"", part.FormName())
	}
	value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes+1))
	if len(value) > maxFieldBytes {
		return core.Invalid("the field %.40q is longer than %d bytes", part.FormName(), maxFieldBytes)
	}
	c.r.PostForm.Add(part.FormName(), string(value))
	return err
}

// formInput gives the fields their JSON types. A browser sends an unfilled field as "".
func formInput(form url.Values) core.Input {
	in := core.Input{}
	for name, values := range form {
		if value := strings.TrimSpace(values[len(values)-1]); value != "" || name == "file" {
			in[name] = value
		}
	}
	if number, err := strconv.ParseFloat(in.Text("temperature"), 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
		in["temperature"] = json.Number(strconv.FormatFloat(number, 'g', -1, 64))
	}
	return in
}

func (c call) sendTranscript(model *config.Model, transcript backend.Transcript, format string) error {
	raw := func(mediaType, text string) error {
		c.w.Header().Set("Content-Type", mediaType+"; charset=utf-8")
		c.w.Header().Set("X-Content-Type-Options", "nosniff")
		c.w.Write([]byte(text))
		return nil
	}
	answer := wire.Object{"modelId": model.ID, "response": transcript.Text, "text": transcript.Text}
	switch format {
	case "text":
		return raw("text/plain", transcript.Text)
	case "srt":
		return raw("text/plain", transcript.SRT())
	case "vtt":
		return raw("text/vtt", transcript.VTT())
	case "verbose_json":
		answer["language"], answer["duration"], answer["segments"] = transcript.Language, transcript.Duration, transcript.Cues
	}
	return c.answer(answer)
}

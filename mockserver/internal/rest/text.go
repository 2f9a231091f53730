package rest

import (
	"net/http"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

func (c call) complete(model *config.Model, in core.Input) error {
	for _, name := range [...]string{"width", "height", "steps", "cfg_scale", "samples"} {
		if in[name] != nil {
			return c.wrongKind(http.StatusBadRequest, model, "no "+name, schemas.Image)
		}
	}
	pace, err := c.AwaitLatency(c.r.Context(), model)
	if err != nil {
		return err
	}
	completion, err := c.Complete(model, in)
	if err != nil {
		return err
	}
	if in["stream"] == true {
		c.stream(model, completion, &pace)
		return nil
	}
	buffer := wire.NewBuffer()
	defer buffer.Release()
	return c.send(finishAnswer(startAnswer(buffer, model).Quoted(completion.Text), completion).Bytes)
}

func startAnswer(buffer *wire.Buffer, model *config.Model) *wire.Buffer {
	return buffer.Raw(`{"modelId":`).Quoted(model.ID).Raw(`,"response":`)
}

func finishAnswer(buffer *wire.Buffer, completion backend.Completion) *wire.Buffer {
	prompt, answer := int64(completion.PromptTokens), int64(completion.CompletionTokens)
	return buffer.Raw(`,"finishReason":`).Quoted(completion.FinishReason).
		Raw(`,"usage":{"promptTokens":`).Int(prompt).Raw(`,"completionTokens":`).Int(answer).Raw(`,"totalTokens":`).Int(prompt + answer).Raw(`}}`)
}

var eventStreamType, noCache = []string{"text/event-stream"}, []string{"no-cache, no-transform"}

// streamBatch is how much of an unpaced stream is gathered for one write.
const streamBatch = 32 << 10

// stream sends a completion as events. It flushes only when it is about to wait.
func (c call) stream(model *config.Model, completion backend.Completion, pace *core.Pace) {
	header := c.w.Header()
	header["Content-Type"], header["Cache-Control"] = eventStreamType, noCache
	buffer := wire.NewBuffer()
	defer buffer.Release()
	opening := string(startAnswer(buffer.Raw("data: "), model).Bytes)
	buffer.Bytes = buffer.Bytes[:0]
	write := func() bool {
		_, err := c.w.Write(buffer.Bytes)
		buffer.Bytes = buffer.Bytes[:0]
		return err == nil
	}

	// Waits count from when the last token was due, so the pace does not drift.
	var due time.Time
	wait := pace.FirstToken()
	for token := range backend.Tokens(completion.Text) {
		if wait > 0 {
			if due.IsZero() {
				due = time.Now()
				header.Set("X-Accel-Buffering", "no")
			}
			due = due.Add(wait)
			if left := time.Until(due); left > 0 {
				if !write() {
					return
				}
				_ = http.NewResponseController(c.w).Flush() // A writer that cannot flush still gets every event.
				if core.Sleep(c.r.Context(), left) != nil {
					return
				}
			}
		}
		if len(buffer.Bytes) > streamBatch && !write() {
			return
		}
		buffer.Raw(opening).Quoted(token).Raw("}\n\n")
		wait = pace.NextToken()
	}
	finishAnswer(buffer.Raw(opening).Raw(`""`), completion).Raw("\n\ndata: [DONE]\n\n")
	write()
}

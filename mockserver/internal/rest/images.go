package rest

import (
	"bufio"
	"encoding/base64"
	"fmt"
	"net/http"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/schemas"
)

func (c call) paint(model *config.Model, in core.Input) error {
	if in["stream"] == true {
		return c.wrongKind(http.StatusBadRequest, model, "no stream", schemas.Text)
	}
	if _, err := c.AwaitLatency(c.r.Context(), model); err != nil {
		return err
	}
	return c.Paint(c.r.Context(), model, in, func(pictures []backend.Picture) { c.sendPictures(model, pictures) })
}

// sendPictures encodes as it writes, so that no second copy of the images is held.
func (c call) sendPictures(model *config.Model, pictures []backend.Picture) {
	c.w.Header().Set("Content-Type", "application/json")
	out := bufio.NewWriterSize(c.w, 64<<10)
	before := fmt.Sprintf(`{"modelId":%s,"response":[`, jsonvalue.Marshal(model.ID))
	for _, picture := range pictures {
		fmt.Fprint(out, before, `{"base64":"`)
		encoder := base64.NewEncoder(base64.StdEncoding, out)
		_, _ = encoder.Write(picture.PNG) // It fails only once the client has left.
		encoder.Close()
		fmt.Fprintf(out, `","seed":%d,"finishReason":"SUCCESS"}`, picture.Seed)
		before = ","
	}
	fmt.Fprint(out, "]}")
	out.Flush()
}

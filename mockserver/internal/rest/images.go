package rest

import (
	"encoding/base64"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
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
	const piece = 3 * 16 << 10 // a multiple of 3, so that only the last is padded
	c.w.Header().Set("Content-Type", "application/json")
	buffer := wire.NewBuffer()
	defer buffer.Release()
	startAnswer(buffer, model).Raw("[")
	for i, picture := range pictures {
		if i > 0 {
			buffer.Raw(",")
		}
		buffer.Raw(`{"base64":"`)
		for part := range slices.Chunk(picture.PNG, piece) {
			if buffer.Bytes = base64.StdEncoding.AppendEncode(buffer.Bytes, part); len(buffer.Bytes) > piece {
				if _, err := c.w.Write(buffer.Bytes); err != nil {
					return
				}
				buffer.Bytes = buffer.Bytes[:0]
			}
		}
		buffer.Raw(`","seed":`).Int(int64(picture.Seed)).Raw(`,"finishReason":"SUCCESS"}`)
	}
	c.w.Write(buffer.Raw("]}").Bytes)
}

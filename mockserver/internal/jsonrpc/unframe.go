package jsonrpc

import (
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// unframe hands on the messages of the answer that serve writes: those of an event stream as they come, and any other body whole.
func unframe(serve func(http.ResponseWriter), emit func(status int, message []byte)) *wire.Answer {
	answer := wire.Tap(serve, func(a *wire.Answer) wire.Sink {
		if !a.IsStream() {
			return a.Append
		}
		return wire.Split("\n", func(line []byte) {
			if message := wire.EventData(line); len(message) > 0 {
				emit(a.Status, message)
			}
		})
	})
	if len(answer.Body) > 0 {
		emit(answer.Status, answer.Body)
	}
	return answer
}

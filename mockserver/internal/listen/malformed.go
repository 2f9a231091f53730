package listen

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// inEnvelope recognises the plain text with which net/http itself refuses a request that it cannot
// parse, such as one for /resources/100%, and returns the same refusal in the standard's envelope.
// For any other bytes it returns nil. No handler sees such a request, and net/http has no hook for it.
func inEnvelope(p []byte) []byte {
	const version, plainHeaders = "HTTP/1.1 ", "Content-Type: text/plain; charset=utf-8\r\nConnection: close\r\n\r\n"
	rest, isAnswer := bytes.CutPrefix(p, []byte(version))
	if !isAnswer || len(rest) < 3 || rest[0] == '2' {
		return nil
	}
	status, _ := strconv.Atoi(string(rest[:3]))
	_, rest, _ = bytes.Cut(rest, []byte("\r\n"))
	cause, isOwn := bytes.CutPrefix(rest, []byte(plainHeaders))
	if !isOwn {
		return nil
	}
	message := "the request is not valid HTTP: " + string(cause)
	if string(cause) == "400 Bad Request" {
		message = "the request line or a header is not valid HTTP; in a path, write % as %25 and a space as %20"
	}
	body := jsonvalue.Marshal(wire.Object{"error": core.Error{Code: "malformed_request", Message: message}})
	return fmt.Appendf(nil, "%s%d %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s",
		version, status, http.StatusText(status), len(body), body)
}

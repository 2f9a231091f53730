package jsonrpc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// Refuse answers a request that was not read with a JSON-RPC error that has no id.
func Refuse(w http.ResponseWriter, status int, message string) {
	refuse(w, status, nil, failure(wire.InvalidRequest, "%s", message))
}

func refuse(w http.ResponseWriter, status int, id json.RawMessage, err *sdk.Error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	w.Write(encode(wire.Message{Version: "2.0", ID: id, Error: encode(err)}))
}

func failure(code int64, format string, args ...any) *sdk.Error {
	return &sdk.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func withData(err *sdk.Error, data any) *sdk.Error {
	err.Data = encode(data)
	return err
}

// encode is for values that are decoded JSON, or made of strings and numbers.
func encode(value any) json.RawMessage {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(data.Bytes(), []byte("\n"))
}

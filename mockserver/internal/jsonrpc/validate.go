package jsonrpc

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	sdk "github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

// maxID is the largest integer that the SDK, which reads ids as floats, gives back unchanged.
const maxID = 1 << 53

// checkEnvelope returns what is wrong with a message, and the id under which to say so.
func checkEnvelope(message *wire.Message) (json.RawMessage, *sdk.Error) {
	if message.ID != nil && message.ID[0] != '"' {
		number, err := strconv.ParseInt(string(bytes.TrimSuffix(message.ID, []byte(".0"))), 10, 64)
		if err != nil {
			return nil, failure(wire.InvalidRequest, "id must be a string or an integer")
		}
		if number > maxID || number < -maxID {
			return message.ID, failure(wire.InvalidRequest, "a numeric id must be within ±2^53")
		}
	}
	switch {
	case message.Version != "2.0":
		return message.ID, failure(wire.InvalidRequest, `a message must be an object with "jsonrpc": "2.0"`)
	case message.Method == "" && (message.ID == nil || message.Result == nil && message.Error == nil):
		return message.ID, failure(wire.InvalidRequest, "method must be a string that is not empty")
	}
	return nil, nil
}

func checkRevision(r *http.Request, message *wire.Message, revision string) *sdk.Error {
	switch header := r.Header.Get(wire.VersionHeader); {
	case !message.IsCall():
	case revision == "":
		return failure(wire.InvalidParams, "params._meta must have the string %sprotocolVersion", wire.MetaPrefix)
	case header != revision:
		return failure(wire.HeaderMismatch, "the %s header is %.40q, but params._meta has %.40q", wire.VersionHeader, header, revision)
	case !slices.Contains(mcp.SupportedProtocolVersions(), revision):
		return withData(failure(wire.UnsupportedVersion, "unsupported protocol version %.40q", revision),
			mcp.UnsupportedProtocolVersionData{Supported: mcp.SupportedProtocolVersions(), Requested: revision})
	}
	return nil
}

func checkCall(message *wire.Message, routing wire.Routing, stateless bool) *sdk.Error {
	known, subject := true, ""
	switch message.Method {
	case "tools/list", "resources/list", "resources/templates/list", "prompts/list", "completion/complete":
	case "tools/call", "prompts/get":
		subject = "name"
	case "resources/read":
		subject = "uri"
	case "initialize", "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe":
		known = !stateless
	case "server/discover", wire.Listen:
		known = stateless
	default:
		known = false
	}
	switch {
	case !known:
		return failure(wire.MethodNotFound, "there is no method %.200q at this protocol version", message.Method)
	case hasParams(message) && message.Params[0] != '{':
		return failure(wire.InvalidParams, "params must be an object")
	case subject != "" && routing.Subject(message.Method) == "":
		return failure(wire.InvalidParams, "params.%s must be a string that is not empty", subject)
	case message.Method == "initialize":
		var params mcp.InitializeParams
		if json.Unmarshal(message.Params, &params) != nil || params.ProtocolVersion == "" {
			return failure(wire.InvalidParams, "params must have the string protocolVersion, and the objects capabilities and clientInfo")
		}
	}
	return nil
}

func hasParams(message *wire.Message) bool {
	return message.Params != nil && string(message.Params) != "null"
}

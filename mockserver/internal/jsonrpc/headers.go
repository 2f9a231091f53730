package jsonrpc

import (
	"encoding/json"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func (c *call) checkMediaTypes() error {
	if mediaType, _, _ := mime.ParseMediaType(c.r.Header.Get("Content-Type")); mediaType != "application/json" {
		return refusal(http.StatusUnsupportedMediaType, "Content-Type must be application/json")
	}
	if !c.accepts("application/json", "application/*") || !c.accepts(wire.EventStream, "text/*") {
		return refusal(http.StatusBadRequest, "Accept must have both application/json and %s", wire.EventStream)
	}
	return nil
}

func (c *call) accepts(mediaType, family string) bool {
	for item := range strings.SplitSeq(strings.Join(c.r.Header["Accept"], ","), ",") {
		item, _, _ = strings.Cut(strings.ToLower(item), ";")
		if item = strings.TrimSpace(item); item == mediaType || item == family || item == "*/*" {
			return true
		}
	}
	return false
}

// checkHeaders compares the headers of a stateless request with the parts of its body that they mirror.
func (c *call) checkHeaders(subject string) error {
	if err := c.checkHeader(wire.MethodHeader, c.method); err != nil || subject == "" {
		return err
	}
	if err := c.checkHeader(wire.NameHeader, subject); err != nil || c.method != "tools/call" || wire.OverStdio(c.r) {
		return err
	}
	if tool, err := c.Tool(subject); err == nil {
		return c.checkArgumentHeaders(tool.InputSchema, c.params["arguments"])
	}
	return nil
}

// checkArgumentHeaders follows x-mcp-header. It passes over an invalid annotation, which is for clients to reject.
func (c *call) checkArgumentHeaders(schema object, value any) error {
	name, primitive := text(schema["x-mcp-header"]), slices.Contains([]string{"string", "integer", "boolean"}, text(schema["type"]))
	if primitive && httpguts.ValidHeaderFieldName(name) {
		return c.checkHeader("Mcp-Param-"+name, value)
	}
	for name, property := range jsonvalue.Object(schema["properties"]) {
		if err := c.checkArgumentHeaders(jsonvalue.Object(property), jsonvalue.Object(value)[name]); err != nil {
			return err
		}
	}
	return nil
}

// checkHeader wants the header once if there is a value, and otherwise not at all.
func (c *call) checkHeader(name string, value any) error {
	sent := c.r.Header.Values(name)
	if value == nil && len(sent) == 0 || len(sent) == 1 && mirrors(name, sent[0], value) {
		return nil
	}
	return failure(wire.HeaderMismatch, "the %s header is %.100q, but the body has %.100s", name, sent, encode(value))
}

func mirrors(name, header string, value any) bool {
	if name != wire.MethodHeader {
		header = wire.DecodeHeader(header)
	}
	switch value := value.(type) {
	case json.Number:
		want, _ := value.Float64()
		got, err := strconv.ParseFloat(header, 64)
		return err == nil && got == want
	case bool:
		return header == strconv.FormatBool(value)
	}
	return value == header
}

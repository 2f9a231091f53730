package rest

import (
	"bytes"
	"errors"
	"net/http"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

// readInput decodes the body and checks it against schema, if there is one. No body counts as {}.
// The Content-Type is not consulted, because curl -d labels JSON as a form.
func (c call) readInput(schema *schemas.Schema) (core.Input, error) {
	data, err := wire.ReadBody(c.r)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return core.Input{}, validate(schema, map[string]any{})
	}
	if len(data) > 256<<10 {
		decodingLarge.Lock()
		defer decodingLarge.Unlock()
	}
	document, err := schemas.Decode(data)
	if err != nil {
		return nil, core.Errorf(http.StatusBadRequest, "invalid_json", "the body is not valid JSON: %v%s", err, c.jsonHint(data, err))
	}
	if len(document.Duplicates) > 0 {
		return nil, core.Invalid("%.100q is given twice", document.Duplicates[0][1:])
	}
	return jsonvalue.Object(document.Value), validate(schema, document.Value)
}

// decodingLarge lets one large body at a time be decoded: 4 MiB of tiny values takes twenty times that.
var decodingLarge sync.Mutex

func (c call) jsonHint(data []byte, err error) string {
	switch syntax, ok := errors.AsType[*jsonvalue.SyntaxError](err); {
	case ok && bytes.HasPrefix(data[syntax.Offset:], []byte("//")):
		return "; JSON has no comments, so leave out those of the standard's examples"
	case c.r.Header.Get("Content-Encoding") != "":
		return "; Content-Encoding is not supported, so send the body uncompressed"
	case data[0] == '\'':
		return "; the shell passed the single quotes on, so put the body in a file and use -d @FILE"
	}
	return ""
}

func validate(schema *schemas.Schema, value any) error {
	if schema == nil {
		return nil
	}
	violations := check(schema, value)
	if len(violations) == 0 {
		return nil
	}
	causes := make([]string, len(violations))
	for i, violation := range violations {
		if causes[i] = strings.TrimPrefix(violation.String(), "/"); violation.Pointer == "" {
			causes[i] = "the body: " + causes[i]
		}
	}
	return core.Invalid("%s", strings.Join(causes, "; "))
}

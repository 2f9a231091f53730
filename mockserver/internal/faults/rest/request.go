package rest

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	server "github.com/mcpconform/mcpconform/mockserver/internal/rest"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	"github.com/mcpconform/mcpconform/schemas"
)

// endpoint is the id of the endpoint that the request is for, or "" for a request that the standard does not describe.
func endpoint(c *Call) string {
	return server.Resolve(c.Request.Method, c.Request.URL.EscapedPath()).Endpoint
}

// subject is the model, tool, resource or module that the path names, or "".
func subject(c *Call) string {
	return server.Resolve(c.Request.Method, c.Request.URL.EscapedPath()).Subject
}

// reroute sends the call to another endpoint or subject.
func reroute(c *Call, endpointID, subject string) {
	endpoint := schemas.EndpointByID(endpointID)
	before, parameter, _ := strings.Cut(endpoint.Path, "{")
	_, after, _ := strings.Cut(parameter, "}")
	c.Request = c.Request.Clone(c.Request.Context())
	c.Request.Method = endpoint.Method
	c.Request.URL.Path, c.Request.URL.RawPath = before+subject+after, before+url.PathEscape(subject)+after
}

// ask sends the server a request of the fault's own, with the caller's credentials.
// It returns the object of a successful answer, and otherwise nil.
func ask(c *Call, endpointID, subject string) Object {
	aside := *c
	reroute(&aside, endpointID, subject)
	aside.SetBody(nil)
	aside.Request.Header.Del("Content-Type")
	if answer := aside.Record(); answer.Status < http.StatusMultipleChoices {
		return As[Object](Decode(answer.Body))
	}
	return nil
}

// thenAsk leaves the answer alone, and sends its subject to another endpoint.
func thenAsk(endpointID string) Rewriting {
	return func(_ *Answer, c *Call) { ask(c, endpointID, subject(c)) }
}

// fields is the request's JSON object, or nil when it has none.
func fields(c *Call) Object { return As[Object](c.Field()) }

// formField returns one field of a multipart request.
func formField(c *Call, name string) (value string, found bool) {
	_, parameters, _ := mime.ParseMediaType(c.Request.Header.Get("Content-Type"))
	form := multipart.NewReader(bytes.NewReader(c.Body()), parameters["boundary"])
	for {
		part, err := form.NextPart()
		if err != nil {
			return "", false
		}
		if part.FormName() == name {
			data, err := io.ReadAll(part)
			return string(data), err == nil
		}
	}
}

// on picks endpoints by id, or by the start of one: "modules." is all four.
func on(ids ...string) Condition {
	return func(c *Call) bool {
		asked := endpoint(c)
		return slices.ContainsFunc(ids, func(id string) bool {
			return id == asked || strings.HasSuffix(id, ".") && strings.HasPrefix(asked, id)
		})
	}
}

// sends picks requests whose JSON object has the field.
func sends(name string) Condition {
	return func(c *Call) bool {
		_, found := fields(c)[name]
		return found
	}
}

// sendsNumber picks requests with a number in the field that passes the test.
func sendsNumber(name string, test func(float64) bool) Condition {
	return func(c *Call) bool {
		value, err := As[json.Number](c.Field(name)).Float64()
		return err == nil && test(value)
	}
}

func sendsFormField(name string) Condition {
	return func(c *Call) bool {
		_, found := formField(c, name)
		return found
	}
}

var inference = on("inference.")

func upload(c *Call) bool        { return inference(c) && wire.IsUpload(c.Request) }
func prompted(c *Call) bool      { return inference(c) && !upload(c) }
func streamed(c *Call) bool      { return prompted(c) && c.Field("stream") == true }
func unstreamed(c *Call) bool    { return prompted(c) && !streamed(c) }
func emptyBody(c *Call) bool     { return len(c.Body()) == 0 }
func malformedJSON(c *Call) bool { return !upload(c) && !emptyBody(c) && !json.Valid(c.Body()) }

func acceptsGzip(c *Call) bool {
	return strings.Contains(c.Request.Header.Get("Accept-Encoding"), "gzip")
}

package faults

import (
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"mime/multipart"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/rest"
	"github.com/mcpconform/mcpconform/schemas"
)

// endpoint is the id of the endpoint that the request is for, or "" for a request that the standard does not describe.
func (c *Call) endpoint() string {
	return rest.EndpointID(c.Request.Method, c.Request.URL.EscapedPath())
}

// subject is the model, tool, resource or module that the path names, or "".
func (c *Call) subject() string {
	id := c.endpoint()
	if id == "" {
		return ""
	}
	before, after := aroundParameter(schemas.EndpointByID(id))
	return strings.TrimSuffix(strings.TrimPrefix(c.Request.URL.Path, before), after)
}

func aroundParameter(endpoint schemas.Endpoint) (before, after string) {
	before, parameter, _ := strings.Cut(endpoint.Path, "{")
	_, after, _ = strings.Cut(parameter, "}")
	return before, after
}

// fields is the request's JSON object, or nil when it has none.
func (c *Call) fields() object {
	fields, _ := decode(c.Body()).(object)
	return fields
}

// formField returns one field of a multipart request.
func (c *Call) formField(name string) (value string, found bool) {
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

func always(*Call) bool { return true }

// on picks endpoints by id, or by the start of one: "modules." is all four.
func on(ids ...string) condition {
	return func(c *Call) bool {
		endpoint := c.endpoint()
		return slices.ContainsFunc(ids, func(id string) bool {
			return id == endpoint || strings.HasSuffix(id, ".") && strings.HasPrefix(endpoint, id)
		})
	}
}

func method(name string) condition {
	return func(c *Call) bool { return c.Request.Method == name }
}

func allOf(conditions ...condition) condition {
	return func(c *Call) bool {
		return !slices.ContainsFunc(conditions, func(holds condition) bool { return !holds(c) })
	}
}

func not(holds condition) condition {
	return func(c *Call) bool { return !holds(c) }
}

// sends picks requests whose JSON object has the field.
func sends(name string) condition {
	return func(c *Call) bool {
		_, found := c.fields()[name]
		return found
	}
}

// sendsNumber picks requests with a number in the field that passes the test.
func sendsNumber(name string, test func(float64) bool) condition {
	return func(c *Call) bool {
		value, isNumber := asNumber(c.fields()[name])
		return isNumber && test(value)
	}
}

func sendsFormField(name string) condition {
	return func(c *Call) bool {
		_, found := c.formField(name)
		return found
	}
}

func emptyBody(c *Call) bool { return len(c.Body()) == 0 }

func malformedJSON(c *Call) bool { return !upload(c) && !emptyBody(c) && !json.Valid(c.Body()) }

func inference(c *Call) bool { return on("inference.")(c) }

func upload(c *Call) bool {
	return inference(c) && strings.HasPrefix(strings.ToLower(c.Request.Header.Get("Content-Type")), "multipart/")
}

func prompted(c *Call) bool { return inference(c) && !upload(c) }

func streamed(c *Call) bool { return prompted(c) && c.fields()["stream"] == true }

func unstreamed(c *Call) bool { return prompted(c) && !streamed(c) }

func acceptsGzip(c *Call) bool {
	return strings.Contains(c.Request.Header.Get("Accept-Encoding"), "gzip")
}

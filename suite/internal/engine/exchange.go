package engine

import (
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
)

// Exchange is a recorded exchange, or a request that was not sent. All its
// methods are safe on both.
type Exchange struct {
	reports.Exchange
	credentials Credentials
	// planned marks a request that a dry run only listed.
	planned bool
	// missing is why a wanted request was not sent.
	missing *gap
	// spoiledBy is the id of the gate that faulted the exchange.
	spoiledBy string
	faulted   []faultedMember

	decoder  *decoder
	decoded  *schemas.Document
	decodeOK bool
	notJSON  error
}

type faultedMember struct{ pointer, check string }

// Sent reports whether the request went out.
func (x *Exchange) Sent() bool { return x.ID != 0 }

// Whole reports whether a complete answer came back.
func (x *Exchange) Whole() bool { return x.Response != nil && x.Trouble == nil }

// Status is the HTTP status, or 0 when no answer began.
func (x *Exchange) Status() int {
	if x.Response == nil {
		return 0
	}
	return x.Response.Status
}

// OK reports whether the answer began with a 2xx. A dry run takes that for granted.
func (x *Exchange) OK() bool { return x.planned || x.Status()/100 == 2 }

// Denied reports whether the status is 401 or 403.
func (x *Exchange) Denied() bool {
	return x.Status() == http.StatusUnauthorized || x.Status() == http.StatusForbidden
}

// Refused reports whether authentication or throttling stood between the request and its endpoint.
func (x *Exchange) Refused() bool {
	switch x.Status() {
	case http.StatusTooManyRequests:
		return true
	case http.StatusUnauthorized:
		return x.credentials == UsersCredentials
	case http.StatusForbidden:
		return x.credentials == UsersCredentials && !x.Invalid
	}
	return false
}

// Header is the answer's first value for a header.
func (x *Exchange) Header(name string) string {
	if x.Response == nil {
		return ""
	}
	return x.Response.Header.Get(name)
}

// MediaType is the answer's Content-Type in lower case, without parameters.
func (x *Exchange) MediaType() string { return MediaType(x.Header("Content-Type")) }

// MediaType strips a Content-Type of its parameters and letter case.
func MediaType(contentType string) string {
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// Body is the answer's body.
func (x *Exchange) Body() []byte {
	if x.Response == nil {
		return nil
	}
	return x.Response.Body
}

// Label names the exchange in a message.
func (x *Exchange) Label() string {
	if x.Endpoint != "" {
		return x.Endpoint
	}
	return strings.TrimSpace(x.Request.Method + " " + x.Request.URL)
}

// hindrance says why the exchange cannot be judged as its endpoint's answer, or is nil.
func (x *Exchange) hindrance() *gap {
	switch {
	case x.missing != nil:
		return x.missing
	case x.spoiledBy != "":
		return &gap{blockedBy: x.spoiledBy}
	case x.Trouble != nil && x.Trouble.Kind == reports.Unjudgeable:
		return &gap{reason: x.Trouble.Message}
	case x.Status() == http.StatusTooManyRequests:
		return &gap{reason: "the server's rate limit was exhausted"}
	case x.Refused():
		return &gap{reason: fmt.Sprintf("the server refused the request with %d; give credentials that it accepts with --token or --header", x.Status())}
	}
	return nil
}

// Document is the body decoded strictly as JSON. Do not keep a large one.
func (x *Exchange) Document() (schemas.Document, error) {
	if x.decoder == nil {
		return schemas.Decode(nil)
	}
	return x.decoder.decode(x)
}

// JSONError says why the body is not one JSON value, or is nil.
func (x *Exchange) JSONError() error {
	if x.decodeOK {
		return nil
	}
	_, err := x.Document()
	return err
}

// Value is the decoded body, or nil when it is not JSON.
func (x *Exchange) Value() any {
	document, _ := x.Document()
	return document.Value
}

// Field is the member at a path of object keys in the body, and whether it is there.
func (x *Exchange) Field(keys ...string) (any, bool) { return Field(x.Value(), keys...) }

// Text is the string at a path of object keys in the body, or empty.
func (x *Exchange) Text(keys ...string) string { return Text(x.Value(), keys...) }

// Field is the member at a path of object keys in a value, and whether it is there.
func Field(value any, keys ...string) (any, bool) {
	for _, key := range keys {
		object, _ := value.(map[string]any)
		var present bool
		if value, present = object[key]; !present {
			return nil, false
		}
	}
	return value, true
}

// Text is the string at a path of object keys in a value, or empty.
func Text(value any, keys ...string) string {
	member, _ := Field(value, keys...)
	text, _ := member.(string)
	return text
}

// smallBody is the size up to which a decoded body is kept for good.
const smallBody = 16 << 10

// decoder keeps at most one large decoded body, since decoding multiplies its size.
type decoder struct {
	mu    sync.Mutex
	large *Exchange
}

func (d *decoder) decode(x *Exchange) (schemas.Document, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if x.notJSON != nil {
		return schemas.Document{}, x.notJSON
	}
	if x.decoded != nil {
		return *x.decoded, nil
	}
	if len(x.Body()) > smallBody {
		if d.large != nil {
			d.large.decoded = nil
		}
		d.large = x
	}
	document, err := schemas.Decode(x.Body())
	x.decoded, x.notJSON, x.decodeOK = &document, err, err == nil
	return document, err
}

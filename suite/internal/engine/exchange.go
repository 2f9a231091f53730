package engine

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/reports"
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

	decoder *decoder
	parsed  *parsedBody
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

// Faulted reports whether a must check has found fault with the body, or a gate with any of it.
func (x *Exchange) Faulted() bool { return x.spoiledBy != "" || len(x.faulted) > 0 }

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

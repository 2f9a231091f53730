package engine

import (
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/reports"
)

// Exchange is a recorded exchange, or a request that was not sent. All its
// methods are safe on both.
type Exchange struct {
	reports.Exchange
	asked *Request
	// planned marks a request that a dry run only listed.
	planned bool
	// missing is why a request was not sent, or why its answer proves nothing.
	missing *obstacle
	// basis holds the exchanges without which this one shows nothing.
	basis []*Exchange

	// blockedBy is the first blocking check that found it wrong, and brokeMust the first must.
	blockedBy, brokeMust string
	// readable is set when the user skipped that check, and only a part of the answer was wrong.
	readable     bool
	wrongMembers []wrongMember
	// wrongBody is set when a must found the body, or a member of it, wrong.
	wrongBody bool

	cache *cache
	memo  *sync.Map
}

type wrongMember struct{ pointer, check string }

// Recorded implements Subject.
func (x *Exchange) Recorded() *Exchange { return x }

// Asked is the request as its probe made it.
func (x *Exchange) Asked() *Request { return x.asked }

// DependsOn says that the exchange shows nothing unless others can be judged. A refusal, for
// one, proves a rule only beside the same request, made correctly, that succeeded.
func (x *Exchange) DependsOn(others ...Subject) {
	for _, other := range others {
		x.basis = append(x.basis, other.Recorded())
	}
}

// Invalidate keeps the exchange from the checks, which are not run for that reason.
func (x *Exchange) Invalidate(reason string) *Exchange {
	x.missing = &obstacle{reason: reason}
	return x
}

// InvalidateBy is Invalidate where the reason is what went wrong with another exchange.
func (x *Exchange) InvalidateBy(cause *Exchange) *Exchange {
	x.missing = &obstacle{exchange: cause}
	return x
}

// prefixCommand has the command that repeats the request set up its state first.
func (x *Exchange) prefixCommand() {
	if earlier := x.asked.Follows; earlier != nil && earlier.Sent() {
		x.Curl = earlier.Curl + " && " + x.Curl
	}
}

// TimedOut reports whether the answer did not come, or did not end, in time.
func (x *Exchange) TimedOut() bool { return x.Trouble != nil && x.Trouble.Kind == reports.TimedOut }

// Failure says why no whole answer came, or is empty.
func (x *Exchange) Failure() string {
	if x.Trouble == nil {
		return ""
	}
	return x.Trouble.Message
}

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
		return x.asked.Credentials == UsersCredentials
	case http.StatusForbidden:
		return x.asked.Credentials == UsersCredentials && !x.Invalid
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

// FoundWrong reports whether a must has found the body wrong, or a blocking check any of the answer.
func (x *Exchange) FoundWrong() bool { return x.blockedBy != "" || x.wrongBody }

// Usable reports whether a check could judge the exchange now.
func (x *Exchange) Usable() bool { return x.Sent() && x.obstacle() == nil }

// Label names the exchange in a message.
func (x *Exchange) Label() string {
	if x.Endpoint != "" {
		return x.Endpoint
	}
	return strings.TrimSpace(x.Request.Method + " " + x.Request.URL)
}

// obstacle says why the exchange cannot be judged as its endpoint's answer, or is nil.
func (x *Exchange) obstacle() *obstacle {
	if x.blockedBy != "" && x.missing == nil {
		return &obstacle{check: x.blockedBy}
	}
	return x.unanswered()
}

// unanswered is obstacle apart from what checks have found.
func (x *Exchange) unanswered() *obstacle {
	switch {
	case x.missing != nil:
		return x.missing
	case x.Trouble != nil && x.Trouble.Kind == reports.Unjudgeable:
		return &obstacle{reason: x.Trouble.Message}
	case x.Status() == http.StatusTooManyRequests:
		return &obstacle{reason: "the server's rate limit was exhausted"}
	case x.Refused():
		return &obstacle{reason: fmt.Sprintf("the server refused the request with %d; give credentials that it accepts with --token or --header", x.Status())}
	}
	return nil
}

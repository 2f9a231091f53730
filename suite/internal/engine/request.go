package engine

import (
	"net/http"
	"time"

	"github.com/mcpconform/mcpconform/reports"
)

// Credentials says which credentials a request carries.
type Credentials uint8

// A request carries the user's credentials unless it tests authentication.
const (
	UsersCredentials Credentials = iota
	NoCredentials
	WrongCredentials
	// OtherAudience is the token that the user holds for another server.
	OtherAudience
)

// Request is one thing for a Session to send.
type Request struct {
	// Probe and Effect are filled in by the step that sends it.
	Probe  string
	Effect Effect
	// Step and Subject tell it from the probe's other requests, and find its answer in a stored report.
	Step, Subject string
	Endpoint      string
	// Group names what does the work, where that is not the whole server. Once it has timed out, never having answered, it is not asked again.
	Group string

	Method string
	// Path is already escaped and follows the target's base path. Empty means the URL as the user gave it.
	Path string
	// FromRoot puts Path straight after the target's origin instead.
	FromRoot bool
	// Origin takes the place of the target's, which only --oauth allows. Nothing of the user's is sent there.
	Origin string
	Header http.Header
	Body   []byte
	// Cuts are the offsets at which Body is sent in pieces, with a pause at each. Over HTTP it is then chunked.
	Cuts []int
	// Form is sent as multipart/form-data in place of Body.
	Form []FormField
	// Boundary separates the parts of Form. Empty means a random one.
	Boundary    string
	Credentials Credentials

	// Inference marks a call that may cost the server's owner money.
	Inference bool
	// Invalid marks a request that is wrong on purpose, so a 403 is an answer and not a refusal.
	Invalid bool
	// Cleanup requests are sent even after the run has stopped.
	Cleanup bool
	// Lasting marks a change to the server's state. Its answer is awaited for a while past
	// the time limit or an interrupt, so that the change cannot land after the clean-up.
	Lasting bool
	// Alone marks a request that overlaps with no other, to a server that was just seen to work. If the server
	// then stops answering, that is this request's trouble, for a check to find, and not merely the end of the run.
	Alone bool
	// Unwitnessed narrows Alone where the server was not just seen to work: it has to take the request, and then give no answer.
	Unwitnessed bool
	// Vital marks the read that best shows whether the server still serves this run.
	Vital bool
	// Nested marks a request that one in flight is waiting for, so it needs no turn of its own.
	Nested bool
	// Repeatable marks a POST that has no effect, so it may share a connection as a GET does.
	Repeatable bool
	// Follows is the request that set up the state which this one depends on. The command that reproduces it runs both.
	Follows *Exchange
	// Lost is the exchange in which the connection that this request needs was lost. It is then not sent.
	Lost *Exchange
	// Unhealthy marks a request to which 503 is a legal answer, not a reason to wait.
	Unhealthy bool
	// Enough ends the reading of an event stream once it returns true for the body so far.
	// It is first asked when the headers arrive.
	Enough func(body []byte) bool
	// Watch is Enough for an answer in which the server may make requests of its own. reply sends the answer to one, beside
	// the request in flight. In a replay, Watch sees the whole recorded answer once.
	Watch func(body []byte, reply func(Request)) (enough bool)
	// Listen ends the reading of an event stream after this long, without that being trouble.
	Listen time.Duration
	// Until ends an exchange when it is closed, without that being trouble. Such a request is never repeated.
	Until <-chan struct{}
	// Settled, when set, has the request repeated for a short while until it returns true.
	Settled func(*Exchange) bool
	// Extra is for a protocol's own use.
	Extra any
}

// FormField is one part of a multipart form: a value, or a file when Content is set.
type FormField struct {
	Name, Value string
	Content     []byte
	// Path is where the user keeps the file. It is empty for the suite's own sample.
	Path string
	// Type is the part's Content-Type. Empty means none for a value, and for a file what its name tells.
	Type string
}

// Transport carries requests to a target.
type Transport interface {
	// Describe fills in x.Request and x.Curl, without secrets, and sends nothing.
	Describe(req *Request, x *reports.Exchange)
	// Send records each attempt at a request in the session, and returns the last, or an exchange that says why there was none.
	Send(s *Session, req *Request) *Exchange
	// Pause waits, unless the run is interrupted.
	Pause(time.Duration)
}

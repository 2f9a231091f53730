package result

import (
	"encoding/json"
	"net/http"
	"slices"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/internal/lists"
)

// Exchange is one request and what came back.
type Exchange struct {
	// ID is the exchange's place in Report.Exchanges, counted from 1.
	ID int `json:"id"`
	// Probe, Step and Subject say why it was sent, and identify it within a run.
	Probe   string `json:"probe"`
	Step    string `json:"step,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Endpoint is "GET /model/{modelId}" or a JSON-RPC method; it is empty for a route that no standard names.
	Endpoint string `json:"endpoint,omitempty"`
	// Inference marks a call that may have cost the server's owner money.
	Inference bool `json:"inference,omitempty"`
	// Invalid marks a request that is wrong on purpose.
	Invalid bool `json:"invalid,omitempty"`
	// Superseded marks an attempt that was sent again, after a 429 for instance.
	Superseded bool    `json:"superseded,omitempty"`
	Request    Request `json:"request"`
	// Response is absent when no answer began.
	Response *Response `json:"response,omitempty"`
	// Trouble says why the answer is missing or cut short.
	Trouble *Trouble `json:"trouble,omitempty"`
	// StartMS is counted from the start of the run.
	StartMS    float64 `json:"startMs"`
	DurationMS float64 `json:"durationMs"`
	// Curl is a shell command that sends the request again, with secrets as variables.
	Curl string `json:"curl"`
}

// Request is what was sent. Over stdio, Method is "STDIO" and URL is empty.
type Request struct {
	Method string      `json:"method"`
	URL    string      `json:"url,omitempty"`
	Header http.Header `json:"header,omitempty"`
	Body   Body        `json:"body,omitempty"`
}

// Response is what came back, after decompression. Over stdio, Status is 0.
type Response struct {
	Status int         `json:"status"`
	Proto  string      `json:"proto,omitempty"`
	Header http.Header `json:"header,omitempty"`
	Body   Body        `json:"body,omitempty"`
	// Chunks is how an event stream arrived.
	Chunks []Chunk `json:"chunks,omitempty"`
	// Images are the pictures found inline in Body.
	Images []Image `json:"images,omitempty"`
}

// Chunk is one read from a stream: the body up to End had arrived AtMS after the request began.
type Chunk struct {
	AtMS float64 `json:"atMs"`
	End  int     `json:"end"`
}

// Image locates an inline picture: Pointer leads to a base64 string or a data URL in the body.
type Image struct {
	Pointer   string `json:"pointer"`
	MediaType string `json:"mediaType"`
	Width     int    `json:"width"`
	Height    int    `json:"height"`
}

// TroubleKind sorts the ways in which an exchange can end without a whole answer.
type TroubleKind string

const (
	// TimedOut means the answer did not end in time while the server was up.
	TimedOut TroubleKind = "timed-out"
	// Broken means the connection dropped, or carried invalid HTTP, while the server was up.
	Broken TroubleKind = "broken"
	// Unjudgeable means the answer is missing and the endpoint may not be to blame:
	// the server went down, the run was interrupted, or a limit of ours was reached.
	Unjudgeable TroubleKind = "unjudgeable"
)

// Trouble is why an exchange has no whole answer.
type Trouble struct {
	Kind    TroubleKind `json:"kind"`
	Message string      `json:"message"`
}

// Body is raw bytes. In JSON it is a string when it is valid UTF-8, else
// {"base64": "…"}, so that a badly encoded answer stays evidence.
type Body []byte

type binaryBody struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (b Body) MarshalJSON() ([]byte, error) {
	if utf8.Valid(b) {
		return json.Marshal(string(b))
	}
	return json.Marshal(binaryBody{b})
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *Body) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		var binary binaryBody
		err := json.Unmarshal(data, &binary)
		*b = binary.Base64
		return err
	}
	var text string
	err := json.Unmarshal(data, &text)
	*b = Body(text)
	return err
}

// Exchange returns the exchange with the given id, or nil.
func (r *Report) Exchange(id int) *Exchange {
	if id < 1 || id > len(r.Exchanges) {
		return nil
	}
	return &r.Exchanges[id-1]
}

// Endpoints places a check at its own endpoint, else where it was broken, else where it held.
// The empty name stands for a route that no standard names, or for no one route.
func (r *Report) Endpoints(c *Check) []string {
	if c.Endpoint != "" {
		return []string{c.Endpoint}
	}
	ids := c.Evidence
	if c.Broken() {
		ids = lists.Map(c.Findings, func(f Finding) int { return f.Exchange })
	}
	var names []string
	for _, id := range ids {
		if e := r.Exchange(id); e != nil {
			names = append(names, e.Endpoint)
		}
	}
	if len(names) == 0 {
		return []string{""}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

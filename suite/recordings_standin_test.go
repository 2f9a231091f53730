package suite_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

type recordedExchange struct {
	Note, Method, Path string
	Status             int
	Headers            map[string]string `json:"response_headers"`
	Body               string            `json:"response_body"`
}

// standIn behaves as the recorded server did. Every answer is a recorded one,
// found by its note; only ids and state are filled in.
type standIn struct {
	t         *testing.T
	exchanges []recordedExchange

	mu          sync.Mutex
	active      any
	deactivated map[any]bool
	modules     map[string]string
}

func newStandIn(t *testing.T) *standIn {
	t.Helper()
	g := NewWithT(t)
	data, err := os.ReadFile("../../shared/recordings/profullstack-1.5.1.jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the recordings are not beside this checkout")
	}
	g.Expect(err).NotTo(HaveOccurred())
	s := &standIn{t: t, deactivated: map[any]bool{}, modules: map[string]string{}}
	for line := range bytes.Lines(data) {
		var exchange recordedExchange
		g.Expect(json.Unmarshal(line, &exchange)).To(Succeed())
		s.exchanges = append(s.exchanges, exchange)
	}
	s.active = s.find("GET /status", "").object()["activeModel"]
	return s
}

// find returns the first exchange for a request, or for any when that is "", whose note holds the given words.
func (s *standIn) find(request, note string) recordedExchange {
	exchange, found := s.lookUp(request, note)
	if !found {
		s.t.Errorf("nothing is recorded for %q with the note %q", request, note)
	}
	return exchange
}

func (s *standIn) lookUp(request, note string) (recordedExchange, bool) {
	for _, e := range s.exchanges {
		if (request == "" || e.Method+" "+e.Path == request) && strings.Contains(e.Note, note) {
			return e, true
		}
	}
	return recordedExchange{Status: http.StatusTeapot}, false
}

func (e recordedExchange) object() (body members) {
	_ = json.Unmarshal([]byte(e.Body), &body)
	return body
}

func (e recordedExchange) with(changes members) recordedExchange {
	body := e.object()
	maps.Copy(body, changes)
	encoded, _ := json.Marshal(body)
	e.Body = string(encoded)
	return e
}

func (s *standIn) listed(list, key string, id any) members {
	items, _ := s.find("GET /"+list, "").object()[list].([]any)
	for _, item := range items {
		if fields, _ := item.(members); fields[key] == id {
			return fields
		}
	}
	return nil
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	answer := s.answer(r, body)
	s.mu.Unlock()
	respond(w, answer.Status, rawBody{answer.Headers["content-type"], answer.Body})
}

func (s *standIn) answer(r *http.Request, body []byte) recordedExchange {
	method := strings.Replace(r.Method, http.MethodHead, http.MethodGet, 1)
	request := method + " " + r.URL.EscapedPath()
	shape, id := request, ""
	if segments := strings.Split(request, "/"); len(segments) > 2 && !slices.Contains([]string{"POST /model/infer", "POST /model/deactivate"}, request) {
		id, segments[2] = segments[2], "*"
		shape = strings.Join(segments, "/")
	}
	model, module := s.listed("models", "id", id), s.listed("modules", "name", id)
	switch {
	case method == http.MethodOptions:
		return s.find("", "CORS preflight")
	case shape == "GET /status":
		return s.find(request, "").with(members{"activeModel": s.active})
	case shape == "GET /model/*" && model != nil:
		return s.find("GET /model/gpt-4", "").with(model)
	case shape == "GET /model/*":
		return s.find("GET /model/nope", "")
	case shape == "POST /model/*/activate" && model != nil:
		s.active, s.deactivated[id] = id, false
		return s.find("", "activate, no body").with(members{"activeModel": id})
	case shape == "POST /model/*/activate":
		return s.find("", "activate unknown model")
	case shape == "POST /model/deactivate":
		s.deactivated[s.active], s.active = true, nil
		return s.find(request, "")
	case shape == "POST /model/infer" && s.active == nil:
		return s.find("", "no active model")
	case shape == "POST /model/infer":
		return s.infer(s.active, body)
	case shape == "POST /model/*/infer":
		return s.infer(id, body)
	case request == "POST /tools/template":
		return s.callTool(body)
	case shape == "GET /resources/*":
		return s.find("", "percent-encoded URI")
	case shape == "GET /modules":
		return s.listModules()
	case shape == "GET /modules/*" && module != nil:
		return s.find(request, "").with(members{"status": cmp.Or(s.modules[id], "enabled")})
	case shape == "GET /modules/*":
		return s.find("GET /modules/nope", "")
	case shape == "POST /modules/*/enable", shape == "POST /modules/*/disable":
		if module == nil {
			return s.find(strings.Replace(shape, "*", "nope", 1), "")
		}
		answer := s.find(strings.Replace(shape, "*", "mcp-module-template", 1), "")
		s.modules[id], _ = answer.object()["status"].(string)
		return answer.with(members{"name": id})
	}
	if exchange, found := s.lookUp(request, "[main]"); found {
		return exchange
	}
	return s.find("", "unknown route")
}

func (s *standIn) listModules() recordedExchange {
	listing := s.find("GET /modules", "")
	modules, _ := listing.object()["modules"].([]any)
	for _, module := range modules {
		fields, _ := module.(members)
		name, _ := fields["name"].(string)
		fields["status"] = cmp.Or(s.modules[name], "enabled")
	}
	return listing.with(members{"modules": modules})
}

func (s *standIn) callTool(body []byte) recordedExchange {
	var in members
	switch {
	case !json.Valid(body):
		return s.find("", "tool malformed JSON")
	case json.Unmarshal(body, &in) != nil || in["action"] == nil:
		return s.find("", "tool missing param")
	}
	return s.find("", "tool happy path")
}

func (s *standIn) infer(id any, body []byte) recordedExchange {
	var in members
	_ = json.Unmarshal(body, &in)
	outside := func(name string, low, high float64) bool {
		value, isNumber := in[name].(float64)
		return in[name] != nil && (!isNumber || value < low || value > high)
	}
	streams := in["stream"] == true
	switch {
	case bytes.HasPrefix(body, []byte("--")):
		return s.find("", "multipart audio json")
	case !json.Valid(body):
		return s.find("POST /model/gpt-4/infer", "malformed JSON")
	case s.listed("models", "id", id) == nil && streams:
		return s.find("", "unknown model, stream")
	case s.listed("models", "id", id) == nil:
		return s.find("POST /model/nope/infer", "")
	}
	if s.deactivated[id] {
		s.active, s.deactivated[id] = id, false
	}
	switch noPrompt := in["prompt"] == nil || in["prompt"] == ""; {
	case streams && noPrompt:
		return s.find("", "stream, missing prompt")
	case streams:
		return s.find("", "] stream")
	case noPrompt:
		return s.find("", "] missing prompt")
	case outside("temperature", 0, 2):
		return s.find("", "temperature 5")
	case outside("max_tokens", 1, 1e9):
		return s.find("", "max_tokens=-1")
	case outside("top_p", 0, 1):
		return s.find("", "top_p=1.5")
	case id == "whisper":
		return s.find("", "whisper JSON without audioFile")
	case id == "stable-diffusion" && in["samples"] == 2.0:
		return s.find("", "image, samples 2")
	case id == "stable-diffusion":
		return s.find("", "image, active model")
	}
	return s.find("", "] happy path").with(members{"modelId": id})
}

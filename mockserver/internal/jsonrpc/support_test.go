package jsonrpc

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

const lastHandshake, firstStateless = "2025-11-25", "2026-07-28"

// rig is the API of one session, called without a network.
type rig struct {
	*WithT
	api     *API
	service *core.Service
	session *core.Session
}

func newRig(t testing.TB, configuration string) *rig {
	r := &rig{WithT: NewWithT(t), service: &core.Service{Instant: true}}
	r.service.SetCatalog(r.catalog(configuration))
	r.session = r.service.NewSession()
	r.api = &API{Session: r.session, Clients: &Clients{}}
	t.Cleanup(r.session.End)
	return r
}

func (r *rig) catalog(configuration string) *core.Catalog {
	file, source, err := config.Parse("mock.yaml", []byte(configuration))
	r.Expect(err).NotTo(HaveOccurred())
	catalog, err := core.NewCatalog(file, source, nil)
	r.Expect(err).NotTo(HaveOccurred())
	return catalog
}

func (r *rig) reload(configuration string) {
	r.service.SetCatalog(r.catalog(configuration))
	r.session.State()
}

func (r *rig) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.api.ServeHTTP(w, request)
}

// newRequest takes headers as a name, a value, a name and so on.
func newRequest(ctx context.Context, method, body string, headers ...string) *http.Request {
	request := httptest.NewRequestWithContext(ctx, method, "/mcp", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json, text/event-stream")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	return request
}

type reply struct {
	status   int
	header   http.Header
	messages []string
}

func (r *rig) send(method, body string, headers ...string) *reply {
	answer := &reply{}
	w := unframe(func(w http.ResponseWriter) {
		r.ServeHTTP(w, newRequest(context.Background(), method, body, headers...))
	},
		func(_ int, message []byte) { answer.messages = append(answer.messages, string(message)) })
	answer.status, answer.header = w.Status, w.Header
	return answer
}

// at returns the value at a path, such as "result/tools/0/name", of the last message.
func (r *reply) at(path string) any { return valueAt(r.messages[len(r.messages)-1], path) }

func valueAt(message, path string) any {
	var value any
	_ = json.Unmarshal([]byte(message), &value)
	for key := range strings.SplitSeq(path, "/") {
		if items, ok := value.([]any); ok {
			var i int
			_, _ = fmt.Sscan(key, &i)
			value = items[i]
			continue
		}
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return value
}

func (r *reply) code() int {
	code, _ := r.at("error/code").(float64)
	return int(code)
}

// caller sends a request with params given as JSON, and more headers.
type caller func(method, params string, headers ...string) *reply

func requestBody(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, cmp.Or(params, "{}"))
}

func initializeBody(revision string) string {
	return requestBody("initialize", fmt.Sprintf(`{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"test","version":"1"}}`, revision))
}

// open shakes hands, and returns the id of the session.
func (r *rig) open(revision string) string {
	id := r.send(http.MethodPost, initializeBody(revision)).header.Get(wire.SessionHeader)
	r.Expect(id).NotTo(BeEmpty())
	return id
}

func (r *rig) in(session string) caller {
	return func(method, params string, headers ...string) *reply {
		return r.send(http.MethodPost, requestBody(method, params), append([]string{wire.SessionHeader, session}, headers...)...)
	}
}

// statelessBody adds what each stateless request must have to its _meta.
func statelessBody(method, params string) string {
	decoded := map[string]any{}
	decoder := json.NewDecoder(strings.NewReader(params))
	decoder.UseNumber()
	_ = decoder.Decode(&decoded)
	meta := map[string]any{wire.MetaPrefix + "protocolVersion": firstStateless, wire.MetaPrefix + "clientCapabilities": map[string]any{}}
	if given, ok := decoded["_meta"].(map[string]any); ok {
		maps.Copy(meta, given)
	}
	decoded["_meta"] = meta
	return requestBody(method, string(encode(decoded)))
}

func statelessHeaders(method, params string) []string {
	subject := wire.ParseMessage([]byte(requestBody(method, params))).Subject()
	return []string{wire.VersionHeader, string(firstStateless), wire.MethodHeader, method, wire.NameHeader, subject}
}

func (r *rig) stateless(method, params string, headers ...string) *reply {
	return r.send(http.MethodPost, statelessBody(method, params), append(statelessHeaders(method, params), headers...)...)
}

// inEachEra runs a test with a handshake client and with a stateless one.
func inEachEra(t *testing.T, configuration string, test func(r *rig, call caller)) {
	t.Run("handshake", func(t *testing.T) {
		r := newRig(t, configuration)
		test(r, r.in(r.open(lastHandshake)))
	})
	t.Run("stateless", func(t *testing.T) {
		r := newRig(t, configuration)
		test(r, r.stateless)
	})
}

package jsonrpc

import (
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func TestBadMessagesInASessionGetJSONRPCErrors(t *testing.T) {
	r := newRig(t, "")
	session := r.open(lastHandshake)
	for _, c := range []struct {
		name, body   string
		status, code int
		id           any
	}{
		{"empty", ``, 400, wire.ParseError, nil},
		{"cut short", `{"jsonrpc":"2.0","id":1,`, 400, wire.ParseError, nil},
		{"not UTF-8", requestBody("ping", "{\"a\":\"\xe9\"}"), 400, wire.ParseError, nil},
		{"not an object", `"ping"`, 400, wire.InvalidRequest, nil},
		{"no version", `{"id":1,"method":"ping"}`, 400, wire.InvalidRequest, 1.0},
		{"no method", `{"jsonrpc":"2.0","id":"a"}`, 400, wire.InvalidRequest, "a"},
		{"numeric method", `{"jsonrpc":"2.0","id":1,"method":7}`, 400, wire.InvalidRequest, 1.0},
		{"null id", `{"jsonrpc":"2.0","id":null,"method":"ping"}`, 400, wire.InvalidRequest, nil},
		{"fractional id", `{"jsonrpc":"2.0","id":1.5,"method":"ping"}`, 400, wire.InvalidRequest, nil},
		{"id that a float rounds", `{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}`, 400, wire.InvalidRequest, 9007199254740993.0},
		{"nested deeply", requestBody("ping", `{"a":`+strings.Repeat("[", 2000)+strings.Repeat("]", 2000)+`}`), 400, wire.InvalidRequest, 1.0},
		{"batch", `[` + requestBody("ping", "") + `]`, 400, wire.InvalidRequest, nil},
		{"unknown method", requestBody("tools/destroy", ""), 200, wire.MethodNotFound, 1.0},
		{"stateless method in a session", requestBody("server/discover", ""), 200, wire.MethodNotFound, 1.0},
		{"notification with an id", requestBody("notifications/initialized", ""), 200, wire.MethodNotFound, 1.0},
		{"params by position", requestBody("tools/list", "[]"), 200, wire.InvalidParams, 1.0},
		{"no params", `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`, 200, wire.InvalidParams, 1.0},
		{"no params to complete", `{"jsonrpc":"2.0","id":1,"method":"completion/complete"}`, 200, wire.InvalidParams, 1.0},
		{"arguments by position", requestBody("tools/call", `{"name":"calculator","arguments":[1]}`), 200, wire.InvalidParams, 1.0},
		{"unknown log level", requestBody("logging/setLevel", `{"level":"warn"}`), 200, wire.InvalidParams, 1.0},
		{"initialize again", initializeBody(lastHandshake), 200, wire.InvalidRequest, 1.0},
		{"initialize with a number", requestBody("initialize", `{"protocolVersion":2025}`), 200, wire.InvalidParams, 1.0},
	} {
		answer := r.send(http.MethodPost, c.body, wire.SessionHeader, session)
		r.Expect([]any{answer.status, answer.code(), answer.at("id")}).To(Equal([]any{c.status, c.code, c.id}), c.name)
	}
	r.Expect(r.in(session)("ping", "").at("result")).To(BeEmpty())
}

func TestTransportRefusalsAreJSONRPCErrors(t *testing.T) {
	r := newRig(t, "")
	call := r.in(r.open(lastHandshake))
	for _, c := range []struct {
		name         string
		answer       *reply
		status, code int
	}{
		{"form", call("ping", "", "Content-Type", "text/plain"), 415, wire.InvalidRequest},
		{"narrow Accept", call("ping", "", "Accept", "application/json"), 400, wire.InvalidRequest},
		{"unknown version in a session", call("ping", "", wire.VersionHeader, "2999-01-01"), 400, wire.InvalidRequest},
		{"unknown session", r.in("unknown")("ping", ""), 404, wire.InvalidRequest},
		{"unknown method in an unknown session", r.in("unknown")("nothing", ""), 404, wire.InvalidRequest},
		{"no session", r.in("")("ping", ""), 400, wire.InvalidParams},
		{"GET", r.send(http.MethodGet, ""), 405, wire.InvalidRequest},
		{"stateless ping", r.stateless("ping", ""), 404, wire.MethodNotFound},
		{"old header", r.stateless("tools/list", "", wire.VersionHeader, "1999-01-01"), 400, wire.HeaderMismatch},
		{"wrong method header", r.stateless("tools/list", "", wire.MethodHeader, "ping"), 400, wire.HeaderMismatch},
		{"wrong name header", r.stateless("tools/call", `{"name":"forecast"}`, wire.NameHeader, wire.EncodeHeader("other")), 400, wire.HeaderMismatch},
		{"old stateless version", r.stateless("tools/list", `{"_meta":{"io.modelcontextprotocol/protocolVersion":"1999-01-01"}}`,
			wire.VersionHeader, "1999-01-01"), 400, wire.UnsupportedVersion},
		{"unknown log level", r.stateless("tools/list", `{"_meta":{"io.modelcontextprotocol/logLevel":"warn"}}`), 400, wire.InvalidParams},
	} {
		r.Expect([]int{c.answer.status, c.answer.code()}).To(Equal([]int{c.status, c.code}), c.name)
	}
}

func TestHeadersMirrorTheBody(t *testing.T) {
	const tool = `tools: [{name: deploy, inputSchema: {type: object, properties: {zone: {type: string, x-mcp-header: Zone}}}}]`
	r := newRig(t, "")
	r.Expect(r.stateless("tools/call", `{"name":"forecast"}`, wire.NameHeader, wire.EncodeHeader("forecast")).code()).To(BeZero())

	deploy := func(zone string) int {
		return r.stateless("tools/call", `{"name":"deploy","arguments":{"zone":"north"}}`, "Mcp-Param-Zone", zone).code()
	}
	r.reload(tool)
	r.Expect([]int{deploy("north"), deploy("south")}).To(Equal([]int{0, wire.HeaderMismatch}))
	r.reload(strings.Replace(tool, "Zone", `"not a token"`, 1))
	r.Expect(deploy("south")).To(BeZero())
}

func TestNotificationsGetNoAnswer(t *testing.T) {
	r := newRig(t, "")
	session := r.open(lastHandshake)
	for _, body := range []string{
		`{"jsonrpc":"2.0","method":"notifications/initialized"}`, `{"jsonrpc":"2.0","method":"notifications/unheard-of"}`,
		`{"jsonrpc":"2.0","method":"tools/list"}`, `{"jsonrpc":"2.0","id":1,"result":{}}`,
	} {
		answer := r.send(http.MethodPost, body, wire.SessionHeader, session)
		r.Expect(answer.status).To(Equal(http.StatusAccepted), body)
		r.Expect(answer.messages).To(BeEmpty(), body)
	}
}

func TestEachMessageOfABatchIsAnsweredForItself(t *testing.T) {
	r := newRig(t, "")
	session := r.open("2025-03-26")
	const notification = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	answer := r.send(http.MethodPost, `[{"jsonrpc":"2.0","id":"a","method":"ping"},`+notification+`,7,`+requestBody("nothing", "")+`]`, wire.SessionHeader, session)
	r.Expect([]any{answer.at("0/id"), answer.at("1/error/code"), answer.at("2/error/code")}).
		To(Equal([]any{"a", float64(wire.InvalidRequest), float64(wire.MethodNotFound)}))
	r.Expect(r.send(http.MethodPost, `[`+notification+`]`, wire.SessionHeader, session).status).To(Equal(http.StatusAccepted))
	r.Expect(r.send(http.MethodPost, `[]`, wire.SessionHeader, session).code()).To(Equal(wire.InvalidRequest))
}

// However a request is garbled, its answer is nothing, or a response with a result or a real error code.
func TestGarbledRequestsGetWellFormedAnswers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	value := func() string {
		return pick(`null`, `1`, `1e999`, `""`, `"calculator"`, `"gpt-4"`, `"weather-report"`, `"weather://san-francisco"`, `[]`, `{}`, `true`,
			`{"type":"ref/prompt"}`, `{"name":"city"}`, `{"prompt":"hi","max_tokens":1e30}`, `{"progressToken":{}}`)
	}
	inEachEra(t, "", func(r *rig, call caller) {
		for range 600 {
			method := pick("initialize", "ping", "server/discover", "tools/list", "tools/call", "resources/read", "resources/subscribe",
				"resources/unsubscribe", "prompts/get", "completion/complete", "logging/setLevel", "resources/templates/list")
			var members []string
			for _, name := range []string{"name", "uri", "arguments", "cursor", "ref", "argument", "level", "_meta", "protocolVersion", "inputResponses"} {
				if random.IntN(3) == 0 {
					members = append(members, `"`+name+`":`+value())
				}
			}
			params := "{" + strings.Join(members, ",") + "}"
			answer := call(method, params)
			said := method + " " + params + " got " + strings.Join(answer.messages, "\n")
			r.Expect(answer.messages).NotTo(BeEmpty(), said)
			r.Expect(answer.messages[len(answer.messages)-1]).To(MatchRegexp(`^\{"jsonrpc":"2.0","id":1,"(result":\{|error":\{"code":-32(60[012]|002|020),)`), said)
		}
	})
}

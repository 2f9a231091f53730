package schemas_test

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/schemas"
)

// example is a body, and the pointers at which it breaks each level. The whole body's pointer is written "#".
type example struct{ body, must, should string }

var examples = map[string][]example{
	"server-info": {
		{`{"name":"","version":"x","status":"sleepy","extra":[1]}`, "", ""},
		{`{}`, "/name /status /version", ""},
		{`{"name":"a","version":1.0,"status":null}`, "/status /version", ""},
		{`[]`, "#", ""},
	},
	"server-status": {
		{`{"status":"ok","activeModel":null,"uptime":0.5,"timestamp":"20250512T143000,5+0200"}`, "", ""},
		{`{"status":"ok","activeModel":"a","uptime":0,"timestamp":"2025-05-12T14:30:00"}`, "", "/timestamp"},
		{`{"status":"ok","uptime":-1,"timestamp":"14:30:00"}`, "/activeModel /timestamp /uptime", ""},
		{`{"status":"ok","activeModel":{},"uptime":"1h","timestamp":1747060200}`, "/activeModel /timestamp /uptime", ""},
	},
	"model-list": {
		{`{"models":[]}`, "", ""},
		{`{"models":[{"id":"org/模型:13b"}]}`, "", "/models/0/name /models/0/version"},
		{`{"models":[{"id":"","name":null,"version":1},"gpt-4"]}`, "/models/0/id /models/0/version /models/1", "/models/0/name"},
		{`{"models":{}}`, "/models", ""},
		{`[{"id":"a"}]`, "#", ""},
	},
	"model": {
		{`{"id":"a","name":"A","version":"2","capabilities":[]}`, "", ""},
		{`{"id":"a"}`, "", "/capabilities /name /version"},
		{`{"name":"A","version":"2","capabilities":"text"}`, "/capabilities /id", ""},
		{`{"id":"a","name":"A","version":"2","capabilities":[7]}`, "/capabilities/0", ""},
	},
	"activation-request": {{`{"config":{"gpu":true}}`, "", ""}, {`"now"`, "#", ""}},
	"activation": {
		{`{"activeModel":"a","status":"loaded"}`, "", ""},
		{`{"activeModel":null}`, "/activeModel /status", ""},
	},
	"deactivation": {
		{`{"status":"idle","previousModel":null}`, "", ""},
		{`{"success":true}`, "/status", "/previousModel"},
		{`{"status":"x","previousModel":7}`, "/previousModel", ""},
	},
	"active-model": {
		{`{"activeModel":null}`, "", ""},
		{`{"activeModel":null,"modelInfo":{"status":null,"activatedAt":null}}`, "", ""},
		{`{"activeModel":null,"modelInfo":null}`, "", ""},
		{`{"activeModel":"a","modelInfo":{}}`, "", ""},
		{`{"activeModel":"a"}`, "", "/modelInfo"},
		{`{"activeModel":"a","modelInfo":null}`, "", "/modelInfo"},
		{`{"modelInfo":"on"}`, "/activeModel /modelInfo", ""},
		{`{"activeModel":"a","modelInfo":{"activatedAt":5}}`, "/modelInfo/activatedAt", ""},
	},
	"text-request": {
		{`{"prompt":"é","temperature":0,"top_p":1,"max_tokens":1.0}`, "", ""},
		{`{"prompt":"a","temperature":1.0}`, "", ""},
		{`{"temperature":1.01,"top_p":-0.1,"max_tokens":1.5,"stream":"true"}`, "/max_tokens /prompt /stream /temperature /top_p", ""},
		{`{"prompt":7,"max_tokens":0}`, "/max_tokens /prompt", ""},
	},
	"image-request": {
		{`{"prompt":"a","cfg_scale":7.5}`, "", ""},
		{`{"prompt":"a","width":0,"height":"64","steps":-1,"samples":0.5,"cfg_scale":-1}`, "/cfg_scale /height /samples /steps /width", ""},
	},
	"speech-request": {
		{`{"file":"a.wav","response_format":"vtt"}`, "", ""},
		{`{"temperature":2}`, "/file /temperature", ""},
	},
	"inference-response": {
		{`{"response":{"choices":[]}}`, "", "/modelId"},
		{`{"modelId":7,"response":null}`, "/modelId /response", ""},
		{`{"modelId":"a","text":"hi"}`, "/response", ""},
	},
	"text-response": {
		{`{"modelId":"a","response":""}`, "", ""},
		{`{"response":["hi"]}`, "/response", "/modelId"},
	},
	"image-response": {
		{`{"modelId":"a","response":"https://example.com/a.png"}`, "", ""},
		{`{"modelId":"a","images":[]}`, "/response", ""},
	},
	"speech-response": {
		{`{"text":""}`, "", "/modelId"},
		{`{"modelId":"a","response":{"text":"hi"}}`, "", ""},
		{`{"modelId":"a","response":"hi","text":null}`, "", ""},
		{`{"modelId":"a","response":["hi"]}`, "", ""},
		{`{"modelId":"a","response":7}`, "/response", ""},
		{`{"modelId":"a","response":true}`, "/response", ""},
		{`{"modelId":"a","text":7}`, "/response", ""},
		{`"hi"`, "#", ""},
	},
	"stream-event": {
		{`{"modelId":"a","response":"","finishReason":"stop","usage":{}}`, "", ""},
		{`{"delta":"a"}`, "/modelId /response", ""},
	},
	"tool-list": {
		{`{"tools":[{"name":"a"}]}`, "", "/tools/0/description"},
		{`{"tools":[{"description":7}]}`, "/tools/0/description /tools/0/name", ""},
	},
	"tool-input":  {{`{}`, "", ""}, {`[1]`, "#", ""}},
	"tool-result": {{`4`, "", ""}, {`null`, "", ""}},
	"resource-list": {
		{`{"resources":[{"uri":"weather://san francisco"}]}`, "", "/resources/0/description"},
		{`{"resources":[{"url":"a","description":"b"}]}`, "/resources/0/uri", ""},
	},
	"resource": {{`[1,2]`, "", ""}, {`"text"`, "", ""}},
	"module-list": {
		{`{"modules":[{"id":7,"name":"A"}]}`, "", "/modules/0/status /modules/0/version"},
		{`{"modules":[{"id":"a","version":"1","status":true}]}`, "/modules/0/name /modules/0/status", ""},
	},
	"module": {
		{`{"name":"a","version":"1","description":"","endpoints":["/a",{"path":"/b"}]}`, "", "/endpoints/1"},
		{`{"name":"a"}`, "", "/description /endpoints /version"},
		{`{"version":"1","description":"","endpoints":{}}`, "/endpoints /name", ""},
	},
	"module-state": {{`{"name":"a","status":"off"}`, "", ""}, {`{"enabled":true}`, "/name /status", ""}},
	"health": {
		{`{"status":"degraded","checks":{"database":{"up":false}}}`, "", ""},
		{`{"status":"ok"}`, "", "/checks"},
		{`{"checks":"fine"}`, "/checks /status", ""},
	},
	"metrics": {
		{`{"requests":0,"averageResponseTime":0,"errorRate":1}`, "", ""},
		{`{"memory":-1}`, "", "/averageResponseTime /errorRate /requests"},
		{`{"requests":1,"averageResponseTime":1,"errorRate":12.5}`, "", "/errorRate"},
		{`{"requests":-1,"averageResponseTime":null,"errorRate":"0%"}`, "/errorRate /requests", "/averageResponseTime"},
	},
	"error": {
		{`{"error":{"code":"X","message":"y","details":[]},"id":1}`, "", ""},
		{`{"error":{"code":"","message":""}}`, "", "/error/code /error/message"},
		{`{"error":"text"}`, "/error", ""},
		{`{"error":{"code":404}}`, "/error/code /error/message", ""},
		{`{"code":"x","message":"y"}`, "/error", ""},
	},
}

func decoded(t testing.TB, text string) any {
	t.Helper()
	document, err := schemas.Decode([]byte(text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return document.Value
}

func pointers(violations []schemas.Violation) string {
	var all []string
	for _, v := range violations {
		if v.Pointer == "" {
			v.Pointer = "#"
		}
		all = append(all, v.Pointer)
	}
	return strings.Join(all, " ")
}

func TestExamplesBreakExactlyWhatTheyShould(t *testing.T) {
	g := NewWithT(t)
	g.Expect(slices.Sorted(maps.Keys(examples))).To(Equal(schemas.Names()))
	for name, cases := range examples {
		for _, c := range cases {
			value := decoded(t, c.body)
			g.Expect(pointers(schemas.Named(name).Validate(value, schemas.Must))).To(Equal(c.must), "%s, must: %s", name, c.body)
			g.Expect(pointers(schemas.Named(name).Validate(value, schemas.Should))).To(Equal(c.should), "%s, should: %s", name, c.body)
		}
	}
}

// The bodies are those of the standard, from profullstack/mcp-server (MIT).
func TestTheStandardsOwnExamplesHold(t *testing.T) {
	const (
		prompt = `{ "prompt": "Hello, how are you?", "max_tokens": 100 }`
		answer = `{ "modelId": "gpt-4", "response": "I'm doing well, thank you for asking!" }`
	)
	standard := []struct{ route, request, response string }{
		{"GET /", "", `{ "name": "MCP Server", "version": "1.0.0", "status": "running" }`},
		{"GET /status", "", `{ "status": "running", "activeModel": "gpt-4", "uptime": 3600, "timestamp": "2025-05-12T14:30:00Z" }`},
		{"GET /models", "", `{ "models": [{ "id": "gpt-4", "name": "GPT-4", "version": "1.0" }] }`},
		{"GET /model/{modelId}", "", `{ "id": "gpt-4", "name": "GPT-4", "version": "1.0", "capabilities": ["text-generation", "embeddings"] }`},
		{"POST /model/{modelId}/activate", "{}", `{ "activeModel": "gpt-4", "status": "activated" }`},
		{"POST /model/deactivate", "", `{ "status": "deactivated", "previousModel": "gpt-4" }`},
		{"GET /model/active", "", `{ "activeModel": "gpt-4", "modelInfo": { "status": "activated", "activatedAt": "2025-05-12T14:00:00Z" } }`},
		{"POST /model/infer", prompt, answer},
		{"POST /model/{modelId}/infer", prompt, answer},
		{"GET /tools", "", `{ "tools": [{ "name": "calculator", "description": "Performs calculations" }] }`},
		{"POST /tools/{toolName}", `{ "expression": "2 + 2" }`, `{ "result": 4 }`},
		{"GET /resources", "", `{ "resources": [{ "uri": "weather://san-francisco", "description": "Weather data for San Francisco" }] }`},
		{"GET /resources/{resourceUri}", "", `{ "temperature": 72, "conditions": "sunny" }`},
		{"GET /modules", "", `{ "modules": [{ "name": "weather", "version": "1.0.0", "status": "active" }] }`},
		{"GET /modules/{moduleId}", "", `{ "name": "weather", "version": "1.0.0", "description": "Weather forecasting module", "endpoints": ["/weather/forecast"] }`},
		{"POST /modules/{moduleId}/enable", "", `{ "name": "weather", "status": "enabled" }`},
		{"POST /modules/{moduleId}/disable", "", `{ "name": "weather", "status": "disabled" }`},
		{"GET /health", "", `{ "status": "healthy", "checks": { "database": "connected", "models": "available" } }`},
		{"GET /metrics", "", `{ "requests": 1000, "averageResponseTime": 250, "errorRate": 0.01 }`},
	}
	g := NewWithT(t)
	holds := func(schema *schemas.Schema, body string) {
		for _, level := range []schemas.Level{schemas.Must, schemas.Should} {
			g.Expect(schema.Validate(decoded(t, body), level)).To(BeEmpty(), "%s: %s", schema.Name(), body)
		}
	}
	g.Expect(schemas.Endpoints()).To(HaveLen(len(standard)))
	for i, e := range schemas.Endpoints() {
		want := standard[i]
		g.Expect(schemas.EndpointByID(e.ID).String()).To(Equal(want.route))
		holds(e.Response, want.response)
		switch {
		case e.Requests != nil:
			holds(e.Requests[schemas.Text], want.request)
			holds(e.Responses[schemas.Text], want.response)
		case want.request != "":
			holds(e.Request, want.request)
		default:
			g.Expect(e.Request).To(BeNil())
		}
	}
}

func TestEverySchemaDescribesItselfAndAcceptsItsOwnExamples(t *testing.T) {
	g := NewWithT(t)
	for _, name := range schemas.Names() {
		document := schemadoc.Decode(schemas.Named(name).Source())
		g.Expect(document).To(And(HaveKey("title"), HaveKey("description"), HaveKeyWithValue("examples", Not(BeEmpty()))), name)
		for _, property := range jsonvalue.Object(document["properties"]) {
			g.Expect(property).To(HaveKey("description"), name)
		}
		for _, example := range jsonvalue.Array(document["examples"]) {
			g.Expect(schemas.Named(name).Validate(example, schemas.Must)).To(BeEmpty(), name)
			g.Expect(schemas.Named(name).Validate(example, schemas.Should)).To(BeEmpty(), name)
		}
	}
}

func TestTheManualListsEveryEndpointAndSchema(t *testing.T) {
	g := NewWithT(t)
	manual := string(must(os.ReadFile("../docs/endpoints.md")))
	for _, e := range schemas.Endpoints() {
		g.Expect(manual).To(ContainSubstring("| `%s` | `%s` | `%s` |", e.ID, e, e.Response.Name()))
	}
	for _, name := range schemas.Names() {
		g.Expect(manual).To(ContainSubstring("`%s`", name))
	}
}

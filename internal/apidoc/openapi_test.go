package apidoc_test

import (
	"bytes"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/apidoc"
	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/schemas"
)

func loadOpenAPI(t *testing.T) *openapi3.T {
	g := NewWithT(t)
	document, err := openapi3.NewLoader().LoadFromData(apidoc.OpenAPI(""))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(document.Validate(t.Context())).To(Succeed())
	return document
}

// forbidUnlistedFields makes the document fail an answer that has a field which the types do not mention.
func forbidUnlistedFields(schema *openapi3.Schema) {
	if len(schema.Properties) > 0 {
		schema.WithoutAdditionalProperties()
	}
	for _, property := range schema.Properties {
		forbidUnlistedFields(property.Value)
	}
}

func speechForm(g Gomega, format string) (body, contentType string) {
	const header = "RIFF\x64\x1f\x00\x00WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data\x40\x1f\x00\x00"
	var out bytes.Buffer
	form := multipart.NewWriter(&out)
	file, err := form.CreateFormFile("file", "second.wav")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(io.WriteString(file, header+strings.Repeat("\x80", 8000))).Error().NotTo(HaveOccurred())
	g.Expect(form.WriteField("response_format", format)).To(Succeed())
	g.Expect(form.Close()).To(Succeed())
	return out.String(), form.FormDataContentType()
}

func TestAnIndependentValidatorAcceptsTheDocumentAndTheMocksAnswers(t *testing.T) {
	g := NewWithT(t)
	document := loadOpenAPI(t)
	for _, schema := range document.Components.Schemas {
		forbidUnlistedFields(schema.Value)
	}
	mock := mockserver.Start(t, mockserver.Options{})
	covered := map[string]bool{}

	call := func(id, parameter, body, contentType string, status int) string {
		e := schemas.EndpointByID(id)
		covered[id] = true
		path := e.Path
		if before, rest, ok := strings.Cut(path, "{"); ok {
			_, after, _ := strings.Cut(rest, "}")
			path = before + parameter + after
		}
		request := httptest.NewRequest(e.Method, mock.URL+path, strings.NewReader(body))
		request.Header.Set("Content-Type", contentType)
		answer := httptest.NewRecorder()
		mock.ServeHTTP(answer, request)
		g.Expect(answer.Code).To(Equal(status), "%s: %s", e, answer.Body)

		item := document.Paths.Value(e.Path)
		route := &routers.Route{Spec: document, Path: e.Path, PathItem: item, Method: e.Method, Operation: item.GetOperation(e.Method)}
		mediaType := answer.Header().Get("Content-Type")
		g.Expect(openapi3filter.ValidateResponse(t.Context(), (&openapi3filter.ResponseValidationInput{
			RequestValidationInput: &openapi3filter.RequestValidationInput{Request: request, Route: route},
			Status:                 answer.Code,
			Header:                 answer.Header(),
			Options:                &openapi3filter.Options{IncludeResponseStatus: true, ExcludeResponseBody: strings.HasPrefix(mediaType, "text/")},
		}).SetBodyBytes(answer.Body.Bytes()))).To(Succeed(), e.String())
		if status == http.StatusOK {
			g.Expect(route.Operation.Responses.Status(status).Value.Content.Get(mediaType)).NotTo(BeNil(), mediaType)
		}
		return answer.Body.String()
	}

	const ok, jsonType = http.StatusOK, "application/json"
	for _, c := range []struct {
		id, parameter, body string
		status              int
	}{
		{"server.info", "", "", ok},
		{"server.status", "", "", ok},
		{"models.list", "", "", ok},
		{"models.get", "gpt-4", "", ok},
		{"models.get", "absent", "", http.StatusNotFound},
		{"models.activate", "claude-3-opus", "{}", ok},
		{"models.active", "", "", ok},
		{"inference.active", "", `{"prompt":"Hello","max_tokens":2}`, ok},
		{"inference.active", "", `{"prompt":7}`, http.StatusBadRequest},
		{"inference.named", "stable-diffusion", `{"prompt":"A lake","width":16,"height":16}`, ok},
		{"models.deactivate", "", "", ok},
		{"models.deactivate", "", "", ok},
		{"models.active", "", "", ok},
		{"server.status", "", "", ok},
		{"tools.list", "", "", ok},
		{"tools.call", "calculator", `{"expression":"2 + 2"}`, ok},
		{"resources.list", "", "", ok},
		{"resources.read", "weather%3A%2F%2Fsan-francisco", "", ok},
		{"modules.list", "", "", ok},
		{"modules.get", "weather", "", ok},
		{"modules.disable", "weather", "", ok},
		{"modules.enable", "weather", "", ok},
		{"health.check", "", "", ok},
		{"metrics.read", "", "", ok},
	} {
		call(c.id, c.parameter, c.body, jsonType, c.status)
	}
	g.Expect(covered).To(HaveLen(len(schemas.Endpoints())))

	for _, format := range document.Components.Schemas["SpeechRequest"].Value.Properties["response_format"].Value.Enum {
		body, contentType := speechForm(g, format.(string))
		call("inference.named", "whisper-1", body, contentType, ok)
	}

	stream := call("inference.named", "gpt-4", `{"prompt":"Hello","max_tokens":3,"stream":true}`, jsonType, ok)
	events := strings.Split(strings.TrimSuffix(stream, "\n\ndata: [DONE]\n\n"), "\n\n")
	g.Expect(events).To(HaveLen(4))
	for _, event := range events {
		data, err := schemas.Decode([]byte(strings.TrimPrefix(event, "data: ")))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(schemas.Named("stream-event").Validate(data.Value, schemas.Must)).To(BeEmpty())
		g.Expect(document.Components.Schemas["StreamEvent"].Value.VisitJSON(data.Value)).To(Succeed())
	}
}

func TestTheDocumentRefusesAWrongAnswer(t *testing.T) {
	models := loadOpenAPI(t).Components.Schemas["ModelList"].Value
	NewWithT(t).Expect(models.VisitJSON(map[string]any{"models": []any{map[string]any{"id": "a"}}})).To(MatchError(ContainSubstring("name")))
}

func TestTypeScriptDeclarations(t *testing.T) {
	g := NewWithT(t)
	for _, part := range []string{
		"export interface TextResponse {\n  /** The generated text. */\n  response: string;\n",
		"  finishReason?: \"stop\" | \"length\";\n",
		"  response: GeneratedImage[];\n",
		"  activeModel: string | null;\n",
		"  file: Blob;\n",
		"export type ToolInput = Record<string, unknown>;\n",
		`  "GET /model/{modelId}": { request: undefined; response: Model };`,
	} {
		g.Expect(string(apidoc.TypeScript())).To(ContainSubstring(part))
	}
}

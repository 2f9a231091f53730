package suite_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
)

type recordedExchange struct {
	Note, Method, Path string
	RequestHeaders     map[string]string `json:"request_headers"`
	RequestBody        string            `json:"request_body"`
	Status             int
	ResponseHeaders    map[string]string `json:"response_headers"`
	ResponseBody       string            `json:"response_body"`
}

// standInNames turns the recorded server's names into the stand-in's.
var standInNames = strings.NewReplacer(
	"gpt-4", "writer", "stable-diffusion", "painter", "whisper", "listener", "claude-3-opus", "poet",
	"mcp-module-calculator", "sums-module", "example", "bare", "health-check", "pulse",
	"mcp-module-template", "notes-module", "template", "notes", "mcp-module-test-module", "spare-module",
)

// beyondTheStandard matches the requests for a module's own routes, for audio as JSON, and for a provider's failure.
var beyondTheStandard = regexp.MustCompile(`^/calculator/|^/resources/template|audioFile|UPSTREAM`)

func TestTheStandInAnswersAsTheRecordedServerDid(t *testing.T) {
	g := NewWithT(t)
	recording, err := os.ReadFile("../../shared/recordings/profullstack-1.5.1.jsonl")
	if errors.Is(err, fs.ErrNotExist) {
		t.Skip("the recording is not beside this checkout")
	}
	g.Expect(err).NotTo(HaveOccurred())
	// A note starts with the name of its server process. The others had no provider keys, or a module with a token.
	servers := map[string]*standIn{"[main]": newStandIn(), "[production]": newStandIn(), "[rate-limit]": newStandIn()}
	servers["[rate-limit]"].limit = 100
	compared := 0
	for line := range bytes.Lines(recording) {
		var x recordedExchange
		g.Expect(json.Unmarshal(line, &x)).To(Succeed())
		server := servers[strings.Fields(x.Note)[0]]
		if server == nil || beyondTheStandard.MatchString(x.Path+x.RequestBody) {
			continue
		}
		request := httptest.NewRequestWithContext(t.Context(), x.Method, standInNames.Replace(x.Path), strings.NewReader(x.RequestBody))
		request.Host = x.RequestHeaders["Host"]
		for name, value := range x.RequestHeaders {
			request.Header.Set(name, value)
		}
		answer := httptest.NewRecorder()
		server.ServeHTTP(answer, request)
		if x.Method == http.MethodHead {
			answer.Body.Reset() // as net/http does
		}
		got := outline(answer.Header().Get("Content-Type"), answer.Body.String())
		want := outline(x.ResponseHeaders["content-type"], standInNames.Replace(x.ResponseBody))
		if answer.Code != x.Status || got != want {
			t.Errorf("%s %s (%s)\n got %d %s\nwant %d %s", x.Method, x.Path, x.Note, answer.Code, got, x.Status, want)
		}
		compared++
	}
	g.Expect(compared).To(Equal(251))
}

// outline gives an answer's media type and the shape of its JSON, or of its one event.
func outline(contentType, body string) string {
	mediaType, _, _ := strings.Cut(contentType, ";")
	document, err := jsonvalue.Decode([]byte(strings.TrimPrefix(body, "data: ")))
	if err != nil {
		return mediaType + " " + body
	}
	return mediaType + " " + shapeOf("", document.Value)
}

// packageFields are what the recorded server copies from a module's package, which the standard does not know.
var packageFields = strings.Fields("author bugs dependencies devDependencies directoryName engines homepage keywords lastStatusChange license repository")

// shapeOf gives names and types, and the values that tell a server's state.
func shapeOf(name string, value any) string {
	var parts []string
	switch name {
	case "activeModel", "isActive", "modelId", "status":
		return string(jsonvalue.Marshal(value))
	case "rawResponse", "parameters", "config", "memory", "cpu":
		return jsonvalue.TypeOf(value)
	}
	for _, item := range jsonvalue.Array(value) {
		parts = append(parts, shapeOf("", item))
	}
	for _, member := range slices.Sorted(maps.Keys(jsonvalue.Object(value))) {
		if !slices.Contains(packageFields, member) {
			parts = append(parts, member+": "+shapeOf(member, jsonvalue.Object(value)[member]))
		}
	}
	return jsonvalue.TypeOf(value) + "(" + strings.Join(slices.Compact(parts), ", ") + ")"
}

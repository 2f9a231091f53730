package jsonrpc

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
)

func TestEachRevisionAcceptsWhatItDefines(t *testing.T) {
	all, none := Revisions(), []Revision(nil)
	before := func(r Revision) []Revision { return all[:slices.Index(all, r)] }
	since := func(r Revision) []Revision { return all[slices.Index(all, r):] }
	outside := append(slices.Clone(before(V20250618)), V20260728)
	for _, c := range []struct {
		definition, value string
		validIn           []Revision
	}{
		{"message", `{"jsonrpc":"2.0","id":0,"result":{}}`, all},
		{"message", `{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":""}}`, all},
		{"message", `{"jsonrpc":"2.0","method":"notifications/x"}`, all},
		{"message", `{"id":1,"result":{}}`, none},
		{"message", `{"jsonrpc":"2.0","id":1}`, none},
		{"message", `{"jsonrpc":"2.0","id":1,"result":null}`, none},
		{"message", `{"jsonrpc":"2.0","id":1,"result":{},"error":{"code":1,"message":""}}`, none},
		{"message", `{"jsonrpc":"2.0","id":1,"error":{"code":"1","message":""}}`, none},
		{"message", `{"jsonrpc":"2.0","id":null,"method":"ping"}`, none},
		{"emptyResult", `{"_meta":{}}`, all},
		{"emptyResult", `{"pong":true}`, none},
		{"initializeResult", `{"protocolVersion":"x","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}`, all},
		{"initializeResult", `{"protocolVersion":"x","capabilities":{"tools":true},"serverInfo":{"name":"a","version":"1"}}`, none},
		{"implementation", `{"name":"a","version":"1","icons":[{}]}`, before(V20251125)},
		{"discoverResult", `{"supportedVersions":["x"],"capabilities":{}}`, all},
		{"discoverResult", `{"supportedVersions":[],"capabilities":{}}`, none},
		{"unsupportedVersion", `{"data":{"supported":["x"],"requested":"y"}}`, all},
		{"unsupportedVersion", `{"data":{"supported":["x"]}}`, none},
		{"cacheHints", `{"ttlMs":0,"cacheScope":"private"}`, all},
		{"cacheHints", `{"ttlMs":-1,"cacheScope":"public"}`, none},
		{"content", `{"type":"image","data":"AA==","mimeType":"image/png"}`, all},
		{"content", `{"type":"image","data":"data:image/png;base64,AA==","mimeType":"image/png"}`, none},
		{"content", `{"type":"audio","data":"","mimeType":"audio/wav"}`, since(V20250326)},
		{"content", `{"type":"resource_link","uri":"x:y","name":"y"}`, since(V20250618)},
		{"content", `{"type":"text","text":"","annotations":{"priority":2}}`, none},
		{"listToolsResult", `{"tools":[{"name":"a","inputSchema":{"type":"object"}}],"nextCursor":""}`, all},
		{"listToolsResult", `{"tools":[],"nextCursor":null}`, none},
		{"tool", `{"name":"a","inputSchema":{}}`, none},
		{"tool", `{"name":"a","inputSchema":{"type":"object","properties":{"b":true}}}`, since(V20260728)},
		{"tool", `{"name":"a","inputSchema":{"type":"object"},"outputSchema":{"type":"array"}}`, outside},
		{"callToolResult", `{"content":[],"structuredContent":[]}`, outside},
		{"callToolResult", `{"structuredContent":{}}`, none},
		{"listResourcesResult", `{"resources":[{"uri":"x:y","name":"y","title":1}]}`, before(V20250618)},
		{"listTemplatesResult", `{"resourceTemplates":[{"uriTemplate":"x:{y}","name":"y"}]}`, all},
		{"listTemplatesResult", `{"resourceTemplates":[{"uri":"x:{y}","name":"y"}]}`, none},
		{"readResourceResult", `{"contents":[{"uri":"x:y","text":""},{"uri":"x:y","blob":"AA=="}]}`, all},
		{"readResourceResult", `{"contents":[{"uri":"x:y"}]}`, none},
		{"readResourceResult", `{"contents":[{"uri":"x:y","blob":"not base64!"}]}`, none},
		{"listPromptsResult", `{"prompts":[{"name":"a","arguments":[{"name":"b","required":true}]}]}`, all},
		{"listPromptsResult", `{"prompts":[{"name":"a","arguments":{"b":{}}}]}`, none},
		{"getPromptResult", `{"messages":[{"role":"user","content":{"type":"text","text":""}}]}`, all},
		{"getPromptResult", `{"messages":[{"role":"system","content":{"type":"text","text":""}}]}`, none},
		{"completeResult", `{"completion":{"values":["a"],"total":1}}`, all},
		{"completeResult", `{"completion":{"values":null}}`, none},
		{"logParams", `{"level":"info","data":null}`, all},
		{"logParams", `{"level":"warn","data":""}`, none},
		{"progressParams", `{"progressToken":1,"progress":0.5}`, all},
		{"progressParams", `{"progressToken":1}`, none},
		{"resourceMetadata", `{"resource":"x","authorization_servers":["y"]}`, all},
		{"resourceMetadata", `{"resource":"x","authorization_servers":[]}`, none},
	} {
		document, err := schemas.Decode([]byte(c.value))
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		var validIn []Revision
		for _, revision := range all {
			if len(Definition(revision, c.definition).Validate(document.Value, schemas.Must)) == 0 {
				validIn = append(validIn, revision)
			}
		}
		NewWithT(t).Expect(validIn).To(Equal(c.validIn), "%s %s", c.definition, c.value)
	}
}

func TestExportedSchemasHaveNoRevisionMarks(t *testing.T) {
	g := NewWithT(t)
	for _, revision := range Revisions() {
		name, schema := string(revision), Messages(revision)
		g.Expect(string(schema.JSON())).NotTo(Or(ContainSubstring("x-since"), ContainSubstring("x-before")), name)
	}
}

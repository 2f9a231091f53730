package jsonrpc_test

import (
	"fmt"

	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func ExampleRevision() {
	for _, revision := range []jsonrpc.Revision{jsonrpc.V20250326, jsonrpc.LatestWithHandshake(), "2099-01-01"} {
		fmt.Println(revision, "known:", revision.Known(), "batches:", revision.Batches(), "stateless:", revision.Stateless())
	}
	// Output:
	// 2025-03-26 known: true batches: true stateless: false
	// 2025-11-25 known: true batches: false stateless: false
	// 2099-01-01 known: false batches: false stateless: true
}

func ExampleDefinition() {
	document, _ := schemas.Decode([]byte(`{"content": [{"type": "audio", "data": "AAAA", "mimeType": "audio/wav"}]}`))
	for _, revision := range []jsonrpc.Revision{jsonrpc.V20241105, jsonrpc.Latest()} {
		fmt.Println(jsonrpc.Definition(revision, "callToolResult").Validate(document.Value, schemas.Must))
	}
	// Output:
	// [/content/0/type: expected "text", "image" or "resource", got the string "audio"]
	// []
}

func ExampleMessages() {
	document, _ := schemas.Decode([]byte(`{"id": 1, "result": {}}`))
	for _, revision := range jsonrpc.Revisions()[:2] {
		fmt.Println(revision, jsonrpc.Messages(revision).Validate(document.Value, schemas.Must))
	}
	// Output:
	// 2024-11-05 [/jsonrpc: expected "2.0", got nothing]
	// 2025-03-26 [/jsonrpc: expected "2.0", got nothing]
}

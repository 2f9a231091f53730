// Package jsonrpc holds the JSON Schemas for what a Model Context Protocol server sends.
//
// All revisions are written once, in server.json. A subschema marked "x-since"
// or "x-before" constrains only the revisions in that range.
package jsonrpc

import (
	_ "embed"
	"encoding/json"
	"sync"

	"github.com/mcpconform/mcpconform/schemas"
)

// Revision is a version of the protocol. Revisions are dates, so they compare as strings.
type Revision string

// The published revisions, each named for what it brought.
const (
	First      Revision = "2024-11-05"
	Streamable Revision = "2025-03-26"
	Structured Revision = "2025-06-18"
	Dialects   Revision = "2025-11-25"
	Stateless  Revision = "2026-07-28"
)

// Revisions lists the revisions that have a schema, oldest first.
func Revisions() []Revision {
	return []Revision{First, Streamable, Structured, Dialects, Stateless}
}

//go:embed server.json
var source []byte

// Schemas returns the whole document of each revision, by the name under which it is exported.
func Schemas() map[string]*schemas.Schema {
	all := map[string]*schemas.Schema{}
	for _, revision := range Revisions() {
		all["server-"+string(revision)] = Definition(revision, "message")
	}
	return all
}

type definitionKey struct {
	revision Revision
	name     string
}

var definitions sync.Map

// Definition returns one definition of server.json, such as "listToolsResult", as it stands in a revision.
func Definition(revision Revision, name string) *schemas.Schema {
	key := definitionKey{revision, name}
	schema, known := definitions.Load(key)
	if !known {
		schema, _ = definitions.LoadOrStore(key, schemas.Compile(document(revision, name)))
	}
	return schema.(*schemas.Schema)
}

func document(revision Revision, root string) []byte {
	var whole map[string]any
	if err := json.Unmarshal(source, &whole); err != nil {
		panic(err) // The file is embedded and under test.
	}
	narrow(whole, revision)
	whole["description"] = "What a server sends in revision " + string(revision) + ". " + whole["description"].(string)
	whole["allOf"] = []any{map[string]any{"$ref": "#/definitions/" + root}}
	encoded, _ := json.Marshal(whole) //nolint:errchkjson // Decoded JSON always encodes.
	return encoded
}

// narrow empties each subschema that is out of range, and drops the marks from the rest.
func narrow(value any, revision Revision) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			narrow(item, revision)
		}
	case map[string]any:
		since, _ := value["x-since"].(string)
		before, ends := value["x-before"].(string)
		if revision < Revision(since) || ends && revision >= Revision(before) {
			clear(value)
		}
		delete(value, "x-since")
		delete(value, "x-before")
		for _, member := range value {
			narrow(member, revision)
		}
	}
}

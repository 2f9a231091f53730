// Package jsonrpc holds the revisions of the Model Context Protocol, and the JSON Schemas for what a server sends.
//
// All revisions are written once, in server.json. A subschema marked "x-since"
// or "x-before" constrains only the revisions in that range.
package jsonrpc

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/schemas"
)

const refPrefix = "#/definitions/"

//go:embed server.json
var source []byte

var allRevisions = sync.OnceValue(func() map[string]any { return schemadoc.Decode(source) })

// Messages returns the schema of any message that a server sends in a revision, with every definition.
func Messages(revision Revision) *schemas.Schema {
	names := slices.AppendSeq([]string{"message"}, maps.Keys(jsonvalue.Object(allRevisions()["definitions"])))
	return schemas.Compile(document(revision, names...))
}

var definitions sync.Map

// Definition returns one definition of server.json, such as "listToolsResult", as it stands in a revision.
func Definition(revision Revision, name string) *schemas.Schema {
	key := string(revision) + "/" + name
	schema, known := definitions.Load(key)
	if !known {
		schema, _ = definitions.LoadOrStore(key, schemas.Compile(document(revision, name)))
	}
	return schema.(*schemas.Schema)
}

// document has the named definitions and those that they refer to, and demands the first.
// Any other would only take time to compile.
func document(revision Revision, names ...string) []byte {
	whole, kept := maps.Clone(allRevisions()), map[string]any{}
	whole["description"] = "What a server sends in revision " + string(revision) + ". " + whole["description"].(string)
	whole["allOf"] = []any{map[string]any{"$ref": refPrefix + names[0]}}
	for ; len(names) > 0; names = names[1:] {
		definition := jsonvalue.Object(jsonvalue.At(whole, []string{"definitions", names[0]}))
		if definition == nil || kept[names[0]] != nil {
			continue
		}
		kept[names[0]] = schemadoc.Rewrite(definition, func(schema map[string]any) map[string]any {
			if ref, ok := schema["$ref"].(string); ok {
				names = append(names, strings.TrimPrefix(ref, refPrefix))
			}
			return narrow(schema, revision)
		})
	}
	whole["definitions"] = kept
	return jsonvalue.Marshal(whole)
}

// narrow empties a subschema that is out of range, and drops the marks from any other.
func narrow(schema map[string]any, revision Revision) map[string]any {
	since, _ := schema["x-since"].(string)
	before, ends := schema["x-before"].(string)
	if revision < Revision(since) || ends && revision >= Revision(before) {
		clear(schema)
	}
	delete(schema, "x-since")
	delete(schema, "x-before")
	return schema
}

package config

import (
	_ "embed"
	"sync"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/schemas"
)

// formatVersion is the newest format of file that this program reads.
const formatVersion = 1

// Starter is a commented configuration file to begin from.
//
//go:embed starter.yaml
var Starter string

//go:embed schema.json
var fileSchema []byte

// Schema returns the schema of a configuration file.
var Schema = sync.OnceValue(func() *schemas.Schema { return schemas.Compile(fileSchema) })

// withDefinitions compiles a schema that refers to the definitions in schema.json.
func withDefinitions(raw []byte) *schemas.Schema {
	own := schemadoc.Decode(raw)
	own["definitions"] = schemadoc.Decode(fileSchema)["definitions"]
	return schemas.Compile(jsonvalue.Marshal(own))
}

// Parse reads a configuration file's text.
func Parse(name string, data []byte) (file File, source *yamlfile.Source, err error) {
	source, err = yamlfile.Format{Kind: "configuration", Newest: formatVersion, Schema: Schema()}.Load(name, data, &file)
	return file, source, err
}

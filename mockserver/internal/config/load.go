package config

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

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
	var file, own map[string]json.RawMessage
	if err := errors.Join(json.Unmarshal(fileSchema, &file), json.Unmarshal(raw, &own)); err != nil {
		panic(err)
	}
	own["definitions"] = file["definitions"]
	joined, _ := json.Marshal(own)
	return schemas.Compile(joined)
}

// Parse reads a configuration file's text.
func Parse(name string, data []byte) (*File, *schemas.Source, error) {
	var file File
	source, err := schemas.LoadYAML(name, data, Schema(), &file)
	if err == nil && file.FormatVersion <= formatVersion {
		return &file, source, nil
	}
	// A newer file has keys that this schema lacks; its version is the better thing to report.
	var header struct {
		FormatVersion int `json:"formatVersion"`
	}
	if source, _ := schemas.LoadYAML(name, data, schemas.Compile([]byte("{}")), &header); header.FormatVersion > formatVersion && source != nil {
		err = source.Errorf("/formatVersion", "the file has format %d, and this mcpconform reads up to %d; upgrade it", header.FormatVersion, formatVersion)
	}
	return nil, nil, err
}

// Locate puts the file and line before a Mistake, and leaves any other error as it is.
func Locate(source *schemas.Source, err error) error {
	if mistake, ok := errors.AsType[*Mistake](err); ok {
		return source.Errorf(mistake.Pointer, "%s", mistake.Cause)
	}
	return err
}

// ReadFile reads a configuration file, or one that it names, unless it is too large.
func ReadFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, schemas.MaxFileSize+1))
	if len(data) > schemas.MaxFileSize {
		return nil, fmt.Errorf("%s is larger than %d MB", path, schemas.MaxFileSize>>20)
	}
	return data, err
}

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

func runSchemas(args ...string) (string, error) {
	var out bytes.Buffer
	root := rootCommand()
	root.SetOut(&out)
	root.SetArgs(append([]string{"schemas"}, args...))
	err := root.Execute()
	return out.String(), err
}

func TestSchemasListsPrintsAndWritesTheSameFiles(t *testing.T) {
	g := NewWithT(t)
	folder := filepath.Join(t.TempDir(), "new", "folder")
	list, err := runSchemas()
	g.Expect(err).NotTo(HaveOccurred())
	written, err := runSchemas("--out", folder)
	g.Expect(err).NotTo(HaveOccurred())

	lines, files := strings.Split(strings.TrimSpace(list), "\n"), strings.Split(strings.TrimSpace(written), "\n")
	g.Expect(files).To(HaveLen(len(lines)))
	for i, line := range lines {
		name, about, _ := strings.Cut(line, " ")
		g.Expect(strings.TrimSpace(about)).NotTo(BeEmpty(), name)
		content, err := os.ReadFile(files[i])
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(runSchemas(name)).To(Equal(string(content)))
	}
}

func TestSchemasRefusesBadUsage(t *testing.T) {
	g := NewWithT(t)
	_, err := runSchemas("modle")
	g.Expect(err).To(MatchError(ContainSubstring(`no schema is named "modle"`)))
	_, err = runSchemas("--out", "")
	g.Expect(err).To(MatchError(ContainSubstring("--out needs a folder")))
	file := filepath.Join(t.TempDir(), "file")
	g.Expect(os.WriteFile(file, nil, 0o600)).To(Succeed())
	_, err = runSchemas("--out", file)
	g.Expect(err).To(MatchError(ContainSubstring("cannot write")))
}

// onlyDraft7Keywords fails a schema that has any other keyword. Validators ignore those, so a misspelt one would
// check nothing.
const onlyDraft7Keywords = `{
	"$schema": "http://json-schema.org/draft-07/schema#",
	"propertyNames": {"enum": [
		"$schema", "$id", "$ref", "$comment", "title", "description", "default", "examples", "definitions", "type", "enum",
		"const", "format", "contentMediaType", "contentEncoding", "multipleOf", "minimum", "maximum", "exclusiveMinimum",
		"exclusiveMaximum", "minLength", "maxLength", "pattern", "items", "minItems", "maxItems", "uniqueItems", "contains",
		"minProperties", "maxProperties", "required", "properties", "patternProperties", "additionalProperties",
		"dependencies", "propertyNames", "if", "then", "else", "allOf", "anyOf", "oneOf", "not"
	]},
	"patternProperties": {
		"^(items|contains|additionalProperties|propertyNames|if|then|else|not)$": {"$ref": "#"},
		"^(definitions|properties|patternProperties|dependencies)$": {"additionalProperties": {"$ref": "#"}},
		"^(allOf|anyOf|oneOf)$": {"items": {"$ref": "#"}}
	}
}`

func compileAlone(g Gomega, text string) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{})
	g.Expect(compiler.AddResource("schema.json", parseSchemaJSON(g, text))).To(Succeed())
	schema, err := compiler.Compile("schema.json")
	g.Expect(err).NotTo(HaveOccurred())
	return schema
}

func parseSchemaJSON(g Gomega, text string) (value any) {
	g.Expect(json.Unmarshal([]byte(text), &value)).To(Succeed())
	return value
}

func TestEveryExportedSchemaIsSelfContainedPlainDraft7(t *testing.T) {
	g := NewWithT(t)
	keywords := compileAlone(g, onlyDraft7Keywords)
	g.Expect(keywords.Validate(parseSchemaJSON(g, `{"properties":{"a":{"items":{"requierd":["b"]}}}}`))).NotTo(Succeed())
	for _, e := range exportables(true) {
		if e.extension == ".schema.json" {
			text := string(e.content())
			g.Expect(compileAlone(g, text).DraftVersion).To(Equal(7), e.name)
			g.Expect(keywords.Validate(parseSchemaJSON(g, text))).To(Succeed(), e.name)
		}
	}
}

func TestStrictSchemasDemandTheShouldLevel(t *testing.T) {
	g := NewWithT(t)
	bare := parseSchemaJSON(g, `{"models":[{"id":"a"}]}`)
	plain, _ := runSchemas("model-list")
	strict, _ := runSchemas("model-list", "--strict")
	g.Expect(compileAlone(g, plain).Validate(bare)).To(Succeed())
	g.Expect(compileAlone(g, strict).Validate(bare)).NotTo(Succeed())
}

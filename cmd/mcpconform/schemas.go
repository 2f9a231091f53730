package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/apidoc"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite"
)

// exportable is one file that the schemas command can print or write.
type exportable struct {
	name, extension, about string
	content                func() []byte
}

func (e exportable) write(w io.Writer) error {
	_, err := w.Write(e.content())
	return err
}

func exportables(strict bool) []exportable {
	all := []exportable{
		{"openapi", ".json", "OpenAPI 3.1 document of the 19 endpoints, as the mock serves them", func() []byte { return apidoc.OpenAPI("") }},
		{"typescript", ".d.ts", "TypeScript declarations of the same", apidoc.TypeScript},
	}
	add := func(name string, schema *schemas.Schema) {
		content := schema.JSON
		if strict {
			content = schema.StrictJSON
		}
		all = append(all, exportable{name, ".schema.json", summary(schema), content})
	}
	for _, name := range schemas.Names() {
		add(name, schemas.Named(name))
	}
	add("check-config", suite.ConfigSchema())
	add("mock-config", mockserver.ConfigSchema())
	for _, name := range slices.Sorted(maps.Keys(reports.Schemas())) {
		add(name, reports.Schemas()[name])
	}
	for _, revision := range jsonrpc.Revisions() {
		add("jsonrpc/server-"+string(revision), jsonrpc.Messages(revision))
	}
	return all
}

// summary is the first sentence of a schema's description, or else its title.
func summary(schema *schemas.Schema) string {
	document := schemadoc.Decode(schema.Source())
	text, _ := cmp.Or(document["description"], document["title"]).(string)
	sentence, _, _ := strings.Cut(text+" ", ". ")
	return strings.TrimSpace(sentence)
}

func schemasCommand() *cobra.Command {
	var folder string
	var strict bool
	cmd := &cobra.Command{
		Use:   "schemas [NAME]",
		Short: "List or export the JSON Schemas, the OpenAPI document and TypeScript types",
		Long: "With no argument, list what can be exported. With a name, print that one.\n" +
			"Each schema is a self-contained file of JSON Schema draft-07.",
		Example: "  mcpconform schemas model-list\n  mcpconform schemas typescript > mcp.d.ts\n  mcpconform schemas --out schemas/",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
			return lists.Map(exportables(false), func(e exportable) string { return cobra.CompletionWithDesc(e.name, e.about) }), cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen := exportables(strict)
			if len(args) == 1 {
				i := slices.IndexFunc(chosen, func(e exportable) bool { return strings.EqualFold(e.name, args[0]) || e.name+e.extension == args[0] })
				if i < 0 {
					return fmt.Errorf("no schema is named %q; \"mcpconform schemas\" lists them", args[0])
				}
				chosen = chosen[i : i+1]
			}
			switch {
			case cmd.Flags().Changed("out"):
				return writeExportables(cmd, folder, chosen)
			case len(args) == 1:
				return chosen[0].write(cmd.OutOrStdout())
			}
			return printTable(cmd.OutOrStdout(), lists.Map(chosen, func(e exportable) string { return e.name + "\t" + e.about }))
		},
	}
	cmd.Flags().StringVar(&folder, "out", "", "write files into this `folder`: all of them, or the one named")
	cmd.Flags().BoolVar(&strict, "strict", false, "make the schemas demand the should level too")
	_ = cmd.MarkFlagDirname("out") // Fails only for a flag that does not exist.
	return cmd
}

func writeExportables(cmd *cobra.Command, folder string, all []exportable) error {
	if folder == "" || folder == "-" {
		return errors.New("--out needs a folder; to print a schema, give its name without --out")
	}
	for _, e := range all {
		file := filepath.Join(folder, filepath.FromSlash(e.name+e.extension))
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return cannotWrite(file, err)
		}
		if err := writeFile(cmd, file, e.write); err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), file)
	}
	return nil
}

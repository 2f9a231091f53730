package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/apidoc"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite"
)

// exportable is one file that the schemas command can print or write.
type exportable struct {
	file, about string
	content     func() []byte
}

// name is the file's path up to its first dot.
func (e exportable) name() string {
	name, _, _ := strings.Cut(e.file, ".")
	return name
}

func exportables(strict bool) []exportable {
	all := []exportable{
		{"openapi.json", "OpenAPI 3.1 document of the 19 endpoints, as the mock serves them", func() []byte { return apidoc.OpenAPI("") }},
		{"typescript.d.ts", "TypeScript declarations of the same", apidoc.TypeScript},
	}
	add := func(folder string, group map[string]*schemas.Schema) {
		for _, name := range slices.Sorted(maps.Keys(group)) {
			content := group[name].JSON
			if strict {
				content = group[name].StrictJSON
			}
			all = append(all, exportable{path.Join(folder, name+".schema.json"), summary(group[name]), content})
		}
	}
	for _, name := range schemas.Names() {
		add("", map[string]*schemas.Schema{name: schemas.Named(name)})
	}
	add("", map[string]*schemas.Schema{"check-config": suite.ConfigSchema(), "mock-config": mockserver.ConfigSchema()})
	add("", reports.Schemas())
	add("jsonrpc", jsonrpc.Schemas())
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
	var (
		folder string
		strict bool
	)
	cmd := &cobra.Command{
		Use:   "schemas [NAME]",
		Short: "List or export the JSON Schemas, the OpenAPI document and TypeScript types",
		Long: "With no argument, list what can be exported. With a name, print that one.\n" +
			"Each schema is a self-contained file of JSON Schema draft-07.",
		Example: "  mcpconform schemas model-list\n  mcpconform schemas typescript > mcp.d.ts\n  mcpconform schemas --out schemas/",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			for _, e := range exportables(false) {
				if len(args) == 0 {
					names = append(names, cobra.CompletionWithDesc(e.name(), e.about))
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			chosen := exportables(strict)
			if len(args) == 1 {
				i := slices.IndexFunc(chosen, func(e exportable) bool { return strings.EqualFold(e.name(), args[0]) || e.file == args[0] })
				if i < 0 {
					return fmt.Errorf("no schema is named %q; \"mcpconform schemas\" lists them", args[0])
				}
				chosen = chosen[i : i+1]
			}
			switch {
			case cmd.Flags().Changed("out"):
				return writeExportables(cmd.OutOrStdout(), folder, chosen)
			case len(args) == 1:
				_, err := cmd.OutOrStdout().Write(chosen[0].content())
				return err
			}
			return listExportables(cmd.OutOrStdout(), chosen)
		},
	}
	cmd.Flags().StringVar(&folder, "out", "", "write files into this `folder`: all of them, or the one named")
	cmd.Flags().BoolVar(&strict, "strict", false, "make the schemas demand the should level too")
	_ = cmd.MarkFlagDirname("out") // Fails only for a flag that does not exist.
	return cmd
}

func listExportables(out io.Writer, all []exportable) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, e := range all {
		fmt.Fprintf(table, "%s\t%s\n", e.name(), e.about)
	}
	return table.Flush()
}

func writeExportables(out io.Writer, folder string, all []exportable) error {
	if folder == "" || folder == standardOutput {
		return errors.New("--out needs a folder; to print a schema, give its name without --out")
	}
	for _, e := range all {
		file := filepath.Join(folder, filepath.FromSlash(e.file))
		if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
			return cannotWrite(file, err)
		}
		err := writeFile(file, func(w io.Writer) error {
			_, err := w.Write(e.content())
			return err
		})
		if err != nil {
			return err
		}
		fmt.Fprintln(out, file)
	}
	return nil
}

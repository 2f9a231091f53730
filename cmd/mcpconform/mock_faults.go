package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/mockserver"
)

func faultsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "faults [WORD]",
		Short: "List the faults that the mock can show on demand",
		Long: "List the faults that the mock can show, or those that mention WORD. A legal one is\n" +
			"unusual, but allowed; an illegal one breaks a must or a should. Switch one on with\n" +
			"mock --fault NAME, the request header X-Mock-Fault: NAME, or a session's settings.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			word := strings.ToLower(append(args, "")[0])
			faults := slices.DeleteFunc(mockserver.Faults(), func(f mockserver.Fault) bool {
				return !strings.Contains(strings.ToLower(f.Name+"\n"+f.Theme+"\n"+f.Description), word)
			})
			switch {
			case len(faults) == 0:
				return fmt.Errorf("no fault mentions %q", word)
			case asJSON:
				return render.JSON(cmd.OutOrStdout(), faults)
			}
			return printFaults(cmd.OutOrStdout(), faults)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with the checks that report each fault")
	return cmd
}

func printFaults(out io.Writer, faults []mockserver.Fault) error {
	protocols := map[string]string{"control": "REST", "context": "JSON-RPC"}
	marks := map[string]string{"legal": "legal", "breaks-should": "illegal (should)", "breaks-must": "illegal (must)"}
	heading := func(f mockserver.Fault) string { return protocols[f.Protocol] + ": " + f.Theme }
	var lines []string
	for _, theme := range lists.GroupBy(faults, heading) {
		lines = append(lines, "", heading(theme[0]))
		for _, f := range theme {
			lines = append(lines, fmt.Sprintf("  %s\t%s\t%s", f.Name, marks[f.Legality], f.Description))
		}
	}
	return printTable(out, lines[1:])
}

func completeFaults(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	describe := func(f mockserver.Fault) string { return cobra.CompletionWithDesc(f.Name, f.Description) }
	return lists.Map(mockserver.Faults(), describe), cobra.ShellCompDirectiveNoFileComp
}

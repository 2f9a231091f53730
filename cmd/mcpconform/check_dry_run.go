package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func showDryRun(cmd *cobra.Command, config suite.Config) error {
	sent, planned, err := suite.DryRun(cmd.Context(), config)
	if err != nil {
		return err
	}
	list := func(heading string, exchanges []reports.Exchange) []string {
		commands := lists.Map(exchanges, func(x reports.Exchange) string { return render.Printable(x.Curl) })
		return slices.Concat([]string{fmt.Sprintf("# %s: %d", heading, len(exchanges))}, commands, []string{""})
	}
	ending := []string{"# Nothing was judged. Add --allow all to see what a full run would send."}
	if len(config.Allow) > 0 {
		inference := lists.Where(planned, func(x *reports.Exchange) bool { return x.Inference })
		ending = []string{
			fmt.Sprintf("# Nothing was judged or changed. Inference calls among those not sent: %d.", len(inference)),
			"# A real run may add retries, and ends by putting back whatever it changed.",
		}
	}
	return printTable(cmd.OutOrStdout(), slices.Concat(list("Reads, sent to plan the run", sent), list("Requests that a real run would add, not sent", planned), ending))
}

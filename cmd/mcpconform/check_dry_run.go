package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func showDryRun(cmd *cobra.Command, config suite.Config) error {
	sent, planned, err := suite.DryRun(cmd.Context(), config)
	if err != nil {
		return err
	}
	var text strings.Builder
	list := func(heading string, exchanges []reports.Exchange) {
		fmt.Fprintf(&text, "# %s: %d\n", heading, len(exchanges))
		for _, x := range exchanges {
			fmt.Fprintln(&text, render.Printable(x.Curl))
		}
		fmt.Fprintln(&text)
	}
	list("Reads, sent to plan the run", sent)
	list("Requests that a real run would add, not sent", planned)
	inference := 0
	for _, x := range planned {
		if x.Inference {
			inference++
		}
	}
	if len(config.Allow) == 0 {
		fmt.Fprintln(&text, "# Nothing was judged. Add --allow all to see what a full run would send.")
	} else {
		fmt.Fprintf(&text, "# Nothing was judged or changed. Inference calls among those not sent: %d.\n", inference)
		fmt.Fprintln(&text, "# A real run may add retries, and ends by putting back whatever it changed.")
	}
	_, err = io.WriteString(cmd.OutOrStdout(), text.String())
	return err
}

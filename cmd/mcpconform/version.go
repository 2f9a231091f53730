package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// buildVersion is what --version prints after "mcpconform version".
func buildVersion() string {
	return fmt.Sprintf("%s (%s %s/%s)", suite.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version, and the edition and digest of each protocol's checks",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "mcpconform version", buildVersion())
			fmt.Fprintln(cmd.OutOrStdout(), "checks: edition", reports.Edition)
			for _, protocol := range []reports.Protocol{reports.Control, reports.Context} {
				fmt.Fprintf(cmd.OutOrStdout(), "%s: %d checks, %s\n", protocol, len(suite.Checks(protocol)), suite.Digest(protocol))
			}
		},
	}
}

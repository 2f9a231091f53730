package main

import (
	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

func diffCommand() *cobra.Command {
	var strict bool
	cmd := &cobra.Command{
		Use:   "diff OLD.json NEW.json",
		Short: "Show regressions and fixes between two JSON reports",
		Long: "Show regressions and fixes between two JSON reports.\n\n" +
			"Exits 1 if a check newly fails, 3 if one that was judged can no longer run or one\n" +
			"that was not tried before fails, 2 if a file cannot be read, and 0 otherwise.",
		Args: fileArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			before, err := reports.Read(args[0])
			if err != nil {
				return err
			}
			after, err := reports.Read(args[1])
			if err != nil {
				return err
			}
			diff, err := reports.Compare(before, after)
			if err != nil {
				return err
			}
			if len(diff.Regressions)+len(diff.Revealed) > 0 {
				rewriteCommands(after)
			}
			out := cmd.OutOrStdout()
			if err := terminalFor(out).WriteDiff(out, diff, strict); err != nil {
				return err
			}
			return exitWith(diff.Verdict(strict))
		},
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "a new warning exits 1 too")
	return cmd
}

// rewriteCommands replaces the curl lines that a report states, which an edit could turn
// into any command, with those that verify writes. One that cannot be written is left out.
func rewriteCommands(report *reports.Report) {
	again, err := suite.Rejudge(report)
	for i := range report.Exchanges {
		report.Exchanges[i].Curl = ""
		if err == nil && i < len(again.Exchanges) {
			report.Exchanges[i].Curl = again.Exchanges[i].Curl
		}
	}
}

package main

import (
	"fmt"

	"github.com/spf13/cobra"
)

func reportCommands() []*cobra.Command {
	return []*cobra.Command{diffCommand(), certifyCommand(), verifyCommand()}
}

// fileArgs wants exactly count arguments, and says how the command is typed.
func fileArgs(count int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != count {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}

package main

import "github.com/spf13/cobra"

func versionCommands() []*cobra.Command { return nil }

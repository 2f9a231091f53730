package main

import "github.com/spf13/cobra"

func mockCommands() []*cobra.Command { return nil }

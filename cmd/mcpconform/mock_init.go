package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/mockserver"
)

func initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [FILE]",
		Short: "Write a commented configuration for the mock",
		Long:  "Write a commented configuration for the mock to FILE (default mock.yaml, or - for stdout).\nA file that exists is never replaced.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			path := append(args, "mock.yaml")[0]
			switch {
			case path == "-":
				return writeStarter(cmd.OutOrStdout())
			case strings.EqualFold(filepath.Ext(path), ".json"):
				return errors.New("the starter is YAML, as JSON has no comments; name the file .yaml")
			}
			if err := writeInPlace(path, os.O_CREATE|os.O_EXCL, writeStarter); errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s already exists; name another file, or - to print the starter", path)
			} else if err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Serve it with: mcpconform mock --config %[1]s\n", path)
			return nil
		},
	}
}

func writeStarter(w io.Writer) error {
	_, err := io.WriteString(w, mockserver.StarterConfig())
	return err
}

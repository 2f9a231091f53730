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
			if path == "-" {
				_, err := io.WriteString(cmd.OutOrStdout(), mockserver.StarterConfig())
				return err
			}
			if err := writeStarter(path); err != nil {
				return err
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Serve it with: mcpconform mock --config %[1]s\n", path)
			return nil
		},
	}
}

func writeStarter(path string) error {
	if strings.EqualFold(filepath.Ext(path), ".json") {
		return errors.New("the starter is YAML, as JSON has no comments; name the file .yaml")
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists; name another file, or - to print the starter", path)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(mockserver.StarterConfig())
	return errors.Join(err, file.Close())
}

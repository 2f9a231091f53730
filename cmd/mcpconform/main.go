// Command mcpconform checks MCP servers for conformance and serves a mock of one.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
)

// exitUsage is the exit code for bad usage or configuration, and for a target that is not there.
const exitUsage = 2

// exitCode ends the process with that code and no message: the command has already said why.
type exitCode int

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

func main() {
	err := withoutStaleReports(os.Args[1:], run)
	if code, ok := errors.AsType[exitCode](err); ok {
		os.Exit(int(code))
	} else if err != nil {
		// An error may quote a target, or a server's log.
		lines := lists.Map(strings.Split(err.Error(), "\n"), render.Printable)
		fmt.Fprintln(os.Stderr, "mcpconform:", strings.Join(lines, "\n"))
		os.Exit(exitUsage)
	}
}

func run() error {
	root := rootCommand()
	// Only these two have something to finish when they are told to stop.
	if cmd, _, _ := root.Find(os.Args[1:]); cmd.Name() != "check" && cmd.Name() != "mock" {
		return root.Execute()
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	return root.ExecuteContext(ctx)
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "mcpconform",
		Short: "Conformance suite and mock server for MCP servers",
		Long: "mcpconform checks and mocks servers of the REST Model Control Protocol\n" +
			"and of the JSON-RPC Model Context Protocol.",
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		checkCommand(), listCommand(), explainCommand(), sampleAudioCommand(),
		mockCommand(), initCommand(), faultsCommand(),
		diffCommand(), certifyCommand(), verifyCommand(),
		schemasCommand(), versionCommand(),
	)
	return root
}

// refuseEmpty keeps an unset variable in a script from widening a run, waiving a signature or opening a server.
func refuseEmpty(cmd *cobra.Command, flags ...string) error {
	for _, name := range flags {
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == flag.DefValue {
			return fmt.Errorf("--%s cannot be empty or zero; give a value or drop the flag", name)
		}
	}
	return nil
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

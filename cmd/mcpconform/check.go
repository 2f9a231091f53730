package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/suite"
)

// checkMemory makes the collector work harder as a hostile target nears the suite's limits.
const checkMemory = 160 << 20

type checkOptions struct {
	outputOptions
	credentials credentialOptions
	config      suite.Config
	configPath  string
	mock        bool
	faults      []string
	dryRun      bool
}

func checkCommand() *cobra.Command {
	o := &checkOptions{}
	cmd := &cobra.Command{
		Use:   "check [URL]",
		Short: "Check a server for conformance",
		Long: `Check a server for conformance.

With no --allow, a run only reads, and its verdict is incomplete. With it, the
active model and every module are put back as they were.

Exit codes: 0 pass or partial, 1 fail, 2 bad usage or no server there, 3 incomplete.`,
		Example: `  mcpconform check --mock
  mcpconform check https://models.example.com/api --allow all --report html=report.html
  mcpconform check --start 'npm start' localhost:3000 --allow all --report junit=junit.xml
  mcpconform check --stdio 'npx my-mcp-server'`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	o.addFlags(cmd)
	return cmd
}

func (o *checkOptions) addFlags(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &o.config
	flags.SortFlags = false
	withDefault := func(usage string, value any) string { return fmt.Sprintf("%s (default %v)", usage, value) }

	flags.StringSliceVar(&c.Allow, "allow", nil, "what the run may do beyond reading: all, none, or a `LIST` of inference, state and tools")
	flags.BoolVar(&c.Strict, "strict", false, "fail on a broken should too")
	flags.StringSliceVar(&c.Only, "only", nil, "run only the checks that match `PATTERN`: an id, its first parts, or a glob")
	flags.StringSliceVar(&c.Skip, "skip", nil, "leave out the checks that match `PATTERN`")
	flags.StringVar(&o.configPath, "config", "", "YAML or JSON `FILE` with models, tool inputs and any of these settings")
	flags.BoolVar(&o.dryRun, "dry-run", false, "make the reads, and only show the other requests")
	o.outputOptions.addFlags(cmd)
	flags.BoolVar(&c.KeepContent, "keep-content", false, "keep the content of resources, prompts and tool results in reports")

	flags.BoolVar(&o.mock, "mock", false, "check the built-in reference server (implies --allow all)")
	flags.StringArrayVar(&o.faults, "fault", nil, "with --mock, give it the fault `NAME`, to see how that is reported")
	flags.StringVar(&c.Start, "start", "", "start the server with this shell `COMMAND`, and stop it afterwards")
	flags.StringVar(&c.Stdio, "stdio", "", "check the Model Context Protocol server that this shell `COMMAND` runs")
	flags.StringVar((*string)(&c.Protocol), "protocol", "", "`NAME`: control (REST) or context (JSON-RPC) (default: find out)")
	flags.DurationVar(&c.Wait, "wait", 0, withDefault("how long a starting server may take to answer", "0s, with --start "+suite.DefaultStartWait.String()))

	o.credentials.addFlags(cmd)
	addOAuthFlags(flags, c)
	flags.StringVar(&c.CACert, "cacert", "", "trust the certificates in this PEM `FILE`")
	flags.StringVar(&c.Cert, "cert", "", "present the client certificate in this PEM `FILE`")
	flags.StringVar(&c.Key, "key", "", "PEM `FILE` with the key for --cert")
	flags.BoolVarP(&c.Insecure, "insecure", "k", false, "do not verify the server's certificate")

	flags.DurationVar(&c.Timeout, "timeout", 0, withDefault("limit for one exchange", fmt.Sprintf("%s for a read, else %s", suite.DefaultTimeout, suite.DefaultSlowTimeout)))
	flags.DurationVar(&c.RetryBudget, "retry-budget", 0, withDefault("how long to wait, in all, for Retry-After", suite.DefaultRetryBudget))
	flags.Float64Var(&c.Rate, "rate", 0, "send at most `N` requests a second")
	flags.IntVar(&c.Concurrency, "concurrency", 0, withDefault("keep at most `N` requests in flight", suite.DefaultConcurrency))
	flags.IntVar(&c.MaxItems, "max-items", 0, withDefault("probe at most `N` items of each list", suite.DefaultMaxItems))
	flags.IntVar(&c.MaxBodyMiB, "max-body", 0, withDefault("judge answers of up to `MiB`", suite.DefaultMaxBodyMiB))
	flags.IntVar(&c.ModelsPerKind, "models-per-kind", 0, withDefault("ask `N` models of each kind for inference", suite.DefaultModelsPerKind))
	flags.IntVar(&c.MaxTokens, "max-tokens", 0, withDefault("ask text models for at most `N` tokens", suite.DefaultMaxTokens))

	cmd.MarkFlagsMutuallyExclusive("dry-run", "report")
	cmd.MarkFlagsMutuallyExclusive("dry-run", "update-baseline")
	for name, complete := range map[string]cobra.CompletionFunc{
		"allow":    cobra.FixedCompletions([]string{"all", "none", "inference", "state", "tools"}, cobra.ShellCompDirectiveNoFileComp),
		"protocol": cobra.FixedCompletions([]string{"control", "context"}, cobra.ShellCompDirectiveNoFileComp),
		"only":     completeCheckIDs,
		"skip":     completeCheckIDs,
	} {
		cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
	}
}

func (o *checkOptions) run(cmd *cobra.Command, args []string) error {
	if err := o.configure(cmd, args); err != nil {
		return err
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(checkMemory * int64(max(1, o.config.MaxBodyMiB/suite.DefaultMaxBodyMiB)))
	}
	// A closed pipe must not end the process before the server has been put back.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if o.dryRun {
		return showDryRun(cmd, o.config)
	}
	files := o.inputFiles()
	if err := o.prepare(files); err != nil {
		return err
	}
	meter := render.NewProgress(cmd.ErrOrStderr(), terminalWidth(cmd.ErrOrStderr()))
	if !o.quiet {
		o.config.Progress = meter.Update
	}
	report, err := suite.RunSpecs(cmd.Context(), o.config)
	meter.End()
	if err != nil {
		return err
	}
	return o.finish(cmd, files.console(cmd), report)
}

// configure settles the configuration: flags, then the environment, then the file.
func (o *checkOptions) configure(cmd *cobra.Command, args []string) error {
	c, flags := &o.config, cmd.Flags()
	if len(args) == 1 {
		c.URL = args[0]
	}
	if err := refuseEmpty(cmd, "allow", "only", "skip", "config", "start", "timeout", "concurrency", "max-items", "max-body", "models-per-kind", "max-tokens"); err != nil {
		return err
	}
	if flags.Changed("retry-budget") {
		c.RetryBudget = cmp.Or(c.RetryBudget, time.Nanosecond)
	}
	if err := o.credentials.applyTo(c); err != nil {
		return err
	}
	prepareOAuth(cmd, c)
	switch {
	case o.mock && c.URL != "":
		return errors.New("--mock is the whole target; leave out the URL")
	case o.mock:
		if err := useMock(cmd.Context(), c, o.faults); err != nil {
			return err
		}
	case len(o.faults) > 0:
		return errors.New("--fault needs --mock")
	}
	if err := o.fillFromFile(flags); err != nil {
		return err
	}
	if flags.Changed("token") {
		c.Token = o.credentials.token
	}
	if o.mock {
		return cmp.Or(refuseUnusedOAuth(flags, c), aimAtMock(c, o.faults))
	}
	return refuseUnusedOAuth(flags, c)
}

// fillFromFile lets every flag that was given win, also one that FillFrom would take for unset, such as --strict=false.
func (o *checkOptions) fillFromFile(flags *pflag.FlagSet) error {
	if o.configPath == "" {
		return nil
	}
	given := map[pflag.Value]string{}
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == flag.DefValue {
			given[flag.Value] = flag.DefValue
		}
	})
	err := o.config.FillFrom(o.configPath)
	for value, text := range given {
		err = errors.Join(err, value.Set(text))
	}
	return err
}

// inputFiles is every file that the run reads, whether a flag or the configuration names it.
func (o *checkOptions) inputFiles() fileSet {
	c, files := &o.config, fileSet{}
	for name, path := range map[string]string{
		"--config": o.configPath, "--token-file": o.credentials.tokenFile,
		"--cacert": c.CACert, "--cert": c.Cert, "--key": c.Key, "the configuration's audio": c.Audio,
	} {
		files.read(name, path)
	}
	for _, header := range o.credentials.headers {
		if path, fromFile := strings.CutPrefix(header, "@"); fromFile {
			files.read("--header", path)
		}
	}
	return files
}

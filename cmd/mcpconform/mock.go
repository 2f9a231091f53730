package main

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/mockserver"
)

type mockFlags struct {
	options             mockserver.Options
	listen              string
	certificate, key    string
	latency, firstToken time.Duration
	tokenRate, jitter   float64
	quiet, stdio        bool
}

func mockCommand() *cobra.Command {
	var f mockFlags
	cmd := &cobra.Command{
		Use:   "mock",
		Short: "Serve the reference server, as a mock to build clients against",
		Long: "Serve all 19 endpoints of the Model Control Protocol on fake models, and the\n" +
			"Model Context Protocol at /mcp. The URL is printed on stdout once the server is\n" +
			"ready; the playground is at /_mock/ under it.",
		Example: "  mcpconform mock\n" +
			"  mcpconform mock --config mock.yaml --latency 200ms\n" +
			"  mcpconform mock --instant --quiet --listen 127.0.0.1:0",
		Args: cobra.NoArgs,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			return refuseEmpty(cmd, "token", "api-key", "control-token")
		},
		RunE: f.run,
	}
	flags, o := cmd.Flags(), &f.options
	flags.SortFlags = false
	flags.StringVar(&f.listen, "listen", "127.0.0.1:3000", "`address` to listen on; a bare port is on loopback, and port 0 picks a free one")
	flags.BoolVar(&f.stdio, "stdio", false, "serve the Model Context Protocol on stdin and stdout, and open no port")
	flags.StringVar(&o.ConfigFile, "config", "", "YAML or JSON `file` of your own models, tools and answers, reloaded on save")
	flags.Uint64Var(&o.Seed, "seed", 0, "seed of the answers, of jitter and of fault rates (0: the configuration's)")
	flags.BoolVar(&f.quiet, "quiet", false, "do not log requests")
	flags.BoolVar(&o.Instant, "instant", false, "never wait, unless a session or a request asks to")
	flags.DurationVar(&f.latency, "latency", 0, "wait before every answer")
	flags.DurationVar(&f.firstToken, "first-token", 0, "further wait for a stream's first token (default 300ms)")
	flags.Float64Var(&f.tokenRate, "tokens-per-second", 0, "pace of a stream; 0 is unpaced (default 30)")
	flags.Float64Var(&f.jitter, "jitter", 0, "`fraction`, 0 to 1, by which each wait varies")
	flags.StringArrayVar(&o.Faults, "fault", nil, "switch a fault on: `NAME`[:times=N][:rate=0.2][:endpoint=ID] (repeatable)")
	flags.StringVar(&o.Token, "token", "", "require this bearer `token` ($MCPCONFORM_MOCK_TOKEN)")
	flags.StringVar(&o.APIKey, "api-key", "", "require this `key` in X-API-Key ($MCPCONFORM_MOCK_API_KEY)")
	flags.BoolVar(&o.OAuth, "oauth", false, "be an authorization server too, and require its tokens at /mcp")
	flags.BoolVar(&o.SkipConsent, "skip-consent", false, "with --oauth, approve every login without showing a page")
	flags.StringVar(&o.ControlToken, "control-token", "", "bearer `token` of the control API ($MCPCONFORM_MOCK_CONTROL_TOKEN)")
	flags.StringVar(&o.RateLimit, "rate-limit", "", "allow each session `REQUESTS/PERIOD`, such as 100/1m")
	flags.StringVar(&o.BasePath, "base-path", "", "serve under this `path`, such as /api/v1")
	flags.StringSliceVar(&o.CORSOrigins, "cors-origin", nil, "allow pages from this `origin`, beside loopback ones (repeatable)")
	flags.StringSliceVar(&o.AllowedHosts, "allow-host", nil, "accept this Host `name`, beside loopback ones (repeatable)")
	flags.StringVar(&f.certificate, "tls-cert", "", "serve HTTPS with the certificate in this PEM `file`")
	flags.StringVar(&f.key, "tls-key", "", "the certificate's key, in a PEM `file`")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	for _, networkOnly := range []string{"listen", "token", "api-key", "oauth", "rate-limit", "tls-cert"} {
		cmd.MarkFlagsMutuallyExclusive("stdio", networkOnly)
	}
	_ = cmd.RegisterFlagCompletionFunc("fault", completeFaults) // It fails only for a flag that is not there.
	return cmd
}

// serverOptions completes the options from the flags that need converting, and from the environment.
func (f *mockFlags) serverOptions(cmd *cobra.Command) (mockserver.Options, error) {
	o := f.options
	given := func(flag string, value float64) *float64 {
		if cmd.Flags().Changed(flag) {
			return &value
		}
		return nil
	}
	o.Timing = mockserver.Timing{
		LatencyMs: given("latency", f.latency.Seconds()*1000), FirstTokenMs: given("first-token", f.firstToken.Seconds()*1000),
		TokensPerSecond: given("tokens-per-second", f.tokenRate), Jitter: given("jitter", f.jitter),
	}
	o.Token = cmp.Or(o.Token, os.Getenv("MCPCONFORM_MOCK_TOKEN"))
	o.APIKey = cmp.Or(o.APIKey, os.Getenv("MCPCONFORM_MOCK_API_KEY"))
	o.ControlToken = cmp.Or(o.ControlToken, os.Getenv("MCPCONFORM_MOCK_CONTROL_TOKEN"))
	if !f.quiet {
		o.Log = cmd.ErrOrStderr()
	}
	if f.certificate != "" {
		certificate, err := tls.LoadX509KeyPair(f.certificate, f.key)
		if err != nil {
			return o, fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		o.TLS = &tls.Config{Certificates: []tls.Certificate{certificate}}
	}
	return o, nil
}

func (f *mockFlags) run(cmd *cobra.Command, _ []string) error {
	options, err := f.serverOptions(cmd)
	if err != nil {
		return err
	}
	if !f.stdio {
		return f.serveHTTP(cmd, options)
	}
	server, err := newWatchedServer(cmd, options)
	if err != nil {
		return err
	}
	return server.ServeStdio(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
}

func (f *mockFlags) serveHTTP(cmd *cobra.Command, options mockserver.Options) error {
	address := f.listen
	if _, err := strconv.Atoi(address); err == nil {
		address = "127.0.0.1:" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()

	stderr := cmd.ErrOrStderr()
	if !listener.Addr().(*net.TCPAddr).IP.IsLoopback() && options.Token+options.APIKey+options.ControlToken == "" {
		options.ControlToken = rand.Text()
		fmt.Fprintf(stderr, "Other machines can reach %s, so the control API and the playground need this token: %s\n", address, options.ControlToken)
	}
	server, err := newWatchedServer(cmd, options)
	if err != nil {
		return err
	}
	url := server.BaseURL(listener.Addr())
	fmt.Fprintln(cmd.OutOrStdout(), url)
	if !f.quiet {
		fmt.Fprintf(stderr, "Playground: %s/_mock/\n", url)
	}
	// The mock's heap is so small that the collector would run every few hundred requests. This
	// memory is never touched, but spaces the runs out, without multiplying a large heap as GOGC would.
	defer runtime.KeepAlive(make([]byte, 6<<20))
	return server.Serve(cmd.Context(), listener)
}

// newWatchedServer returns a server that reloads its configuration on save, and says how that went.
func newWatchedServer(cmd *cobra.Command, options mockserver.Options) (*mockserver.Server, error) {
	server, err := mockserver.New(options)
	if err != nil {
		return nil, err
	}
	go server.Watch(cmd.Context(), func(err error) {
		if err != nil {
			fmt.Fprintf(cmd.ErrOrStderr(), "%v\nThe last good configuration is still being served.\n", err)
		} else {
			fmt.Fprintln(cmd.ErrOrStderr(), "Reloaded", options.ConfigFile)
		}
	})
	return server, nil
}

package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/checks"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
	"github.com/mcpconform/mcpconform/suite/internal/rest"
	"github.com/mcpconform/mcpconform/suite/internal/transport"
	"github.com/mcpconform/mcpconform/suite/internal/transport/httpsse"
	"github.com/mcpconform/mcpconform/suite/internal/transport/process"
	"github.com/mcpconform/mcpconform/suite/internal/transport/stdio"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// runOptions is all that a run needs but its protocol.
type runOptions struct {
	engine.Options
	plan       plan.Plan
	connection transport.Connection
	patience   transport.Options
}

func (o runOptions) start(ctx context.Context, protocol *engine.Protocol) (*engine.Run, error) {
	o.patience.Credentials = o.plan.Credentials
	o.Transport = transport.NewSender(ctx, o.connection, o.patience)
	o.Plan, o.Settings.Plan = o.plan, o.plan.Stored(o.Secrets)
	return engine.Start(protocol, o.Options)
}

// probe does all of a run's talking to the target. When it returns, the target
// has been put back and everything that was started has been stopped.
func probe(ctx context.Context, config *Config, dryRun bool) (run *engine.Run, err error) {
	secrets := secretsOf(config)
	defer func() { err = secrets.Error(err) }()
	if err = config.validate(); err != nil {
		return nil, err
	}
	if config.OAuth {
		config.Protocol = reports.Context
	}
	options := runOptions{
		Settings: config.settings(), Secrets: secrets, DryRun: dryRun,
		patience: transport.Options{
			Timeout: cmp.Or(config.Timeout, DefaultTimeout), SlowTimeout: cmp.Or(config.Timeout, DefaultSlowTimeout),
			Concurrency: cmp.Or(config.Concurrency, DefaultConcurrency), Rate: config.Rate,
			RetryBudget: cmp.Or(config.RetryBudget, DefaultRetryBudget), Wait: config.Wait, Progress: config.Progress,
		},
	}
	if options.plan, err = config.plan(); err != nil {
		return nil, err
	}
	if err = validateSelection(config.Protocol, options.Settings); err != nil {
		return nil, err
	}
	if config.Stdio == "" {
		return probeHTTP(ctx, config, options)
	}
	pipes := stdio.New(config.Stdio, secrets)
	options.connection, options.Target = pipes, process.Program(config.Stdio)
	defer func() { err = errors.Join(err, pipes.Close()) }()
	return options.start(ctx, checks.Protocol())
}

// validateSelection refuses, before anything is sent, what suits no protocol that may be there.
func validateSelection(name reports.Protocol, settings reports.Settings) error {
	protocol, err := protocolNamed(cmp.Or(name, reports.Control))
	if err != nil {
		return err
	}
	if err = engine.Validate(protocol, settings); err != nil && name == "" && engine.Validate(checks.Protocol(), settings) == nil {
		return nil
	}
	return err
}

func probeHTTP(ctx context.Context, config *Config, options runOptions) (run *engine.Run, err error) {
	header, err := config.headers()
	if err != nil {
		return nil, err
	}
	address := config.URL
	if config.Handler != nil {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		server := &http.Server{Handler: config.Handler}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		address = "http://" + listener.Addr().String() + config.URL
	}
	target, err := web.NewTarget(address, header, options.Secrets)
	if err != nil {
		return nil, err
	}
	client, err := web.NewClient(target, web.Options{
		TLS:          web.TLS{CAFile: config.CACert, CertFile: config.Cert, KeyFile: config.Key, Insecure: config.Insecure},
		RoundTripper: config.Transport, MaxBody: cmp.Or(config.MaxBodyMiB, DefaultMaxBodyMiB) << 20, UserAgent: "mcpconform/" + Version(),
	})
	if err != nil {
		return nil, err
	}
	defer client.Close()
	target.SetOtherAudience(config.OtherAudienceToken, options.Secrets)
	if config.OAuth {
		login := config.logIn(client, target, options)
		defer func() { noteLogin(run, login) }()
	}
	options.connection, options.Target, options.plan.Credentials = httpsse.Over(client, options.Secrets), target.String(), target.HasCredentials()
	if config.Start != "" {
		return startAndProbe(ctx, config, options)
	}
	return detectAndProbe(ctx, config.Protocol, options)
}

// detectAndProbe lets the REST probes' opening GETs find out what is there, so
// that a REST server is never sent anything for the sake of detection.
func detectAndProbe(ctx context.Context, name reports.Protocol, options runOptions) (*engine.Run, error) {
	if name == reports.Context {
		return options.start(ctx, checks.Protocol())
	}
	first := options
	misfit := engine.Validate(rest.Protocol(), options.Settings)
	if misfit != nil {
		first.Settings = reports.Settings{Only: []string{"server.info"}}
	}
	run, err := first.start(ctx, rest.Protocol())
	if _, other := errors.AsType[*rest.OtherProtocolError](err); !other {
		return run, cmp.Or(err, misfit)
	}
	if name == reports.Control {
		return nil, fmt.Errorf("%w If it speaks the JSON-RPC Model Context Protocol, use --protocol context", err)
	}
	options.patience.Wait = 0
	run, contextErr := options.start(ctx, checks.Protocol())
	if contextErr != nil {
		return nil, errors.Join(err, contextErr)
	}
	run.Note("No REST endpoint answered here, so the server was checked as a " + reports.Context.Title() + " server.")
	return run, nil
}

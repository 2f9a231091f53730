package suite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/transport/process"
)

const (
	stopGrace      = 5 * time.Second
	vacancyTimeout = time.Second
)

// startAndProbe starts the user's server, probes it and stops its whole process tree.
func startAndProbe(ctx context.Context, config *Config, options runOptions) (run *engine.Run, err error) {
	if options.connection.Down(ctx, vacancyTimeout) == nil {
		return nil, fmt.Errorf("a server already answers at %s, and it would be checked in place of the one that --start runs", options.Target)
	}
	server, err := process.Start(config.Start)
	if err != nil {
		return nil, fmt.Errorf("--start: %w", err)
	}
	defer func() { err = errors.Join(err, server.Stop(stopGrace)) }()

	// The wait is part of the first request, so a second one means that it is over.
	var ready atomic.Bool
	options.patience.Wait = cmp.Or(options.patience.Wait, DefaultStartWait)
	options.patience.Progress = func(sent int, doing string) {
		ready.Store(sent > 1)
		if config.Progress != nil {
			config.Progress(sent, doing)
		}
	}
	errExited := errors.New("exited")
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-server.Exited():
			// A command that succeeds may have left its server in the background.
			if !server.State().Success() && !ready.Load() {
				cancel(errExited)
			}
		case <-ctx.Done():
		}
	}()

	run, err = detectAndProbe(ctx, config.Protocol, options)
	if errors.Is(context.Cause(ctx), errExited) {
		err = fmt.Errorf("the --start command ended with %s before its server answered", server.State())
	}
	// Secrets go before the log is clipped, which could cut one in two.
	log := options.Secrets.Output(strings.TrimSpace(server.Log()))
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w\nIts output:\n%s", err, cmp.Or(log, "(none)"))
	case server.State() != nil && !server.State().Success():
		const lastWords = 1000
		run.Note(fmt.Sprintf("The --start command ended with %s during the run. Its last output: %s",
			server.State(), log[max(0, len(log)-lastWords):]))
	}
	return run, nil
}

package mockserver

import (
	"context"
	"net"
)

// TestingT is the part of [testing.TB] that [Start] uses. GinkgoT() has it too.
type TestingT interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
	Errorf(format string, args ...any)
}

// Running is a server that [Start] started.
type Running struct {
	*Server
	// URL is the base URL, with no slash at its end.
	URL string
}

// Start serves a mock on a free loopback port until the test ends.
// The mock is instant unless the options give a timing.
func Start(t TestingT, options Options) *Running {
	t.Helper()
	options.Instant = options.Instant || options.Timing == Timing{}
	server, err := New(options)
	if err != nil {
		t.Fatalf("mockserver: %v", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("mockserver: %v", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- server.serve(ctx, listener, 0) }()
	t.Cleanup(func() {
		stop()
		if err := <-stopped; err != nil {
			t.Errorf("mockserver: %v", err)
		}
	})
	return &Running{server, server.BaseURL(listener.Addr())}
}

// Package listen runs a handler on a listener, with time limits that drop
// stalled clients but never cut a long, slow answer.
package listen

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Limits are the times that a server allows its clients.
type Limits struct {
	// Header and Request bound the arrival of a request's header, and of all of it.
	Header, Request time.Duration
	// Stall bounds the time for which a client may take nothing of an answer.
	Stall time.Duration
	// Idle bounds the time between requests on a connection.
	Idle time.Duration
	// Grace is the time that requests in progress get once the server is stopping.
	Grace time.Duration
}

// Serve serves until ctx ends. It then calls stopping, and returns when all connections are closed.
func Serve(ctx context.Context, listener net.Listener, secure *tls.Config, handler http.Handler, limits Limits, stopping func()) error {
	var open sync.WaitGroup
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: limits.Header, ReadTimeout: limits.Request, IdleTimeout: limits.Idle,
		MaxHeaderBytes: 64 << 10,
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				open.Add(1)
			case http.StateClosed, http.StateHijacked:
				open.Done()
			}
		},
	}
	listener = &watchedListener{listener, ctx, limits.Stall}
	defer awaitHandlers(&open)
	serve := server.Serve
	if secure != nil {
		server.TLSConfig, server.Handler = secure.Clone(), watchStreams(handler, limits.Stall)
		serve = func(listener net.Listener) error { return server.ServeTLS(listener, "", "") }
	}
	serving, ended := errgroup.WithContext(ctx)
	serving.Go(func() error { return serve(listener) })
	<-ended.Done()
	stopping()
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.Grace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // Its only error is that the listener is already closed.
	}
	if err := serving.Wait(); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// awaitHandlers gives the handlers of closed connections a moment to return, so that none logs after a test has ended.
func awaitHandlers(open *sync.WaitGroup) {
	returned, done := context.WithTimeout(context.Background(), time.Second)
	go func() {
		open.Wait()
		done()
	}()
	<-returned.Done()
}

// Package mockserver is the reference server of the Model Control Protocol, built on
// deterministic fake models, and a mock to develop and test clients against.
//
// In a test, [Start] is all that is needed:
//
//	mock := mockserver.Start(t, mockserver.Options{})
//	response, err := http.Get(mock.URL + "/models")
package mockserver

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults"
	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
	"github.com/mcpconform/mcpconform/mockserver/internal/journal"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/mockserver/internal/listen"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// Options configure a [Server]. The zero value serves the standard's examples to anyone on this machine.
type Options struct {
	// ConfigFile is the path of a YAML or JSON configuration; see [ConfigSchema].
	ConfigFile string
	// Seed, unless it is 0, replaces the configuration's.
	Seed uint64

	// Timing wins over the configuration's general timing, but not over a model's.
	Timing Timing
	// Instant removes every wait but those that a session or a request asks for.
	Instant bool
	// Faults are on in every session. Each is NAME[:times=N][:rate=FRACTION][:endpoint=ID]; see [Faults].
	Faults []string

	// Token and APIKey, if either is set, make every endpoint ask for
	// "Authorization: Bearer TOKEN" or "X-API-Key: KEY".
	Token, APIKey string
	// ControlToken is the bearer token of the control API. Without it, that API takes
	// Token or APIKey; without those, it is open only on a loopback listener.
	ControlToken string
	// RateLimit is each session's allowance, such as "100/1m".
	RateLimit string

	// BasePath, such as "/api/v1", is put before every path.
	BasePath string
	// CORSOrigins are the origins that may call the server, beside loopback ones.
	CORSOrigins []string
	// AllowedHosts are the Host names that a loopback listener accepts, beside loopback ones.
	AllowedHosts []string
	// TLS, if set, makes [Server.Serve] serve HTTPS.
	TLS *tls.Config

	// Log, if set, gets one line for each request.
	Log io.Writer
}

// Timing says how long answers take: LatencyMs before any answer, then for a stream
// FirstTokenMs and TokensPerSecond, each varied by the fraction Jitter. A nil field keeps its default.
type Timing = config.Timing

// Server is the mock: an [net/http.Handler] that is safe for concurrent use.
type Server struct {
	service  *core.Service
	source   *configSource
	sessions *sessions
	clients  jsonrpc.Clients

	basePath    string
	sites       *guard.Sites
	credentials guard.Credentials
	redactor    journal.Redactor
	tls         *tls.Config
	// exposed is set once the server listens where other machines can reach it.
	exposed atomic.Bool

	bodies wire.Budget
	log    *requestLog
}

// New checks the options, reads the configuration and returns a server.
func New(options Options) (*Server, error) {
	s := &Server{
		service:     &core.Service{Seed: options.Seed, Timing: options.Timing, Instant: options.Instant},
		source:      &configSource{path: options.ConfigFile},
		credentials: guard.Credentials{Token: options.Token, APIKey: options.APIKey, ControlToken: options.ControlToken},
		tls:         options.TLS,
	}
	s.redactor.Secrets = s.credentials.Secrets()
	if options.Log != nil {
		s.log = &requestLog{out: options.Log}
	}
	limit, limitErr := guard.ParseRateLimit(options.RateLimit)
	rules, faultsErr := parseFaults(options.Faults)
	var sitesErr, pathErr error
	s.sites, sitesErr = guard.NewSites(options.CORSOrigins, options.AllowedHosts)
	s.basePath, pathErr = parseBasePath(options.BasePath)
	if err := errors.Join(limitErr, faultsErr, sitesErr, pathErr, checkTiming(options), s.credentials.Check(), s.load()); err != nil {
		return nil, err
	}
	s.sessions = newSessions(func() *instance { return s.newInstance(limit, rules) })
	return s, nil
}

func parseFaults(specs []string) ([]config.FaultRule, error) {
	if len(specs) == 0 {
		return nil, nil
	}
	return faults.Parse(strings.Join(specs, ","))
}

func checkTiming(options Options) error {
	if options.Instant && options.Timing != (Timing{}) {
		return errors.New("an instant server cannot also have a timing; drop one of them")
	}
	return options.Timing.Check()
}

// parseBasePath returns the path escaped, with a slash before it and none after.
func parseBasePath(text string) (string, error) {
	trimmed := strings.Trim(text, "/")
	if trimmed == "" {
		return "", nil
	}
	parsed, err := url.Parse("/" + trimmed)
	if err != nil || strings.ContainsAny(trimmed, "?#") || path.Clean(parsed.Path) != parsed.Path {
		return "", fmt.Errorf("the base path %q must be a plain path, such as /api/v1", text)
	}
	return parsed.EscapedPath(), nil
}

// BaseURL returns the URL at which the server answers when it serves on a listener with that address.
func (s *Server) BaseURL(address net.Addr) string {
	host, scheme := address.String(), "http://"
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		host = fmt.Sprint("127.0.0.1:", tcp.Port)
	}
	if s.tls != nil {
		scheme = "https://"
	}
	return scheme + host + s.basePath
}

// Serve answers on a listener until ctx ends, then gives requests in progress five seconds to finish.
// It drops clients that stall, but no answer is cut for being long.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	return s.serve(ctx, listener, 5*time.Second)
}

func (s *Server) serve(ctx context.Context, listener net.Listener, grace time.Duration) error {
	if guard.Exposed(listener.Addr()) {
		s.exposed.Store(true)
	}
	limits := listen.Limits{Header: 10 * time.Second, Request: time.Minute, Stall: 15 * time.Second, Idle: 2 * time.Minute, Grace: grace}
	return listen.Serve(ctx, listener, s.tls, s, limits, s.Close)
}

// Close ends the open streams of the Model Context Protocol, which would otherwise hold up
// a shutdown. [Server.Serve] calls it; call it when serving the handler in some other way.
func (s *Server) Close() {
	for _, session := range s.sessions.list() {
		session.current().core.End()
	}
}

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
	"log"
	"net"
	"net/url"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults"
	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
	"github.com/mcpconform/mcpconform/mockserver/internal/journal"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/mockserver/internal/listen"
	"github.com/mcpconform/mcpconform/mockserver/internal/oauth"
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
	// OAuth makes the mock an authorization server too, whose tokens /mcp asks for.
	// With SkipConsent, it approves every login without showing a page.
	OAuth, SkipConsent bool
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
	options  Options
	service  core.Service
	sessions sessions
	clients  jsonrpc.Clients
	faults   []config.FaultRule

	// loading guards stamps, which has the stamp that each file of the configuration had when it was last read.
	loading sync.Mutex
	stamps  map[string]stamp

	basePath    string
	sites       *guard.Sites
	credentials guard.Credentials
	redactor    journal.Redactor
	// issuer is nil without Options.OAuth.
	issuer *oauth.Server
	// exposed is set once the server listens where other machines can reach it.
	exposed atomic.Bool

	// bodies counts the bytes of the large bodies that are being held.
	bodies atomic.Int64
	log    *log.Logger
}

// New checks the options, reads the configuration and returns a server.
func New(options Options) (*Server, error) {
	s := &Server{
		options:     options,
		service:     core.Service{Seed: options.Seed, Timing: options.Timing, Instant: options.Instant},
		credentials: guard.Credentials{Token: options.Token, APIKey: options.APIKey, ControlToken: options.ControlToken},
		redactor:    journal.Redactor{options.Token, options.APIKey, options.ControlToken},
	}
	if options.Log != nil {
		s.log = log.New(options.Log, "", 0)
	}
	if options.OAuth {
		s.issuer = oauth.New(s.clockOf, options.SkipConsent)
	} else if options.SkipConsent {
		return nil, errors.New("there is no consent to skip without OAuth")
	}
	_, limitErr := guard.NewLimiter(options.RateLimit)
	var faultsErr, sitesErr, pathErr error
	s.faults, faultsErr = faults.Parse(options.Faults...)
	s.sites, sitesErr = guard.NewSites(options.CORSOrigins, options.AllowedHosts)
	s.basePath, pathErr = parseBasePath(options.BasePath)
	if err := errors.Join(limitErr, faultsErr, sitesErr, pathErr, checkTiming(options), s.credentials.Check(), s.Reload()); err != nil {
		return nil, err
	}
	s.sessions.start, s.sessions.byName = s.newSession, map[string]*session{"": s.newSession("", journal.New(&s.sessions.journalBytes))}
	return s, nil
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
	parsed, err := url.Parse("/" + trimmed)
	if err != nil || strings.ContainsAny(trimmed, "?#") || path.Clean(parsed.Path) != parsed.Path {
		return "", fmt.Errorf("the base path %q must be a plain path, such as /api/v1", text)
	}
	return strings.TrimSuffix(parsed.EscapedPath(), "/"), nil
}

// BaseURL returns the URL at which the server answers when it serves on a listener with that address.
func (s *Server) BaseURL(address net.Addr) string {
	host, scheme := address.String(), "http://"
	if tcp, ok := address.(*net.TCPAddr); ok && tcp.IP.IsUnspecified() {
		host = fmt.Sprint("127.0.0.1:", tcp.Port)
	}
	if s.options.TLS != nil {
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
	return listen.Serve(ctx, listener, s.options.TLS, s, limits, s.Close)
}

// Close ends the open streams of the Model Context Protocol, which would otherwise hold up
// a shutdown. [Server.Serve] calls it; call it when serving the handler in some other way.
func (s *Server) Close() {
	for _, session := range s.sessions.list() {
		session.End()
	}
}

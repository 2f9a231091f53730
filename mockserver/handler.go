package mockserver

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/mockserver/internal/oauth"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

const (
	controlPath   = "/_mock"
	sessionPrefix = controlPath + "/s/"
	faultHeader   = "X-Mock-Fault"

	maxSessionName = 200
)

// ServeHTTP answers a request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	x := newExchange(w, r, s.redactor)
	// Deferred, because a fault drops a connection by panicking.
	defer func() {
		x.finish()
		if s.log != nil && (!x.routine || x.outcome.Status >= http.StatusBadRequest) {
			s.log.Print(x.describe(r))
		}
		x.release(&s.bodies)
	}()
	refuse(x, &x.request, s.dispatch(x, &x.request))
	if x.refusedEarly() {
		x.linger(r.Body)
	}
}

// dispatch refuses foreign hosts and sites, and finds the session and the part of it that a request is for.
func (s *Server) dispatch(x *exchange, r *http.Request) error {
	name, pathErr := s.enter(r)
	// A handler that is called with no listener, as in a test, has no address and needs no guard.
	local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	exposed := s.exposed.Load() || local != nil && guard.Exposed(local)
	if local != nil && !exposed {
		if err := s.sites.CheckHost(r); err != nil {
			return err
		}
	}
	if x.routine = pathErr == nil && servePlayground(x, r); x.routine {
		return nil
	}
	if err := s.sites.CheckOrigin(r); err != nil && !s.leavesOriginToFaults(r, name) {
		return err
	}
	if x.routine = s.sites.Share(x, r); x.routine {
		return nil
	}
	switch {
	case (s.credentials.Required() || s.issuer != nil) && name == "" && strings.HasPrefix(r.URL.Path, jsonrpc.MetadataPath):
		return serveDocument(x, r, jsonrpc.Metadata(r, s.scopes()))
	case s.issuer != nil && name == "" && oauth.Serves(r.URL.Path):
		return s.serveIssuer(x, r)
	case pathErr != nil:
		return pathErr
	case r.URL.Path == "/openapi.json":
		return serveDocument(x, r, openAPI())
	case strings.HasPrefix(r.URL.Path, controlPath+"/"):
		x.routine = r.Method == http.MethodGet
		if err := s.credentials.CheckControl(x, r, exposed); err != nil {
			return err
		}
		return s.serveControl(x, r, name)
	}
	return s.serveSession(x, r, name)
}

// leavesOriginToFaults reports whether a request from another site goes on to be refused behind
// a session's faults. Accepting such a request at /mcp is one of the faults that can be asked for.
func (s *Server) leavesOriginToFaults(r *http.Request, name string) bool {
	session := s.sessions.find(name)
	return isContext(r) && r.Method != http.MethodOptions && session != nil && session.faults.ActsOnJSONRPC()
}

// enter makes a request's path relative to its session's root, and returns the session's name.
func (s *Server) enter(r *http.Request) (name string, err error) {
	if s.basePath == "" && !strings.HasPrefix(r.URL.Path, sessionPrefix) && r.URL.Path != "" {
		return "", nil
	}
	path, found := strings.CutPrefix(r.URL.EscapedPath(), s.basePath)
	if !found || path != "" && path[0] != '/' {
		return "", core.Errorf(http.StatusNotFound, "not_found", "there is no endpoint at %.200q: every path starts with %s", r.URL.Path, s.basePath)
	}
	if inSession, found := strings.CutPrefix(path, sessionPrefix); found {
		escaped, _, _ := strings.Cut(inSession, "/")
		path = inSession[len(escaped):]
		if name, _ = url.PathUnescape(escaped); name == "" || len(name) > maxSessionName {
			return "", core.Invalid("a session's name, in %sNAME, must have 1 to %d bytes", sessionPrefix, maxSessionName)
		}
	}
	path = cmp.Or(path, "/")
	decoded, _ := url.PathUnescape(path) // EscapedPath is always well formed.
	r.URL = &url.URL{Path: decoded, RawPath: path, RawQuery: r.URL.RawQuery}
	return name, nil
}

// serveSession records a request in its session's journal, and passes it through the faults to the endpoints.
func (s *Server) serveSession(x *exchange, r *http.Request, name string) error {
	// A request without credentials starts no session, and chooses no fault, as some let it in.
	admitted := s.admits(r)
	if !admitted && s.sessions.find(name) == nil {
		return s.challenge(x, r)
	}
	session, err := s.sessions.open(name, x.began)
	if err != nil {
		return err
	}
	at := x.began
	if frozen := session.State().Clock; frozen != nil {
		at = *frozen
		x.Header().Set("Date", at.UTC().Format(http.TimeFormat))
	}
	err = s.holdBody(x, r)
	x.session, x.seq = session, session.journal.Begin(r, x.body.Bytes(), at)
	s.sessions.trimJournals()
	if err != nil {
		return err
	}

	var header string
	if admitted {
		header = strings.Join(r.Header[faultHeader], ",")
	}
	if header == "" && session.faults.Idle() {
		session.ServeHTTP(x, r)
		return nil
	}
	request, err := session.Begin(r.Header)
	if err != nil {
		return err
	}
	faulty, err := session.faults.Wrap(session, header, request.Seed, x.noteFault)
	if err != nil {
		return core.Invalid("%s: %v", faultHeader, err)
	}
	faulty.ServeHTTP(x, r)
	return nil
}

func (s *Server) holdBody(x *exchange, r *http.Request) error {
	limit := wire.MaxBody
	if isContext(r) {
		limit = maxContextBody
	}
	err := x.body.Hold(x.w, r, limit, &s.bodies)
	x.unread = err != nil || wire.IsUpload(r)
	return err
}

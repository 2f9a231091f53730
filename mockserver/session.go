package mockserver

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults"
	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
	"github.com/mcpconform/mcpconform/mockserver/internal/journal"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/mockserver/internal/rest"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// statusClientLeft is nginx's status for a request that its client gave up.
const statusClientLeft = 499

// session is a whole separate server under one name, from one reset to the next. The root's name is empty.
type session struct {
	*core.Session
	server   *Server
	name     string
	rest     rest.API
	rpc      jsonrpc.API
	faults   faults.Board
	limiter  guard.Limiter
	journal  *journal.Journal
	lastUsed atomic.Int64

	// answers is what the control API was last given, and scriptBytes their size. sessions.mu guards them.
	answers     []config.Answer
	scriptBytes int
}

// newSession takes a journal, as that outlasts a reset and goes on counting.
func (s *Server) newSession(name string, journal *journal.Journal) *session {
	n := &session{Session: s.service.NewSession(), server: s, name: name, journal: journal}
	n.rest.Session, n.rpc.Session, n.rpc.Clients = n.Session, n.Session, &s.clients
	n.limiter, _ = guard.NewLimiter(s.options.RateLimit) // New has checked it.
	n.faults.Set(s.faults)
	n.lastUsed.Store(time.Now().UnixNano())
	return n
}

// ServeHTTP is the faultless server: what the faults wrap.
func (s *session) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	err := s.admit(w, r)
	if err == nil && isContext(r) {
		s.rpc.ServeHTTP(w, r)
	} else if err == nil {
		err = s.rest.Serve(w, r)
	}
	if errors.Is(err, context.Canceled) {
		err = core.Errorf(statusClientLeft, "client_left", "the client left before the answer")
	}
	refuse(w, r, err)
}

func (s *session) admit(w http.ResponseWriter, r *http.Request) error {
	// Only at /mcp may a request from another site have come this far.
	if isContext(r) {
		if err := s.server.sites.CheckOrigin(r); err != nil || wire.OverStdio(r) {
			return err
		}
	}
	if !s.server.admits(r) {
		return s.server.challenge(w, r)
	}
	if err := s.server.checkScope(w, r); err != nil {
		return err
	}
	return s.limiter.Take(w)
}

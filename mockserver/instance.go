package mockserver

import (
	"context"
	"errors"
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults"
	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/mockserver/internal/rest"
)

// statusClientLeft is nginx's status for a request that its client gave up.
const statusClientLeft = 499

// instance is a session from one reset to the next.
type instance struct {
	server  *Server
	core    *core.Session
	api     rest.API
	rpc     jsonrpc.API
	faults  faults.Board
	limiter *guard.Limiter
	// answers is what the control API was last given; the session's mutex guards it.
	answers []config.Answer
}

func (s *Server) newInstance(limit guard.RateLimit, faults []config.FaultRule) *instance {
	in := &instance{server: s, core: s.service.NewSession(), limiter: limit.NewLimiter()}
	in.api.Session, in.rpc.Session, in.rpc.Clients = in.core, in.core, &s.clients
	in.faults.Set(faults)
	return in
}

// ServeHTTP is the faultless server: what the faults wrap.
func (in *instance) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var err error
	if isContext(r) {
		err = in.serveContext(w, r)
	} else if err = in.admit(w, r); err == nil {
		err = in.api.Serve(w, r)
	}
	if errors.Is(err, context.Canceled) {
		err = core.Errorf(statusClientLeft, "client_left", "the client left before the answer")
	}
	if err != nil {
		refuse(w, r, err)
	}
}

func (in *instance) admit(w http.ResponseWriter, r *http.Request) error {
	if !in.server.admits(r) {
		return in.server.challenge(w, r)
	}
	return in.limiter.Take(w)
}

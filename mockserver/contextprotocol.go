package mockserver

import (
	"context"
	"io"
	"net/http"
	"net/url"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/guard"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

const (
	contextPath = "/mcp"
	// maxContextBody has room for 25 MB of audio in base64.
	maxContextBody = 36 << 20
)

// ServeStdio serves the Model Context Protocol over a pair of streams, until in or ctx ends.
// Credentials and the rate limit do not apply.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	defer s.Close()
	basePath, _ := url.PathUnescape(s.basePath) // parseBasePath escaped it.
	return jsonrpc.ServeStdio(ctx, s, basePath+contextPath, maxContextBody, in, out)
}

func isContext(r *http.Request) bool { return r.URL.Path == contextPath }

// admits reports whether a request has the credentials that its protocol asks for.
func (s *Server) admits(r *http.Request) bool {
	switch {
	case !isContext(r):
		return s.credentials.Admit(r)
	case wire.OverStdio(r), guard.Waived(r), s.granted(r) != nil:
		return true
	}
	return s.credentials.AdmitBearer(r) && (s.issuer == nil || s.credentials.Required())
}

// challenge returns the refusal of a request that is not admitted, and sets its protocol's challenge.
func (s *Server) challenge(w http.ResponseWriter, r *http.Request) error {
	if !isContext(r) {
		return s.credentials.Refuse(w, r)
	}
	w.Header().Set("WWW-Authenticate", jsonrpc.Challenge(r, "invalid_token", s.scopes()))
	return core.Errorf(http.StatusUnauthorized, "unauthorized", "credentials are missing or wrong: send the header Authorization: Bearer TOKEN")
}

// refuse answers with an error, unless it is nil, in the form that the request's protocol has for one.
func refuse(w http.ResponseWriter, r *http.Request, err error) {
	if err != nil && isContext(r) {
		jsonrpc.Refuse(w, wire.Refusal(err).Status, err.Error())
	} else if err != nil {
		wire.Fail(w, err)
	}
}

package mockserver

import (
	"net/http"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/apidoc"
	"github.com/mcpconform/mcpconform/mockserver/internal/playground"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// The playground and the documents are the same for everyone, so they need no credentials and start no session.

// servePlayground reports whether the request was for the playground.
func servePlayground(w http.ResponseWriter, r *http.Request) bool {
	file, inside := strings.CutPrefix(r.URL.Path, controlPath+"/")
	if wire.Method(r.Method) != http.MethodGet {
		return false
	} else if r.URL.Path != controlPath {
		return inside && playground.Serve(w, file)
	}
	// The address is relative, so that it holds behind a proxy, and in a session.
	w.Header().Set("Location", "."+controlPath+"/")
	w.WriteHeader(http.StatusTemporaryRedirect)
	return true
}

var openAPI = sync.OnceValue(func() []byte { return apidoc.OpenAPI(".") })

func serveDocument(w http.ResponseWriter, r *http.Request, document []byte) error {
	if wire.Method(r.Method) != http.MethodGet {
		return wire.OtherMethod(w, r, http.MethodGet)
	}
	wire.Send(w, http.StatusOK, document)
	return nil
}

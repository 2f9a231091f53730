package mockserver

import (
	"net/http"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/apidoc"
	"github.com/mcpconform/mcpconform/mockserver/internal/playground"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// The playground and the OpenAPI document are the same for everyone, so they need no credentials and start no session.

func isPlayground(r *http.Request) bool {
	file, found := strings.CutPrefix(r.URL.Path, controlPath)
	return found && wire.Method(r) == http.MethodGet && (file == "" || file[0] == '/' && playground.Has(file))
}

func servePlayground(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == controlPath {
		// The address is relative, so that it holds behind a proxy, and in a session.
		w.Header().Set("Location", "."+controlPath+"/")
		w.WriteHeader(http.StatusTemporaryRedirect)
		return
	}
	http.StripPrefix(controlPath, playground.Handler()).ServeHTTP(w, r)
}

var openAPI = sync.OnceValue(func() []byte { return apidoc.OpenAPI(".") })

func serveOpenAPI(w http.ResponseWriter, r *http.Request) error {
	if wire.Method(r) != http.MethodGet {
		return wire.OtherMethod(w, r, http.MethodGet)
	}
	wire.Send(w, http.StatusOK, openAPI())
	return nil
}

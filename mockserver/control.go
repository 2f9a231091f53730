package mockserver

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults"
	"github.com/mcpconform/mcpconform/mockserver/internal/rest"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// controlMethods has the methods of each path of the control API. "sessions/" is followed by a name.
var controlMethods = map[string][]string{
	"settings":  {http.MethodGet, http.MethodPatch},
	"reset":     {http.MethodPost},
	"journal":   {http.MethodDelete, http.MethodGet},
	"catalog":   {http.MethodGet},
	"faults":    {http.MethodGet},
	"sessions":  {http.MethodGet},
	"sessions/": {http.MethodDelete},
}

func (s *Server) serveControl(x *exchange, r *http.Request, name string) error {
	path := append(strings.SplitAfterN(strings.TrimPrefix(r.URL.Path, controlPath+"/"), "/", 2), "")
	if methods := controlMethods[path[0]]; methods == nil {
		return core.Errorf(http.StatusNotFound, "not_found", "the control API has no %.200q: it has settings, reset, journal, catalog, faults and sessions", r.URL.Path)
	} else if !slices.Contains(methods, wire.Method(r.Method)) {
		return wire.OtherMethod(x, r, methods...)
	}
	if err := s.holdBody(x, r); err != nil {
		return err
	}
	session, err := s.sessions.open(name, x.began)
	if err != nil {
		return err
	}
	var answer any
	switch wire.Method(r.Method) + " " + path[0] {
	case "GET settings":
		answer, err = s.sessions.configure(name, false, config.Settings{}, nil)
	case "PATCH settings", "POST reset":
		answer, err = session.configure(r, path[0] == "reset")
	case "GET journal":
		answer, err = session.journal.Query(r.URL.RawQuery, s.redactor)
	case "DELETE journal":
		session.journal.Clear()
	case "GET catalog":
		answer = rest.Describe(session.State())
	case "GET faults":
		answer = wire.Object{"faults": Faults()}
	case "GET sessions":
		answer = wire.Object{"sessions": lists.Map(s.sessions.names(), func(name string) wire.Object { return wire.Object{"name": name} })}
	case "DELETE sessions/":
		s.sessions.delete(path[1])
	}
	switch _, refused := errors.AsType[*core.Error](err); {
	case refused:
		return err
	case err != nil:
		return core.Invalid("%s", strings.ReplaceAll(err.Error(), "\n", "; "))
	case answer == nil:
		x.WriteHeader(http.StatusNoContent)
	default:
		x.Header().Set("Cache-Control", "no-store")
		wire.Send(x, http.StatusOK, jsonvalue.Marshal(answer))
	}
	return nil
}

// configure applies the settings in a request's body, all or none.
func (s *session) configure(r *http.Request, afresh bool) (wire.Object, error) {
	body, err := wire.ReadBody(r)
	if err != nil {
		return nil, err
	}
	change, source, err := config.ParseSettings(body)
	if err != nil {
		return nil, err
	}
	if err := faults.Check(change.Faults.Value); err != nil {
		return nil, source.Errorf("/faults", "%w", err)
	}
	script, err := s.State().NewScript(change.Answers.Value, source, func(string) ([]byte, error) {
		return nil, errors.New("the control API reads no files: give the image as data:image/png;base64,…")
	})
	if err != nil {
		return nil, err
	}
	return s.server.sessions.configure(s.name, afresh, change, script)
}

package mockserver

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/faults"
	"github.com/mcpconform/mcpconform/mockserver/internal/journal"
	"github.com/mcpconform/mcpconform/mockserver/internal/rest"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// controlCall is one request to the control API.
type controlCall struct {
	*Server
	session *session
	request *http.Request
	body    []byte
}

// controlAction returns the JSON to answer with, or nil for no content.
type controlAction func(controlCall) (any, error)

func controlActions(path string) map[string]controlAction {
	switch path {
	case "/settings":
		return map[string]controlAction{http.MethodGet: controlCall.readSettings, http.MethodPatch: controlCall.changeSettings}
	case "/reset":
		return map[string]controlAction{http.MethodPost: controlCall.reset}
	case "/journal":
		return map[string]controlAction{http.MethodGet: controlCall.queryJournal, http.MethodDelete: controlCall.clearJournal}
	case "/catalog":
		return map[string]controlAction{http.MethodGet: controlCall.readCatalog}
	case "/faults":
		return map[string]controlAction{http.MethodGet: controlCall.listFaults}
	case "/sessions":
		return map[string]controlAction{http.MethodGet: controlCall.listSessions}
	}
	if strings.HasPrefix(path, "/sessions/") {
		return map[string]controlAction{http.MethodDelete: controlCall.removeSession}
	}
	return nil
}

func (s *Server) serveControl(x *exchange, r *http.Request, name string) (err error) {
	actions := controlActions(strings.TrimPrefix(r.URL.Path, controlPath))
	if actions == nil {
		return core.Errorf(http.StatusNotFound, "not_found", "the control API has no %.200q: it has settings, reset, journal, catalog, faults and sessions", r.URL.Path)
	}
	action := actions[wire.Method(r)]
	if action == nil {
		return wire.OtherMethod(x, r, slices.Sorted(maps.Keys(actions))...)
	}
	c := controlCall{Server: s, request: r}
	if err := s.holdBody(x, r); err != nil {
		return err
	}
	if c.body, err = wire.ReadBody(r); err != nil {
		return err
	}
	if c.session, err = s.sessions.open(name, x.began); err != nil {
		return err
	}
	answer, err := action(c)
	switch {
	case err != nil:
		return err
	case answer == nil:
		x.WriteHeader(http.StatusNoContent)
	default:
		x.Header().Set("Cache-Control", "no-store")
		wire.JSON(x, answer)
	}
	return nil
}

func (c controlCall) readSettings() (any, error) {
	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	return c.session.current().settings(), nil
}

func (in *instance) settings() any {
	own := in.core.Settings()
	return struct {
		Seed    uint64             `json:"seed"`
		Clock   *time.Time         `json:"clock"`
		Timing  config.Timing      `json:"timing"`
		Faults  []config.FaultRule `json:"faults"`
		Answers []config.Answer    `json:"answers"`
	}{in.core.Seed(), own.Clock, own.Timing, in.faults.Rules(), append([]config.Answer{}, in.answers...)}
}

func (c controlCall) changeSettings() (any, error) { return c.configure(false) }
func (c controlCall) reset() (any, error)          { return c.configure(true) }

// configure applies the settings in the body, all or none, to the session as it is or started afresh.
func (c controlCall) configure(afresh bool) (any, error) {
	change, script, err := c.parseSettings()
	if err != nil {
		return nil, core.Invalid("%s", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	var scriptBytes int64
	if script != nil {
		scriptBytes = int64(len(wire.Marshal(change.Answers.Value)) + answerOverhead*len(change.Answers.Value))
	}
	if c.sessions.scriptBytes.Load()+scriptBytes > maxScriptBytes {
		c.sessions.removeIdle(time.Now())
	}

	c.session.mu.Lock()
	defer c.session.mu.Unlock()
	if afresh || change.Answers.Given {
		if err := c.sessions.chargeScript(c.session, scriptBytes); err != nil {
			return nil, err
		}
	}
	in := c.session.current()
	if afresh {
		defer in.core.End()
		in = c.sessions.newInstance()
		c.session.journal.Clear()
	}
	in.apply(change, script)
	c.session.instance.Store(in)
	return in.settings(), nil
}

func (c controlCall) parseSettings() (config.Settings, *core.Script, error) {
	change, source, err := config.ParseSettings(c.body)
	if err != nil {
		return change, nil, err
	}
	if err := faults.Check(change.Faults.Value); err != nil {
		return change, nil, source.Errorf("/faults", "%w", err)
	}
	script, err := c.session.current().core.View().NewScript(change.Answers.Value, func(string) ([]byte, error) {
		return nil, errors.New("the control API reads no files: give the image as data:image/png;base64,…")
	})
	return change, script, config.Locate(source, err)
}

func (in *instance) apply(change config.Settings, script *core.Script) {
	own := in.core.Settings()
	own.Seed, own.Clock, own.Timing = change.Seed.Or(own.Seed), change.Clock.Or(own.Clock), change.Timing.Or(own.Timing)
	if change.Answers.Given {
		own.Script, in.answers = script, change.Answers.Value
	}
	in.core.Configure(own)
	if change.Faults.Given {
		in.faults.Set(change.Faults.Value)
	}
}

func (c controlCall) queryJournal() (any, error) {
	filter, err := journal.ParseFilter(c.request.URL.RawQuery)
	if err != nil {
		return nil, core.Invalid("%v", err)
	}
	return c.session.journal.Query(filter, c.redactor), nil
}

func (c controlCall) clearJournal() (any, error) {
	c.session.journal.Clear()
	return nil, nil
}

// readCatalog gives what the session offers, untouched by its faults, its journal and its rate limit.
func (c controlCall) readCatalog() (any, error) { return rest.Describe(c.session.current().core), nil }

func (controlCall) listFaults() (any, error) { return wire.Object{"faults": Faults()}, nil }

func (c controlCall) listSessions() (any, error) {
	type entry struct {
		Name string `json:"name"`
	}
	entries := []entry{}
	for _, session := range c.sessions.list() {
		if session.name != "" {
			entries = append(entries, entry{session.name})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.Name, b.Name) })
	return wire.Object{"sessions": entries}, nil
}

func (c controlCall) removeSession() (any, error) {
	c.sessions.remove(strings.TrimPrefix(c.request.URL.Path, controlPath+"/sessions/"))
	return nil, nil
}

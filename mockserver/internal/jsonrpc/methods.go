package jsonrpc

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	"github.com/mcpconform/mcpconform/mockserver/internal/rest"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

// cacheScope is private as answers depend on the mock's session, and may be behind authentication.
const cacheScope = "private"

// call is one request to a feature of the server.
type call struct {
	session  *core.Session
	view     *core.View
	peer     *mcp.ServerSession
	revision revisions.Revision
	// model is set for a call to a model's tool.
	model *core.Model
	seed  uint64
	pace  core.Pace
	slot  *pageSlot
	// answered is closed once the SDK has sent the response, or given up.
	answered <-chan struct{}
}

// result is embedded in the result of each method. Only stateless clients get its members.
type result struct {
	mcp.ResultBase
	ResultType string `json:"resultType,omitempty"`
	*mcp.Cacheable
}

func (c *call) result() result {
	if !c.revision.Stateless() {
		return result{}
	}
	return result{ResultType: "complete"}
}

// cacheable is stale at once, as a module may be switched at any time.
func (c *call) cacheable() result {
	r := c.result()
	if c.revision.Stateless() {
		r.Cacheable = &mcp.Cacheable{CacheScope: cacheScope}
	}
	return r
}

// intercept answers for the features, and leaves the rest of the protocol to the SDK.
func (e *endpoint) intercept(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (answer mcp.Result, err error) {
		// This is the SDK's goroutine, where a panic would end the program.
		defer func() {
			if cause := recover(); cause != nil {
				answer, err = nil, failure(wire.InternalError, "%v", cause)
			}
		}()
		if strings.HasPrefix(method, "notifications/") {
			return next(ctx, method, request)
		}
		c, err := e.newCall(ctx, request)
		if err != nil {
			return nil, err
		}
		life := e.life
		if held, release := e.clients.hold(e, c.peer.ID()); held != nil {
			defer release()
			life = held.life
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(life, cancel)()

		if err := core.Sleep(ctx, c.pace.Latency()); err != nil {
			return nil, failure(wire.InternalError, "the request was cancelled, or the mock was reset")
		}
		answer, err = e.dispatch(ctx, c, method, request, next)
		if err == nil && c.revision.Stateless() {
			e.sign(answer)
		}
		return answer, err
	}
}

func (e *endpoint) newCall(ctx context.Context, request mcp.Request) (*call, error) {
	choices, err := rest.ReadChoices(&http.Request{Header: request.GetExtra().Header}, e.session)
	if err != nil {
		return nil, failure(wire.InvalidParams, "%v", err)
	}
	c := &call{
		session: e.session, view: e.session.View(), peer: request.GetSession().(*mcp.ServerSession),
		revision: revisions.Revision(request.(interface{ ProtocolVersion() string }).ProtocolVersion()), seed: choices.Seed,
		slot: e.bypass.slot(request.GetExtra().Header), answered: ctx.Done(),
	}
	if params, ok := request.GetParams().(*mcp.CallToolParamsRaw); ok {
		c.model = offerOf(c.view).models[params.Name]
	}
	c.pace = e.session.Pace(c.model, choices.Timing, c.seed)
	if level, asked := request.GetParams().GetMeta()[wire.MetaPrefix+"logLevel"]; asked && c.revision.Stateless() {
		err = checkLevel(fmt.Sprint(level))
	}
	return c, err
}

func (e *endpoint) dispatch(ctx context.Context, c *call, method string, request mcp.Request, next mcp.MethodHandler) (mcp.Result, error) {
	switch params := request.GetParams().(type) {
	case *mcp.InitializeParams:
		return e.initialize(c.peer, params, func() (mcp.Result, error) { return next(ctx, method, request) })
	case *mcp.ListToolsParams:
		return c.list(offerOf(c.view).tools, params.Cursor)
	case *mcp.ListResourcesParams:
		return c.list(offerOf(c.view).resources, params.Cursor)
	case *mcp.ListResourceTemplatesParams:
		return c.list(offerOf(c.view).templates, params.Cursor)
	case *mcp.ListPromptsParams:
		return c.list(offerOf(c.view).prompts, params.Cursor)
	case *mcp.CallToolParamsRaw:
		input, err := e.arguments(params.Arguments)
		if err != nil {
			return nil, err
		}
		return c.callTool(ctx, params, input)
	case *mcp.ReadResourceParams:
		return c.readResource(params.URI)
	case *mcp.GetPromptParams:
		return c.getPrompt(params)
	case *mcp.CompleteParams:
		return c.complete(params)
	case *mcp.SetLoggingLevelParams: //nolint:staticcheck // Logging is deprecated, but part of every revision.
		if err := checkLevel(string(params.Level)); err != nil {
			return nil, err
		}
	}
	return next(ctx, method, request)
}

func (e *endpoint) initialize(peer *mcp.ServerSession, params *mcp.InitializeParams, next func() (mcp.Result, error)) (mcp.Result, error) {
	// The SDK goes on to treat a client by the version that it asked for, so make that the one agreed.
	if asked := revisions.Revision(params.ProtocolVersion); asked.Stateless() || !asked.Known() {
		params.ProtocolVersion = string(revisions.LatestWithHandshake())
	}
	answer, err := next()
	if err != nil {
		return nil, failure(wire.InvalidRequest, "%v", err)
	}
	answer.(*mcp.InitializeResult).ServerInfo = e.identity()
	e.clients.admit(e, peer, revisions.Revision(params.ProtocolVersion))
	return answer, nil
}

// sign names the server as it is configured now; the SDK would give the name that it started with.
func (e *endpoint) sign(answer mcp.Result) {
	meta := answer.GetMeta()
	if meta == nil {
		meta = map[string]any{}
	}
	meta[mcp.MetaKeyServerInfo] = e.identity()
	answer.SetMeta(meta)
}

func checkLevel(level string) error {
	levels := []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}
	if !slices.Contains(levels, level) {
		return failure(wire.InvalidParams, "%.40q is not a log level: use one of %s", level, strings.Join(levels, ", "))
	}
	return nil
}

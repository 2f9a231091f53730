package jsonrpc

import (
	"net/http"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func revisionFaults() []Fault {
	discover, opening := to("server/discover"), to("initialize", "server/discover")
	beyondTools := to("resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
		"prompts/list", "prompts/get", "completion/complete", "logging/setLevel", wire.Listen)
	admitted := func(a *Answer, _ *Call) bool {
		return a.Status != http.StatusUnauthorized && a.Status != http.StatusForbidden
	}
	countered := func(a *Answer, c *Call) bool {
		return response(a, "error") == nil && response(a, "result", "protocolVersion") != param(c, "protocolVersion")
	}
	atLatest := Around(sendMeta("protocolVersion", revisions.Latest()), sendHeader(wire.VersionHeader, string(revisions.Latest())))
	return []Fault{
		Legal("handshake-only", "The stateless revision is not served, as by a server older than it.", stateless, refuseStateless),
		Legal("stateless-only", "Only the stateless revision is served.", Always, statelessOnly),
		Legal("only-2025-06-18", "Only 2025-06-18 is served.", Always, onlyRevision(revisions.V20250618)),
		Legal("only-2025-03-26", "Only 2025-03-26 is served.", Always, onlyRevision(revisions.V20250326)),
		Must("nothing-offered", "lifecycle.offered", "Every request fails, `initialize` and `server/discover` included.",
			calls, onResponse(admitted, withError(http.StatusOK, wire.InternalError, "Not ready"))),
		Must("no-server-info", "lifecycle.initialize", "The result of `initialize` lacks `serverInfo`.", initialize, edit(Remove("serverInfo"))),
		Must("version-parroted", "lifecycle.version-unknown", "`initialize` agrees to any version, even one that does not exist.",
			initialize, onResult(func(a *Answer, c *Call) { with(Set("result/protocolVersion", param(c, "protocolVersion")))(a, c) })),
		Legal("version-refused", "`initialize` at an unknown version gets an error that lists the known ones, not a counter-offer.",
			initialize, onResponse(countered, WithHeader(wire.SessionHeader, ""),
				refusal(wire.InvalidParams, "Unsupported protocol version"), withSupported(revisions.LatestWithHandshake()))),
		Must("version-overruled", "lifecycle.version-echo", "`initialize` always answers 2025-11-25, though `server/discover` lists older versions.",
			initialize, SendInstead("params/protocolVersion", revisions.LatestWithHandshake())),
		Should("old-counter-offer", "lifecycle.version-latest", "An unknown version is countered with 2025-06-18, not the latest.",
			initialize, onResponse(countered, with(Set("result/protocolVersion", revisions.V20250618)))),
		Must("pong", "lifecycle.ping", "The result of `ping` is not empty.", ping, edit(Set("pong", true))),
		Must("no-ping", "lifecycle.ping", "`ping` is an unknown method.", ping, onResult(noSuchMethod)),
		Must("discover-without-capabilities", "discover.result", "The result of `server/discover` lacks `capabilities`.", discover, edit(Remove("capabilities"))),
		Must("no-discover", "discover.result", "The stateless revision is served without `server/discover`.", discover, onResult(noSuchMethod)),
		Must("versions-unlisted", "versioning.unsupported", "The error for an unsupported version does not list the supported ones.",
			calls, onError(with(Remove("error/data")), wire.UnsupportedVersion)),
		Must("any-version-served", "versioning.unsupported", "A stateless request is served whatever version it names.",
			statelessCalls, onError(again(atLatest), wire.UnsupportedVersion)),
		Should("stateless-only-unexplained", "versioning.names-versions", "Only the stateless revision is served, and the error to `initialize` does not say so.",
			Always, Either(initialize, refuse("Invalid request"), statelessOnly)),
		Must("undeclared-tools", "capabilities.declared", "Tools are served, but the capability is not declared.", opening, edit(Remove("capabilities/tools"))),
		Legal("tools-only", "Only tools are declared and served.",
			Always, Either(beyondTools, respond(noSuchMethod), OnlyIf(opening, edit(Set("capabilities", Object{"tools": Object{}}))))),
		Legal("unknown-capabilities", "Experimental capabilities, and one that no revision names, are declared.",
			opening, edit(Set("capabilities/experimental", Object{"com.example/undo": Object{"depth": 3}}), Set("capabilities/telemetry", Object{}))),
	}
}

// withSupported adds to the error for initialize the one revision that is served.
func withSupported(revision revisions.Revision) Rewriting {
	return func(a *Answer, c *Call) {
		with(Set("error/data", Object{"supported": []any{revision}, "requested": param(c, "protocolVersion")}))(a, c)
	}
}

var refuseStateless = Either(notifications, bare(http.StatusBadRequest), refuse("Server not initialized"))

func onlyRevision(revision revisions.Revision) Action {
	return Either(stateless, refuseStateless, OnlyIf(initialize, SendInstead("params/protocolVersion", revision)))
}

func statelessOnly(w http.ResponseWriter, c *Call) {
	latest := revisions.Latest()
	narrow := Only(func([]any) []any { return []any{latest} })
	setHeader(c, wire.SessionHeader, "")
	switch {
	case c.Request.Method != http.MethodPost:
		Reply(WithStatus(http.StatusMethodNotAllowed), WithHeader("Allow", http.MethodPost))(w, c)
	case initialize(c):
		respond(withError(http.StatusBadRequest, wire.UnsupportedVersion, "Only "+string(latest)+" is supported"), withSupported(latest))(w, c)
	default:
		OnlyIf(calls, onAny(with(At("result/supportedVersions", narrow), At("error/data/supported", narrow))))(w, c)
	}
}

package faults

import (
	"net/http"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

func rpcRevisionFaults() []Fault {
	initialize, opening := rpcTo("initialize"), rpcTo("initialize", "server/discover")
	editCapabilities := func(edit func(capabilities object)) action {
		return rpcEditResult(func(result object) { edit(rpcAt(result, "capabilities")) })
	}
	return []Fault{
		rpcLegal("handshake-only", "The stateless revision is not served, as by a server older than it.", rpcStateless, rpcRefuseStateless),
		rpcLegal("stateless-only", "Only the stateless revision is served.", always, rpcStatelessOnly()),
		rpcLegal("only-2025-06-18", "Only 2025-06-18 is served.", always, rpcOnlyRevision(revisions.V20250618)),
		rpcLegal("only-2025-03-26", "Only 2025-03-26 is served.", always, rpcOnlyRevision(revisions.V20250326)),
		rpcFault(BreaksMust, "nothing-offered", "lifecycle.offered", "Every request fails, `initialize` and `server/discover` included.",
			rpcCalls, rpcEdit(func(_ *Call, a *rpcAnswer) {
				if a.Status != http.StatusUnauthorized && a.Status != http.StatusForbidden {
					a.fail(http.StatusOK, wire.InternalError, "Not ready")
				}
			})),
		rpcFault(BreaksMust, "no-server-info", "lifecycle.initialize", "The result of `initialize` lacks `serverInfo`.",
			initialize, rpcEditResult(func(result object) { delete(result, "serverInfo") })),
		rpcFault(BreaksMust, "version-parroted", "lifecycle.version-unknown", "`initialize` agrees to any version, even one that does not exist.",
			initialize, rpcEdit(func(c *Call, a *rpcAnswer) {
				rpcAt(a.response, "result")["protocolVersion"] = c.rpcParams()["protocolVersion"]
			})),
		rpcLegal("version-refused", "`initialize` at an unknown version gets an error that lists the known ones, not a counter-offer.",
			initialize, rpcOnCounterOffer(func(c *Call, a *rpcAnswer) {
				a.Header.Del(wire.SessionHeader)
				a.fail(http.StatusOK, wire.InvalidParams, "Unsupported protocol version")
				rpcAt(a.response, "error")["data"] = object{"supported": []string{string(revisions.LatestWithHandshake())}, "requested": c.rpcParams()["protocolVersion"]}
			})),
		rpcFault(BreaksMust, "version-overruled", "lifecycle.version-echo", "`initialize` always answers 2025-11-25, though `server/discover` lists older versions.",
			initialize, rpcNegotiate(revisions.LatestWithHandshake())),
		rpcFault(BreaksShould, "old-counter-offer", "lifecycle.version-latest", "An unknown version is countered with 2025-06-18, not the latest.",
			initialize, rpcOnCounterOffer(func(_ *Call, a *rpcAnswer) {
				rpcAt(a.response, "result")["protocolVersion"] = string(revisions.V20250618)
			})),
		rpcFault(BreaksMust, "pong", "lifecycle.ping", "The result of `ping` is not empty.",
			rpcTo("ping"), rpcEditResult(func(result object) { result["pong"] = true })),
		rpcFault(BreaksMust, "no-ping", "lifecycle.ping", "`ping` is an unknown method.",
			rpcTo("ping"), rpcOnSuccess(rpcNoSuchMethod())),
		rpcFault(BreaksMust, "discover-without-capabilities", "discover.result", "The result of `server/discover` lacks `capabilities`.",
			rpcTo("server/discover"), rpcEditResult(func(result object) { delete(result, "capabilities") })),
		rpcFault(BreaksMust, "no-discover", "discover.result", "The stateless revision is served without `server/discover`.",
			rpcTo("server/discover"), rpcOnSuccess(rpcNoSuchMethod())),
		rpcFault(BreaksMust, "versions-unlisted", "versioning.unsupported", "The error for an unsupported version does not list the supported ones.",
			rpcCalls, rpcOnError(func(_ *Call, a *rpcAnswer) { delete(rpcAt(a.response, "error"), "data") }, wire.UnsupportedVersion)),
		rpcFault(BreaksMust, "any-version-served", "versioning.unsupported", "A stateless request is served whatever version it names.",
			allOf(rpcCalls, rpcStateless), rpcOnError(func(c *Call, a *rpcAnswer) {
				c.rpcEditParams(func(params object) {
					rpcAt(params, "_meta")[wire.MetaPrefix+"protocolVersion"] = string(revisions.Latest())
				})
				c.rpcSetHeader(wire.VersionHeader, string(revisions.Latest()))
				*a = *c.rpcRecord()
			}, wire.UnsupportedVersion)),
		rpcFault(BreaksShould, "stateless-only-unexplained", "versioning.names-versions", "Only the stateless revision is served, and the error to `initialize` does not say so.",
			always, either(initialize, rpcRefuse(wire.InvalidRequest, "Invalid request"), rpcStatelessOnly())),
		rpcFault(BreaksMust, "undeclared-tools", "capabilities.declared", "Tools are served, but the capability is not declared.",
			opening, editCapabilities(func(capabilities object) { delete(capabilities, "tools") })),
		rpcLegal("tools-only", "Only tools are declared and served.", always, either(rpcTo("resources/list", "resources/templates/list", "resources/read", "resources/subscribe", "resources/unsubscribe",
			"prompts/list", "prompts/get", "completion/complete", "logging/setLevel", wire.Listen), rpcNoSuchMethod(),
			onlyIf(opening, editCapabilities(func(capabilities object) {
				clear(capabilities)
				capabilities["tools"] = object{}
			})))),
		rpcLegal("unknown-capabilities", "Experimental capabilities, and one that no revision names, are declared.",
			opening, editCapabilities(func(capabilities object) {
				capabilities["experimental"], capabilities["telemetry"] = object{"com.example/undo": object{"depth": 3}}, object{}
			})),
	}
}

func rpcOnCounterOffer(edit func(*Call, *rpcAnswer)) action {
	return rpcEdit(func(c *Call, a *rpcAnswer) {
		if a.code() == 0 && rpcAt(a.response, "result")["protocolVersion"] != c.rpcParams()["protocolVersion"] {
			edit(c, a)
		}
	})
}

func rpcNegotiate(revision revisions.Revision) action {
	return func(w http.ResponseWriter, c *Call) {
		c.rpcEditParams(func(params object) { params["protocolVersion"] = string(revision) })
		c.Forward(w)
	}
}

func rpcRefuseStateless(w http.ResponseWriter, c *Call) {
	if rpcNotifications(c) {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	rpcRefuse(wire.InvalidRequest, "Server not initialized")(w, c)
}

func rpcOnlyRevision(revision revisions.Revision) action {
	return either(rpcStateless, rpcRefuseStateless, onlyIf(rpcTo("initialize"), rpcNegotiate(revision)))
}

func rpcStatelessOnly() action {
	only := []string{string(revisions.Latest())}
	narrow := rpcEdit(func(_ *Call, a *rpcAnswer) {
		if result := rpcAt(a.response, "result"); result["supportedVersions"] != nil {
			result["supportedVersions"] = only
		}
		if a.code() == wire.UnsupportedVersion {
			rpcAt(a.response, "error", "data")["supported"] = only
		}
	})
	return func(w http.ResponseWriter, c *Call) {
		c.rpcSetHeader(wire.SessionHeader, "")
		switch {
		case c.Request.Method != http.MethodPost:
			w.Header().Set("Allow", http.MethodPost)
			w.WriteHeader(http.StatusMethodNotAllowed)
		case rpcTo("initialize")(c):
			answer := c.rpcFresh().fail(http.StatusBadRequest, wire.UnsupportedVersion, "Only "+string(revisions.Latest())+" is supported")
			rpcAt(answer.response, "error")["data"] = object{"supported": only, "requested": c.rpcParams()["protocolVersion"]}
			answer.frame().Send(w)
		case rpcCalls(c):
			narrow(w, c)
		default:
			c.Forward(w)
		}
	}
}

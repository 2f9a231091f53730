package jsonrpc

import (
	"context"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
	revisions "github.com/mcpconform/mcpconform/schemas/jsonrpc"
)

var capabilities = object{
	"tools": object{"listChanged": true}, "resources": object{"listChanged": true, "subscribe": true},
	"prompts": object{"listChanged": true}, "completions": object{}, "logging": object{},
}

// supported lists the revisions, newest first.
func supported() []revisions.Revision {
	all := revisions.Revisions()
	slices.Reverse(all)
	return all
}

func (c *call) identity() object { return object{"name": c.Name, "version": c.Version} }

func (c *call) initialize(context.Context) error {
	if c.client != nil {
		return failure(wire.InvalidRequest, "the session is already initialized")
	}
	revision := revisions.Revision(text(c.params["protocolVersion"]))
	if revision.Stateless() || !revision.Known() {
		revision = revisions.LatestWithHandshake()
	}
	id, err := c.Clients.admit(c.API, revision)
	if err != nil {
		c.w.Header().Set("Retry-After", "1")
		return err
	}
	c.w.Header().Set(wire.SessionHeader, id)
	return c.answer(object{"protocolVersion": revision, "capabilities": capabilities, "serverInfo": c.identity()})
}

func (c *call) discover(context.Context) error {
	return c.answerCacheable(object{"supportedVersions": supported(), "capabilities": capabilities})
}

func (c *call) ping(context.Context) error { return c.answer(object{}) }

func (c *call) setLevel(context.Context) error {
	level := text(c.params["level"])
	if err := checkLevel(level); err != nil {
		return err
	}
	c.client.logLevel.Store(level)
	return c.answer(object{})
}

func checkLevel(level string) error {
	levels := []string{"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"}
	if !slices.Contains(levels, level) {
		return invalid("%.40q is not a log level: use one of %s", level, strings.Join(levels, ", "))
	}
	return nil
}

// logInfo sends a log message to a client that has asked for that level.
func (c *call) logInfo(logger, message string) {
	level := c.meta[wire.MetaPrefix+"logLevel"]
	if c.client != nil {
		level = c.client.logLevel.Load()
	}
	if level == "debug" || level == "info" {
		c.notify("notifications/message", object{"level": "info", "logger": logger, "data": message})
	}
}

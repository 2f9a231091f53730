package jsonrpc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	wire "github.com/mcpconform/mcpconform/schemas/jsonrpc"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// run is what the probes saw, and what the checks read.
type run struct {
	*engine.Session
	// handshake is the conversation in the newest revision with a handshake, and stateless the one without.
	// Each is nil when the server does not offer it.
	handshake, stateless *conversation

	decoded  decodedStore
	mu       sync.Mutex
	calls    []*call
	listings []*listing
}

func (r *run) stdio() bool { return r.Plan.Stdio }

func (r *run) keep(c *call) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, c)
}

// sendEach makes requests at once, or in turn where they share one pipe.
func sendEach[T any](r *run, items []T, send func(T)) {
	if r.stdio() {
		for _, item := range items {
			send(item)
		}
		return
	}
	engine.Map(r.Session, items, func(item T) bool { send(item); return true })
}

func (r *run) together(steps ...func()) { sendEach(r, steps, func(step func()) { step() }) }

func drive(s *engine.Session) (any, error) {
	r := &run{Session: s, decoded: decodedStore{kept: map[*call][]message{}}}
	r.handshake = r.negotiate()
	// Over stdio these run in turn: a second copy of a server may not be able to start.
	r.together(r.driveHandshakes, r.driveStateless)
	r.probeAuthorization()

	// The first finding is the one shown, so it should come from the newest revision, on replay too.
	slices.SortStableFunc(r.calls, func(a, b *call) int {
		return cmp.Or(cmp.Compare(b.conv.revision, a.conv.revision), cmp.Compare(a.ID, b.ID))
	})
	slices.SortFunc(r.listings, func(a, b *listing) int {
		return cmp.Or(cmp.Compare(b.conv.revision, a.conv.revision), cmp.Compare(a.kind.method, b.kind.method))
	})
	if offered := r.offered(); len(offered) > 0 {
		r.Note("The server was judged by the revisions that it offers: " + strings.Join(offered, ", ") + ".")
		return r, nil
	}
	return r, r.explainSilence()
}

func (r *run) driveHandshakes() {
	if r.handshake == nil {
		return
	}
	r.handshake.explore()
	// One at a time: a server may keep only its latest session.
	for _, asked := range r.untriedRevisions() {
		c := r.initialize(asked)
		if trouble := c.opening.Trouble; trouble != nil && known(asked) {
			r.Cannot("whether the server offers "+string(asked)+" is not known: "+trouble.Message, probeConnect)
		}
		if c.judged = c.agreed() == asked && known(asked) && asked != r.handshake.revision; c.judged {
			c.explore()
		} else {
			c.close()
		}
	}
	r.probeNextClient()
}

func (r *run) driveStateless() {
	c := r.discover()
	if !c.judged {
		c.close()
		return
	}
	r.stateless = c
	c.explore()
}

// explore sends everything that the conversation's revision gives occasion for, and ends it.
func (c *conversation) explore() {
	defer c.close()
	if !c.stateless() {
		c.send(ask{probe: probeConnect, step: stepInitialized, method: methodInitialized, notification: true})
	}
	if c.capabilitiesUnknown() {
		c.run.Blocked(c.opening.Exchange, append(anyList(), probeUndeclared, probeListen, probeLogLevel)...)
	}
	var tools, resources, templates, prompts *listing
	c.run.together(
		c.probeMessages, c.probeMeta, c.probeHTTP, c.probeUndeclared,
		func() { tools = c.list(toolList()) },
		func() { resources = c.list(resourceList()) },
		func() { templates = c.list(templateList()) },
		func() { prompts = c.list(promptList()) },
	)
	c.run.together(
		func() { c.probeToolOrder(tools) },
		func() { c.probeReads(resources, templates) },
		func() { c.probePrompts(prompts) },
		func() { c.probeCompletion(prompts, templates) },
	)
	c.probeHeaders(resources, prompts)
	// What has an effect comes last, so that it cannot change the lists under the probes above.
	if c.newest {
		c.probeLogLevel()
		c.probeSubscribe(resources)
		c.probeToolCalls(tools)
	}
	// So does what a brittle server may die of.
	c.probeUnknown()
	c.probeListen()
	c.probeBatch()
}

// offered lists the revisions that were judged, newest first.
func (r *run) offered() []string {
	var revisions []string
	for _, c := range r.calls {
		if c.conv.judged {
			revisions = append(revisions, string(c.conv.revision))
		}
	}
	return slices.Compact(revisions)
}

func known(r revision) bool { return slices.Contains(wire.Revisions(), r) }

// openings are the attempts to begin a conversation, in the order in which they were made.
func (r *run) openings() []*call {
	openings := slices.DeleteFunc(slices.Clone(r.calls), func(c *call) bool {
		return c != c.conv.opening || c.ask.probe != probeConnect
	})
	slices.SortStableFunc(openings, func(a, b *call) int { return cmp.Compare(a.ID, b.ID) })
	return openings
}

// explainSilence tells a broken server, which fails, from one that cannot be judged and from none at all.
func (r *run) explainSilence() error {
	openings := r.openings()
	if r.Stopped() != "" {
		return nil
	}
	if i := slices.IndexFunc(openings, func(c *call) bool { return c.Denied() }); i >= 0 {
		r.Stop(fmt.Sprintf("the server refused %s with %d; give credentials that it accepts with --token or --header",
			openings[i].Label(), openings[i].Status()))
		return nil
	}
	if newest := slices.Max(append(r.namedRevisions(), "")); newest > wire.V20260728 && datePattern().MatchString(string(newest)) {
		r.Stop("the server speaks only revisions that this release does not know, such as " + string(newest))
		return nil
	}
	i := slices.IndexFunc(openings, func(c *call) bool { return bytes.Contains(c.Body(), []byte(`"jsonrpc"`)) })
	if i < 0 {
		return noServer(openings[0])
	}
	openings[i].conv.judged = true
	r.Blocked(openings[i].Exchange, probeConnect)
	return nil
}

func noServer(first *call) error {
	const prefix = "no Model Context Protocol server is there: "
	switch {
	case !first.Sent():
		return errors.New(prefix + "there is no record of a first request")
	case first.Trouble != nil:
		return errors.New(prefix + first.Trouble.Message)
	case first.conv.run.stdio():
		return errors.New(prefix + "initialize got " + engine.Show(first.Body()))
	}
	return fmt.Errorf("%sinitialize got %d and %s. Give the URL of the Streamable HTTP endpoint, which often ends in /mcp; "+
		"the old HTTP+SSE transport is not supported", prefix, first.Status(), engine.Show(first.Body()))
}

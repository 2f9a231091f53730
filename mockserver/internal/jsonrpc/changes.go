package jsonrpc

import (
	"context"
	"maps"
	"net/http"
	"sync"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// These bound what the clients of one session of the mock can subscribe to.
const (
	maxWatched    = 10_000
	maxWatchedURI = 2048
)

// listFeatures are those whose lists can change.
var listFeatures = []string{"tools", "resources", "prompts"}

// watch counts a URI against the limits. It takes any, as its resource may come with the next change.
func (a *API) watch(uri string) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case uri == "" || len(uri) > maxWatchedURI:
		return invalid("a URI to subscribe to must have 1 to %d bytes", maxWatchedURI)
	case !a.watched[uri] && len(a.watched) == maxWatched:
		return invalid("clients have subscribed to %d URIs, which is the limit until the mock is reset", maxWatched)
	case a.watched == nil:
		a.watched = map[string]bool{}
	}
	a.watched[uri] = true
	return nil
}

func (c *call) subscribe(context.Context) error {
	uri := text(c.params["uri"])
	if err := c.watch(uri); err != nil {
		return err
	}
	c.client.uris.Store(uri, true)
	return c.answer(object{})
}

func (c *call) unsubscribe(context.Context) error {
	c.client.uris.Delete(text(c.params["uri"]))
	return c.answer(object{})
}

// openStream answers a GET, on which a protocol session hears of changes.
func (c *call) openStream() error {
	switch {
	case !c.accepts(wire.EventStream, "text/*"):
		return refusal(http.StatusBadRequest, "Accept must have %s", wire.EventStream)
	case c.r.Header.Values("Last-Event-ID") != nil:
		return refusal(http.StatusBadRequest, "a stream cannot be resumed")
	case c.client.listening.Swap(true):
		return refusal(http.StatusConflict, "the session already has a stream open")
	}
	defer c.client.listening.Store(false)
	ctx, cancel := context.WithCancel(c.r.Context())
	defer cancel()
	defer context.AfterFunc(c.client.life, cancel)()
	c.State = c.Session.State()
	c.stream(": ok\n\n")
	c.announceChanges(ctx, listFeatures, &c.client.uris)
	return nil
}

// listen is how a stateless client hears of changes.
func (c *call) listen(ctx context.Context) error {
	asked, granted := jsonvalue.Object(c.params["notifications"]), object{}
	if asked == nil {
		return invalid("params must have notifications")
	}
	var features []string
	for _, feature := range listFeatures {
		if key := feature + "ListChanged"; asked[key] == true {
			features, granted[key] = append(features, feature), true
		}
	}
	var uris sync.Map
	for _, uri := range jsonvalue.Array(asked["resourceSubscriptions"]) {
		if err := c.watch(text(uri)); err != nil {
			return err
		}
		uris.Store(uri, true)
		granted["resourceSubscriptions"] = asked["resourceSubscriptions"]
	}
	c.notify("notifications/subscriptions/acknowledged", object{"notifications": granted})
	if len(granted) > 0 {
		c.announceChanges(ctx, features, &uris)
	}
	return c.answer(object{})
}

// announceChanges tells the client of each change to those lists and resources, until ctx ends.
func (c *call) announceChanges(ctx context.Context, features []string, uris *sync.Map) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-c.Outdated:
			old := c.View
			c.State = c.Session.State()
			c.announce(old, features, uris)
		}
	}
}

func (c *call) announce(old *core.View, features []string, uris *sync.Map) {
	differs := func(member string) bool { return !offerOf(old).lists[member].equal(offerOf(c.View).lists[member]) }
	for _, feature := range features {
		if differs(feature) || feature == "resources" && differs("resourceTemplates") {
			c.notify("notifications/"+feature+"/list_changed", object{})
		}
	}
	for key := range uris.Range {
		uri := key.(string)
		was, wasErr := old.ReadResource(uri)
		is, isErr := c.ReadResource(uri)
		if (wasErr == nil) != (isErr == nil) || !maps.Equal(was, is) {
			c.notify("notifications/resources/updated", object{"uri": uri})
		}
	}
}

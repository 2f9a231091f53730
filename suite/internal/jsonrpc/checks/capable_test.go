package checks

import (
	"encoding/json"
	"net/http"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
)

// askingOnGet has a tool that works only for a client with elicitation, which it asks on the GET stream.
func askingOnGet(replies chan<- object) http.Handler {
	server := newPlainServer()
	var capable, streams sync.Map
	answered := make(chan struct{}, 1)
	return intercepted(server, func(w http.ResponseWriter, r *http.Request, body []byte) bool {
		var message object
		_ = json.Unmarshal(body, &message)
		session := r.Header.Get(client.HeaderSession)
		_, isCapable := capable.Load("latest")
		switch {
		case client.ObjectAt(message, "params", "capabilities", "elicitation") != nil:
			capable.Store("latest", true)
		case r.Method == http.MethodGet:
			events := make(chan string, 1)
			streams.Store(session, events)
			stream(w, ": open\n\n")
			select {
			case event := <-events:
				stream(w, "data: %s\n\n", event)
				<-r.Context().Done()
			case <-r.Context().Done():
			}
			return true
		case message["result"] != nil:
			replies <- client.ObjectAt(message, "result")
			answered <- struct{}{}
		case client.ObjectAt(message, "params")["name"] == "shout" && isCapable:
			events, _ := streams.Load(session)
			events.(chan string) <- `{"jsonrpc":"2.0","id":"ask","method":"elicitation/create","params":` +
				`{"message":"Go on?","requestedSchema":{"type":"object","properties":{"sure":{"type":"boolean"}}}}}`
			<-answered
		case client.ObjectAt(message, "params")["name"] == "shout":
			w.Header().Set("Content-Type", "application/json")
			w.Write(client.Encode(object{"jsonrpc": "2.0", "id": message["id"], "result": object{"content": []any{}, "isError": true}}))
			return true
		}
		return false
	})
}

func TestAToolThatAsksForConfirmationIsAnswered(t *testing.T) {
	for name, c := range map[string]struct{ configured, reply object }{
		"from the configuration": {object{"sure": true, "other": 1}, object{"action": "accept", "content": object{"sure": true}}},
		"by declining":           {nil, object{"action": "decline"}},
	} {
		t.Run(name, func(t *testing.T) {
			replies := make(chan object, 1)
			report := checkHTTP(t, askingOnGet(replies), func(o *setup) { o.Plan.Answers = plan.Answers{Elicitation: c.configured} })
			expectPass(t, report)
			g := NewWithT(t)
			g.Expect(replies).To(Receive(Equal(c.reply)))
			g.Expect(having(report, reports.Passed)).To(And(HaveKey("context.tools.call"), HaveKey("context.messages.server-requests")))
		})
	}
}

package rest

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/schemas"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// heroes are words that no model says unless it was given them. Each goes into one request to a model.
var heroes = []string{"Zorvathek", "Quillimbor", "Brandolux", "Fenwizzet", "Mirtaquon", "Ostrelvik"}

func story(hero int) string { return "Write a short story about " + heroes[hero] }

// said is the text of an answer, streamed or not, as far as it is in a place where servers commonly put it.
func said(c *call) string {
	if c.MediaType() != eventStream {
		return c.Text("response")
	}
	var text strings.Builder
	for event := range events(c.Body()) {
		piece := event.Data
		if payload, err := schemas.Decode([]byte(piece)); err == nil {
			piece = textIn(payload.Value)
		}
		// Some servers send all the text so far in each event.
		if soFar := strings.TrimRight(text.String(), "\ufffd "); soFar != "" && strings.HasPrefix(piece, soFar) {
			text.Reset()
		}
		text.WriteString(piece)
	}
	return text.String()
}

func textIn(payload any) string {
	if items := jsonvalue.Array(payload); len(items) > 0 {
		return textIn(items[0])
	}
	for _, name := range []string{"response", "choices", "delta", "token", "text", "content", "chunk", "message"} {
		if member := jsonvalue.Object(payload)[name]; member != nil && textIn(member) != "" {
			return textIn(member)
		}
	}
	return engine.Text(payload)
}

// damage is a lost character, or one of those in our prompts read as Latin-1. The last character may be one that max_tokens cut.
var damage = regexp.MustCompile(`(?s).{0,20}(\x{FFFD}.|Ã¼|Ã©|æ\x{97}¥|æ—¥).{0,20}`)

// outputChecks judge how a model's text was delivered, and never what it says.
func outputChecks() []engine.Check {
	asked := engine.Merge(plainText, textParameters, textBounds, unicodeText, plainStreams, realText, variedText, longText, variedStream, comeback)
	all := kept(schemas.Text, asked).Needing(func(c *call) bool { return c.worked() && said(c) != "" }, "no answer had text in a known place")

	return engine.About{Profile: "text"}.Checks(
		all.Must("inference.text.kept-apart", "An answer holds nothing of another client's prompt.",
			"Requests that overlap, or follow one that was left, each have a made-up name. Only a server that mixes them up can give one the other's.",
			func(g *engine.G, c *call) {
				g.NotApplicable("no answer repeated a name from a prompt")
				for _, hero := range heroes {
					if strings.Contains(said(c), hero) {
						g.Expect(c).To(Have("text", said(c), Provided(bytes.Contains(c.request.Body, []byte(hero)), "nothing of "+hero+", who is in another request")))
					}
				}
			}),
		all.Should("inference.text.max-tokens", "An answer is not many times longer than `max_tokens`.",
			"Clients set it to bound cost and time. Tokens differ between models, so this allows eight words for each, and 32 more.",
			func(g *engine.G, c *call) {
				tokens, count := c.server.plan.MaxTokens, len(strings.Fields(said(c)))
				g.Expect(c).To(Have("text", Words(fmt.Sprint(count, " words")), Provided(count <= 8*tokens+32, fmt.Sprint("about ", tokens, " tokens at most"))))
			}),
		all.Should("inference.text.undamaged", "An answer, streamed or not, has no U+FFFD before its end and no UTF-8 read as Latin-1.",
			"It shows that a request or an answer was decoded piece by piece, or in the wrong encoding.",
			func(g *engine.G, c *call) {
				g.Expect(c).To(Have("text", damage.FindString(said(c)), Described("no damaged character", BeEmpty())))
			}),
	)
}

package checks

import (
	"bytes"
	"iter"
	"maps"
	"mime"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// partsOf yields each item of a result's lists by its pointer, and the content and the resource inside one.
func partsOf(c *call, members ...string) iter.Seq2[string, object] {
	return func(yield func(string, object) bool) {
		for _, member := range members {
			for i, entry := range c.Answer().Entries(member) {
				pointer, part := jsonvalue.Pointer("result", member, strconv.Itoa(i)), client.ObjectAt(entry)
				for _, inner := range []string{"content", "resource", ""} {
					if inside := client.ObjectAt(part, inner); inside != nil || inner == "" {
						if !yield(pointer, part) {
							return
						}
						pointer, part = pointer+"/"+inner, inside
					}
				}
			}
		}
	}
}

func contentChecks() []engine.Check {
	content := []string{"content", "contents", "messages"}
	// inParts is the whole of a check that holds one member, wherever a part has it, to a matcher.
	inParts := func(member string, form Matcher) func(*engine.G, *call) {
		return func(g *engine.G, c *call) {
			g.NotApplicable("no content had a " + member)
			for pointer, part := range partsOf(c, content...) {
				if text, given := part[member].(string); given && (member != "mimeType" || part["data"] != nil) {
					g.Expect(c).To(Have(pointer+"/"+member, text, form))
				}
			}
		}
	}
	results := func() engine.Probe[*call] {
		return onTheWire().Where(func(c *call) bool { return client.MayRequireInput(c.Ask.Method) }, "no resource, prompt or tool gave content")
	}

	return engine.About{Layer: 1}.Checks(
		results().Must("context.content.media-types", "An image or audio has a mimeType of the form type/subtype.",
			"It MUST include a valid MIME type, or no host can show it.",
			inParts("mimeType", For(func(text string) Matcher {
				mediaType, _, err := mime.ParseMediaType(text)
				return Provided(err == nil && strings.Contains(mediaType, "/"), "a media type, such as image/png")
			}))).With(page("server/prompts#image-content")),
		results().Must("context.content.uris", "The contents of a resource, an embedded resource and a link each have an RFC 3986 URI.",
			"An embedded resource MUST include a valid URI, and from 2025-06-18 custom schemes MUST follow RFC 3986. Before that, a finding is a warning.",
			func(g *engine.G, c *call) {
				// What only repeats the request is not the server's: a guessed argument, or a listed URI that context.resources.uris judges.
				inParts("uri", For(func(text string) Matcher {
					return Provided(uri().MatchString(text) || bytes.Contains(c.Request.Body, client.Encode(text)), "an RFC 3986 URI")
				}))(g, c)
			}).ShouldBefore(june2025).With(page("server/prompts#embedded-resources")),
		onTheNewerWire().Must("context.meta.item-keys", "The keys in the _meta of a listed item, of content and of a notification have the form of a result's.",
			"The form is a MUST wherever _meta stands.",
			func(g *engine.G, c *call) {
				g.NotApplicable("no item, content or notification had a _meta")
				for pointer, part := range partsOf(c, append(content, "tools", "resources", "resourceTemplates", "prompts")...) {
					expectKeys(g, c, pointer+"/_meta", client.ObjectAt(part, "_meta"), beAMetaKey())
				}
				for _, m := range c.Messages() {
					expectKeys(g, c, "/params/_meta", client.ObjectAt(m.Value, "params", "_meta"), beAMetaKey())
				}
			}).With(engine.About{Page: "basic#_meta", From: june2025}),
	)
}

func beAMetaKey() Matcher { return spell(metaKey, `a key such as "com.example/name"`) }

func expectKeys(g *engine.G, c *call, pointer string, members object, form Matcher) {
	for _, key := range slices.Sorted(maps.Keys(members)) {
		g.Expect(c).To(Have(pointer+jsonvalue.Pointer(key), key, form))
	}
}

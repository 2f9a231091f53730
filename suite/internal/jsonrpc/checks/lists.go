package checks

import (
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

// list holds the probes of one of the paginated methods.
type list struct {
	client.Kind
	// listed has a result in every conversation, and declared where the server has the capability.
	listed, declared engine.Probe[*client.Listing]
	// served has the lists whose items are used: those of the newest revisions.
	served engine.Probe[*client.Listing]
	// filled has the pages with an item.
	filled engine.Probe[*call]
	// undeclared asks for the list where the server does not have the capability.
	undeclared engine.Probe[*call]
}

var (
	tools     = newList("tools", client.Tools)
	resources = newList("resources", client.Resources)
	templates = newList("templates", client.Templates)
	prompts   = newList("prompts", client.Prompts)

	everyList = engine.Merge(prompts.declared, resources.declared, templates.declared, tools.declared)
)

func newList(name string, kind client.Kind) list {
	// The first edition asked the same of a stateless opening alone.
	able := byCapability(conversations).Select(func(s *engine.Step, c *conversation) []*conversation {
		if c.Capabilities == nil && c.Stateless() {
			s.BlockedBy(c.Opening)
		}
		return one(c)
	})
	l := list{Kind: kind}
	l.undeclared = send(able, "undeclared", engine.Read, func(c *client.Client) []*call {
		if c.Capabilities == nil || c.Declares(kind.Capability) || kind == client.Templates {
			c.NotApplicable("the server declares tools, resources and prompts")
			return nil
		}
		return c.SendAll(request{Step: "undeclared", Subject: kind.Member, Method: kind.Method})
	})
	l.listed = send(able, name, engine.Read, func(c *client.Client) []*client.Listing {
		listing := c.List(kind)
		if listing.Declared() && !listing.Served() && !listing.Unimplemented() && listing.Pages[0].Sent() {
			c.BlockedBy(listing.Pages[0])
		}
		for _, unasked := range l.undeclared.Results(c.Step) {
			if len(undeclaredItems(unasked)) > 0 && c.Corrected(2) {
				c.BlockedBy(unasked)
			}
		}
		return one(listing)
	})
	l.declared = l.listed.Where((*client.Listing).Declared, "the server does not declare "+kind.Capability)
	l.served = l.declared.Where(func(l *client.Listing) bool { return l.Conversation.Newest && l.Served() }, "")
	l.filled = l.declared.Select(func(s *engine.Step, l *client.Listing) []*call {
		s.NotApplicable(l.Empty())
		return l.Filled
	})
	return l
}

// judgeListings demands that a declared list is served, and that each page has its shape. related are the lists of its profile.
func judgeListings(g *engine.G, listings []*client.Listing, related ...client.Kind) {
	// Only a stateless revision says that a list MUST be served, and not of templates.
	owed := !g.Corrected(2) || slices.ContainsFunc(listings, func(l *client.Listing) bool {
		return l.Kind != client.Templates && l.Conversation.Stateless() && (l.Pages[0].Failed() || l.Refused() || l.Looped != nil)
	})
	for _, l := range listings {
		g.NotApplicable(l.Empty())
		switch first := l.Pages[0]; {
		case l.Unimplemented():
			continue
		case owed:
		case first.Failed() && first.Usable():
			g.NotRun(l.Method + " was not seen to work: it got " + first.Outcome())
			continue
		case l.Refused() || l.Looped != nil:
			g.NotRun(l.Method + " could not be followed to its end")
		}
		g.Each(l.Pages, func(page *call) {
			// A refused cursor is the finding of context.pagination.ends.
			if shape := beAPageOf(l.Kind); (page == l.Pages[0] || !page.Failed()) && !provesNothing(g, page, shape, related) {
				g.Expect(page).To(shape)
			}
		})
	}
}

func beAPageOf(kind client.Kind) Matcher {
	return AllOf(haveResult(kind.Definition), Fallible(func(page *call) (all []Mismatch, _ error) {
		// The result has only the start of a long list.
		judged := len(client.ListAt(page.Result(), kind.Member))
		for i, entry := range page.Answer().Entries(kind.Member) {
			if i >= judged {
				found, _ := Explain(fit(page, kind.PointerTo(i), entry, kind.ItemDefinition), page)
				all = append(all, found...)
			}
		}
		return all, nil
	}))
}

// spellNames matches what names each item of a page against a pattern.
func (l list) spellNames(form Matcher) Matcher {
	return New(func(page *call) (all []Mismatch) {
		for it := range l.ItemsIn(page) {
			found, _ := Explain(Have(it.Pointer+"/"+l.Key, it.Name, form), page)
			all = append(all, found...)
		}
		return all
	})
}

const listReason = "The capability is a promise to serve the method, and clients reject a list of another shape."

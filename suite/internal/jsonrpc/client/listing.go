package client

import (
	"fmt"
	"iter"
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/plan"
)

const (
	// maxPages is raised by a larger cap on items.
	maxPages         = 200
	maxListingBytes  = 16 << 20
	maxRepeatedBytes = 1 << 20
)

// Kind describes one of the paginated methods.
type Kind struct {
	Capability, Method string
	// Member holds the items in a result, and Key names each of them.
	Member, Key string
	// Definition is the shape of a page, and ItemDefinition that of an item.
	Definition, ItemDefinition string
}

// The kinds of list.
var (
	Tools     = Kind{"tools", "tools/list", "tools", "name", "listToolsResult", "tool"}
	Resources = Kind{"resources", "resources/list", "resources", "uri", "listResourcesResult", "resource"}
	Templates = Kind{"resources", "resources/templates/list", "resourceTemplates", "uriTemplate", "listTemplatesResult", "template"}
	Prompts   = Kind{"prompts", "prompts/list", "prompts", "name", "listPromptsResult", "prompt"}
	Kinds     = []Kind{Tools, Resources, Templates, Prompts}
)

// Listing is a list, page by page. It has no pages when its capability is not declared.
type Listing struct {
	Kind
	Conversation *Conversation
	// Filled holds those of the pages that have an item with a name.
	Pages, Filled []*Call
	// Names has each item's key, in order.
	Names []string
	// Looped is the page that repeated an earlier one, and Cut says that a limit of ours ended the listing.
	Looped *Call
	Cut    bool
}

// Item is one entry of a listing.
type Item struct {
	Page          *Call
	Pointer, Name string
	Value         object
}

// List reads a list to its end, or in an older revision its first page.
func (c *Client) List(kind Kind) *Listing {
	l := &Listing{Kind: kind, Conversation: c.Conversation}
	switch {
	case !c.Declares(kind.Capability):
	case !c.Newest && c.Server.Handshake.Listed(kind).large():
		// It would use up the run's room once for each older revision.
		c.Note("The answer to " + kind.Method + " is large, so it was read only in the newest revisions.")
	default:
		if c.fetch(l, ""); l.Refused() && c.Sends(2) {
			// A cursor may lapse, and a client then starts again.
			l.Pages, l.Filled, l.Names = nil, nil, nil
			c.fetch(l, " again")
		}
	}
	c.Conversation.mu.Lock()
	defer c.Conversation.mu.Unlock()
	c.lists[kind] = l
	return l
}

// Listed is the list of a kind as List has read it, or nil.
func (c *Conversation) Listed(kind Kind) *Listing {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lists[kind]
}

// ListsNothing reports whether each list of the kinds is undeclared, or was read to its end and has no item.
func (c *Conversation) ListsNothing(kinds ...Kind) bool {
	return !slices.ContainsFunc(kinds, func(kind Kind) bool {
		l := c.Listed(kind)
		return l == nil || !l.Unimplemented() && (l.Cut || l.Looped != nil || slices.ContainsFunc(l.Pages, func(page *Call) bool {
			items := ListAt(page.Result(), kind.Member)
			return items == nil || len(items) > 0
		}))
	})
}

func (c *Client) fetch(l *Listing, pass string) {
	type position struct{ cursor, firstName string }
	visited, size := map[position]bool{}, 0
	var params object
	for {
		page := c.Send(Request{Step: "list", Subject: fmt.Sprintf("page %d%s", len(l.Pages)+1, pass), Method: l.Method, Params: params})
		names := l.NamesIn(page)
		cursor, more := page.Result()["nextCursor"].(string)
		// A cursor that the server keeps state for may come again, but then with other items.
		at := position{cursor: cursor}
		if len(names) > 0 {
			at.firstName = names[0]
		}
		if more && visited[at] {
			l.Looped = page
			return
		}
		visited[at] = true
		if l.Pages = append(l.Pages, page); len(names) > 0 {
			l.Filled, l.Names = append(l.Filled, page), append(l.Names, names...)
		}
		if !more || !c.Newest {
			return
		}
		if size += len(page.Body()); size > maxListingBytes || len(l.Pages) >= max(maxPages, c.Server.Plan.MaxItems) {
			l.Cut = true
			c.Note(fmt.Sprintf("Only the first %d pages of %s were read.", len(l.Pages), l.Method))
			return
		}
		params = object{"cursor": cursor}
	}
}

func (l *Listing) large() bool {
	return l != nil && l.Declared() && len(l.Pages[0].Body()) > maxRepeatedBytes
}

// Declared reports whether the list was asked for.
func (l *Listing) Declared() bool { return len(l.Pages) > 0 }

// Served reports whether the first page has a list.
func (l *Listing) Served() bool { return l.Declared() && ListAt(l.Pages[0].Result(), l.Member) != nil }

// Refused reports whether the server turned down one of its own cursors.
func (l *Listing) Refused() bool {
	return len(l.Pages) > 1 && !l.Pages[len(l.Pages)-1].invalidated && l.Pages[len(l.Pages)-1].Failed()
}

// Unimplemented reports whether a server with resources has no templates method, which no rule demands.
func (l *Listing) Unimplemented() bool {
	return l.Kind == Templates && l.Declared() && l.Pages[0].MethodMissing()
}

// Empty says that a list has no item.
func (k Kind) Empty() string { return "the server lists no " + k.Member }

// PointerTo is the place of an item in its page.
func (k Kind) PointerTo(i int) string { return fmt.Sprintf("/result/%s/%d", k.Member, i) }

// ItemsIn yields the entries of pages that have a name.
func (k Kind) ItemsIn(pages ...*Call) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		for _, page := range pages {
			for i, entry := range page.Answer().Entries(k.Member) {
				name, named := ObjectAt(entry)[k.Key].(string)
				if named && !yield(Item{page, k.PointerTo(i), name, ObjectAt(entry)}) {
					return
				}
			}
		}
	}
}

// NamesIn lists the names on a page.
func (k Kind) NamesIn(page *Call) (names []string) {
	for it := range k.ItemsIn(page) {
		names = append(names, it.Name)
	}
	return names
}

// Find returns the first item of a name.
func (l *Listing) Find(name string) (Item, bool) {
	for it := range l.ItemsIn(l.Pages...) {
		if it.Name == name {
			return it, true
		}
	}
	return Item{}, false
}

// Sample is the items to probe: those that the user named, then others up to the cap.
func (c *Client) Sample(l *Listing, named plan.Inputs) (chosen []Item) {
	taken, others := map[string]bool{}, 0
	for it := range l.ItemsIn(l.Pages...) {
		_, wanted := named[it.Name]
		if taken[it.Name] {
			continue
		}
		taken[it.Name] = true
		if wanted || others < c.Server.Plan.MaxItems {
			chosen = append(chosen, it)
		}
		if !wanted {
			others++
		}
	}
	if len(chosen) < len(taken) {
		c.Note(fmt.Sprintf("%d of the %d %s were read; --max-items raises the cap.", len(chosen), len(taken), l.Member))
	}
	return chosen
}

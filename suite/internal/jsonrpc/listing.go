package jsonrpc

import (
	"fmt"
	"iter"
	"slices"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

const (
	stepList = "list"

	// maxPages is raised by a larger cap on items.
	maxPages         = 200
	maxListingBytes  = 16 << 20
	maxRepeatedBytes = 1 << 20
)

// listKind describes one of the four paginated methods.
type listKind struct {
	probe              *engine.Probe
	capability, method string
	// member holds the items in a result, and key names each of them.
	member, key string
	// definition is the shape of a page, and itemDefinition that of an item.
	definition, itemDefinition string
}

func toolList() listKind {
	return listKind{probeTools, "tools", "tools/list", "tools", "name", "listToolsResult", "tool"}
}

func resourceList() listKind {
	return listKind{probeResources, "resources", "resources/list", "resources", "uri", "listResourcesResult", "resource"}
}

func templateList() listKind {
	return listKind{probeTemplates, "resources", "resources/templates/list", "resourceTemplates", "uriTemplate", "listTemplatesResult", "template"}
}

func promptList() listKind {
	return listKind{probePrompts, "prompts", "prompts/list", "prompts", "name", "listPromptsResult", "prompt"}
}

// listing is a list, page by page. It has no pages when its capability is not declared.
type listing struct {
	kind  listKind
	conv  *conversation
	pages []*call
	// names has each item's key, in order.
	names []string
	// looped is the page that repeated an earlier one, and cut says that a limit of ours ended the listing.
	looped *call
	cut    bool
}

func (c *conversation) list(kind listKind) *listing {
	l := &listing{kind: kind, conv: c}
	if !c.declares(kind.capability) || !c.newest && c.run.tooLargeToRepeat(kind) {
		return l
	}
	l.fetch("")
	if l.refused() != nil && c.run.Sends(2) {
		// A cursor may lapse, and a client then starts again.
		l.pages, l.names = nil, nil
		l.fetch(" again")
	}
	c.run.mu.Lock()
	c.run.listings = append(c.run.listings, l)
	c.run.mu.Unlock()
	if first := l.pages[0]; l.served() {
		c.probeInvalidCursor(kind)
	} else if first.Sent() && !l.unimplemented() {
		c.run.Blocked(first.Exchange, kind.probe)
	}
	return l
}

// tooLargeToRepeat keeps a list of several megabytes from using up the run's room once for each older revision.
func (r *run) tooLargeToRepeat(kind listKind) bool {
	r.mu.Lock()
	large := slices.ContainsFunc(r.listings, func(l *listing) bool {
		return l.conv == r.handshake && l.kind == kind && len(l.pages[0].Body()) > maxRepeatedBytes
	})
	r.mu.Unlock()
	if large {
		r.Note("The answer to " + kind.method + " is large, so it was read only in the newest revisions.")
	}
	return large
}

func (l *listing) fetch(pass string) {
	type position struct{ cursor, firstName string }
	visited, size := map[position]bool{}, 0
	var params object
	for {
		page := l.conv.send(ask{
			probe: l.kind.probe, step: stepList, subject: fmt.Sprintf("page %d%s", len(l.pages)+1, pass), method: l.kind.method, params: params,
		})
		names := l.kind.namesIn(page)
		cursor, more := page.result()["nextCursor"].(string)
		// A cursor that the server keeps state for may come again, but then with other items.
		at := position{cursor: cursor}
		if len(names) > 0 {
			at.firstName = names[0]
		}
		if more && visited[at] {
			l.looped = page
			return
		}
		visited[at] = true
		l.pages, l.names = append(l.pages, page), append(l.names, names...)
		// The items of an older revision are not read, so its first page is enough.
		if !more || !l.conv.newest {
			return
		}
		if size += len(page.Body()); size > maxListingBytes || len(l.pages) >= max(maxPages, l.conv.run.Plan.MaxItems) {
			l.cut = true
			l.conv.run.Note(fmt.Sprintf("Only the first %d pages of %s were read.", len(l.pages), l.kind.method))
			return
		}
		params = object{"cursor": cursor}
	}
}

// refused is the answer that turned down one of the server's own cursors, or nil.
func (l *listing) refused() *call {
	if last := l.pages[len(l.pages)-1]; len(l.pages) > 1 && !last.void && last.response().failed() {
		return last
	}
	return nil
}

func (k listKind) namesIn(page *call) []string {
	var names []string
	for _, item := range page.response().entries(k.member) {
		if name, named := objectAt(item)[k.key].(string); named {
			names = append(names, name)
		}
	}
	return names
}

func (k listKind) pointerTo(i int) string { return fmt.Sprintf("/result/%s/%d", k.member, i) }

// served reports whether the first page has a list.
func (l *listing) served() bool {
	return len(l.pages) > 0 && listAt(l.pages[0].result(), l.kind.member) != nil
}

// empty reports whether the list was read to its end, and has no item.
func (l *listing) empty() bool {
	return !l.cut && l.looped == nil && !slices.ContainsFunc(l.pages, func(page *call) bool {
		items := listAt(page.result(), l.kind.member)
		return items == nil || len(items) > 0
	})
}

// unimplemented reports whether a server with resources has no templates method, which no rule demands.
func (l *listing) unimplemented() bool {
	return l.kind == templateList() && l.pages[0].methodMissing()
}

// item is one entry of a listing.
type item struct {
	page    *call
	pointer string
	name    string
	value   object
}

// items yields the entries that have a name.
func (l *listing) items() iter.Seq[item] {
	return func(yield func(item) bool) {
		for _, page := range l.pages {
			for i, entry := range page.response().entries(l.kind.member) {
				name, named := objectAt(entry)[l.kind.key].(string)
				if named && !yield(item{page, l.kind.pointerTo(i), name, objectAt(entry)}) {
					return
				}
			}
		}
	}
}

func (l *listing) find(name string) (item, bool) {
	for it := range l.items() {
		if it.name == name {
			return it, true
		}
	}
	return item{}, false
}

// sample is the items to probe: those that the user named, then others up to the cap.
func (l *listing) sample(named engine.Inputs) []item {
	var chosen []item
	taken, others := map[string]bool{}, 0
	for it := range l.items() {
		_, wanted := named[it.name]
		if taken[it.name] {
			continue
		}
		taken[it.name] = true
		if wanted || others < l.conv.run.Plan.MaxItems {
			chosen = append(chosen, it)
		}
		if !wanted {
			others++
		}
	}
	if len(chosen) < len(taken) {
		l.conv.run.Note(fmt.Sprintf("%d of the %d %s were read; --max-items raises the cap.", len(chosen), len(taken), l.kind.member))
	}
	return chosen
}

func (r *run) listingsOf(kind listKind) []*listing {
	return slices.DeleteFunc(slices.Clone(r.listings), func(l *listing) bool { return l.kind != kind })
}

// judgeListing demands that a declared list is served, and that each page has its shape.
func judgeListing(kind listKind) func(*engine.Judge) {
	return func(j *engine.Judge) {
		listings := seen(j).listingsOf(kind)
		// Only the stateless revision says that a list MUST be served, and not of templates.
		owed := !j.Corrected(2) || kind != templateList() && slices.ContainsFunc(listings, func(l *listing) bool {
			return l.conv.stateless() && (l.pages[0].response().failed() || l.refused() != nil || l.looped != nil)
		})
		for _, l := range listings {
			switch first := l.pages[0]; {
			case owed || l.unimplemented():
			case first.response().failed() && first.usable():
				j.Cannot(kind.method + " was not seen to work: it got " + first.outcome())
				continue
			case l.refused() != nil || l.looped != nil:
				j.Cannot(kind.method + " could not be followed to its end")
			}
			for i, page := range l.pages {
				// A refused cursor is the finding of context.pagination.ends.
				if !l.unimplemented() && !page.void && j.Usable(page.Exchange) && (i == 0 || !page.response().failed()) {
					judgePage(trial{page, j}, kind)
				}
			}
		}
	}
}

func judgePage(t trial, kind listKind) {
	t.expectResult(kind.definition)
	judged := len(listAt(t.result(), kind.member))
	for i, entry := range t.response().entries(kind.member) {
		if i >= judged {
			t.conforms(kind.pointerTo(i), entry, kind.itemDefinition)
		}
	}
}

// onItems judges each item of a kind of list, in the revisions from the one given.
func onItems(kind listKind, since revision, body func(trial, item)) func(*engine.Judge) {
	return func(j *engine.Judge) {
		for _, l := range seen(j).listingsOf(kind) {
			if !l.conv.since(since) {
				continue
			}
			for it := range l.items() {
				if j.Usable(it.page.Exchange) {
					body(trial{it.page, j}, it)
				}
			}
		}
	}
}

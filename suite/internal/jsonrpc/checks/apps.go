package checks

import (
	"cmp"
	"mime"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

const (
	appsPage      = "https://github.com/modelcontextprotocol/ext-apps/blob/main/specification/2026-01-26/apps.mdx"
	appsExtension = "io.modelcontextprotocol/ui"
	appType       = "text/html;profile=mcp-app"
	noApps        = "no tool names a user interface"
)

// app is a tool's user interface. read is nil if its URI is of another scheme.
type app struct {
	tool client.Item
	read *call
}

func (a app) Revision() string { return a.tool.Page.Revision() }

// appURI also takes the flat key, which is deprecated.
func appURI(tool client.Item) string {
	return cmp.Or(engine.Text(tool.Value, "_meta", "ui", "resourceUri"), engine.Text(tool.Value, "_meta", "ui/resourceUri"))
}

func appChecks() []engine.Check {
	apps := target.Probes("apps", engine.Read, func(s *engine.Step, server *client.Server) (all []app) {
		s.NotApplicable(noApps)
		for _, l := range tools.served.Results(s) {
			declared := client.ObjectAt(l.Conversation.Capabilities, "extensions", appsExtension) != nil
			if s.Sends(2) && (declared || len(withApps(l)) > 0) {
				all = append(all, readApps(server.NewClient(s, "host of apps "+l.Conversation.Revision(), l.Conversation.Version))...)
			}
		}
		return all
	}).In(phaseApps).Beside(tools.served)

	return engine.About{Endpoint: client.MethodReadResource, Page: appsPage}.Checks(
		apps.Must("context.apps.resource", "The user interface that a tool names has a ui:// URI, and can be read.",
			"The URI MUST have that scheme and the resource MUST exist, or a host has nothing to show. It need not be listed.", judgeAppResource).Blocking(),
		apps.Must("context.apps.type", "A tool's user interface has the type "+appType+".",
			"It MUST, and a host shows no other.", judgeAppType),
	)
}

// withApps has the first tool for each URI.
func withApps(l *client.Listing) (found []client.Item) {
	seen := map[string]bool{"": true}
	for tool := range l.ItemsIn(l.Pages...) {
		if uri := appURI(tool); !seen[uri] {
			found, seen[uri] = append(found, tool), true
		}
	}
	return found
}

// readApps declares the extension, since a server may keep its user interfaces from any other client.
func readApps(c *client.Client) (apps []app) {
	c.Newest, c.Extensions = true, object{appsExtension: object{"mimeTypes": one(appType)}}
	defer c.Close()
	if !c.Join(request{Step: "open"}) {
		c.NotRun("a client that declares " + appsExtension + " got " + c.Opening.Outcome())
		return nil
	}
	l := c.List(client.Tools)
	if l.Declared() && !l.Served() {
		c.NotRun("tools/list from a client that declares " + appsExtension + " got " + l.Pages[0].Outcome())
	}
	found, most := withApps(l), c.Server.Plan.MaxItems
	if len(found) > most {
		c.Note("Only " + strconv.Itoa(most) + " of the tools' user interfaces were read; --max-items raises the cap.")
	}
	for _, tool := range found[:min(len(found), most)] {
		a := app{tool: tool}
		if strings.HasPrefix(appURI(tool), "ui://") {
			a.read = c.Send(readOf(appURI(tool)))
		}
		apps = append(apps, a)
	}
	return apps
}

func judgeAppResource(g *engine.G, a app) {
	switch c := a.read; {
	case c == nil:
		g.Expect(a.tool.Page).Regardless().To(Mismatching(a.tool.Pointer+"/_meta", "a resourceUri that begins with ui://", Show(appURI(a.tool))))
	case c.Usable() && c.Declined() && !lost(c) && c.Code() != client.CodeResourceNotFound:
		g.NotRun("the user interface " + Show(c.Ask.Subject) + " was not seen to exist: it got " + c.Outcome())
	default:
		g.Expect(c).To(And(haveResult("readResourceResult"), HaveJSON("/result/contents", Described("the user interface", Not(BeEmpty())))))
	}
}

func judgeAppType(g *engine.G, a app) {
	if a.read == nil {
		g.BlockedBy(a.tool.Page)
		return
	}
	contents := client.ListAt(a.read.Result(), "contents")
	if len(contents) == 0 {
		g.BlockedBy(a.read)
		return
	}
	// A read may give further parts, such as a script.
	i := max(0, slices.IndexFunc(contents, func(part any) bool { return engine.Text(part, "uri") == a.read.Ask.Subject }))
	mediaType, parameters, _ := mime.ParseMediaType(engine.Text(contents[i], "mimeType"))
	g.Expect(a.read).To(HaveJSON("/result/contents/"+strconv.Itoa(i)+"/mimeType", Provided(mediaType == "text/html" && parameters["profile"] == "mcp-app", Show(appType))))
}

package rest

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func identifierFaults() []Fault {
	models, modules, resources := on("models.", "inference.", "server.status"), on("modules."), on("resources.")
	modelIDs := func(prefix, suffix string) Action {
		return disguise(prefix, suffix, "id", "activeModel", "previousModel", "modelId", "models/*/id")
	}
	moduleIDs := func(prefix, suffix string) Action {
		return disguise(prefix, suffix, "id", "name", "modules/*/id", "modules/*/name")
	}
	uris := func(suffix string) Action { return disguise("", suffix, "resources/*/uri") }
	slashed := modelIDs("org/", ":13b")
	return []Fault{
		Legal("model-ids-with-slash", "Model ids look like `org/model:13b`.", models, slashed),
		Legal("model-ids-unicode", "Model ids hold spaces and letters that are not ASCII.", models, modelIDs("modèle ", " 日本")),
		Legal("model-ids-punctuated", "Model ids hold `%`, `+`, `?` and `#`.", models, modelIDs("50%25+", "?v=1#x")),
		Legal("model-ids-encoded-only", "Model ids have a slash, which must be percent-encoded.", models, Either(rawSlash, missing, slashed)),
		Should("model-ids-raw-only", "routes.encoded-ids", "Model ids have a slash, which is 404 when percent-encoded.", models, Either(encodedSlash, missing, slashed)),
		Must("model-ids-unreachable", "models.get.answers", "Model ids have a slash, and reading one is 404, raw or encoded.", models, Either(on("models.get"), missing, slashed)),
		Legal("module-names-scoped", "Module names look like `@scope/name`.", modules, moduleIDs("@scope/", "")),
		Should("module-names-raw-only", "routes.encoded-ids", "Module names have a slash, which is 404 when percent-encoded.",
			modules, Either(encodedSlash, missing, moduleIDs("@scope/", ""))),
		Legal("module-ids-apart", "A module is reached by its listed `id`, and not by its `name`.",
			modules, Around(disguise("mod-", "", "modules/*/id"), edit(At("modules/*", func(module any) any {
				return Set("id", Field(module, "name"))(module)
			})))),
		Legal("resource-uris-with-query", "Resource URIs hold a space, a query and a fragment.", resources, uris("/süd west?units=si&at=50%25#now")),
		Legal("resource-uris-with-dots", "Resource URIs hold `//` and `/../`.", resources, uris("//a/../b/")),
		Legal("resource-uris-encoded-only", "A resource's URI must be percent-encoded.", AllOf(resources, rawSlash), missing),
		Should("resource-uris-raw-only", "routes.encoded-ids", "A resource's URI is 404 when percent-encoded.", AllOf(resources, encodedSlash), missing),
		Must("resource-uris-unreachable", "resources.read.answers", "Every listed resource is 404, raw or encoded.", on("resources.read"), missing),
	}
}

func encodedSlash(c *Call) bool {
	return strings.Contains(strings.ToUpper(c.Request.URL.EscapedPath()), "%2F")
}

func rawSlash(c *Call) bool { return strings.Contains(subject(c), "/") && !encodedSlash(c) }

// disguise shows clients the ids at the given paths with a prefix and a suffix, and knows them only so.
func disguise(prefix, suffix string, paths ...string) Action {
	changes := lists.Map(paths, func(path string) Change {
		return At(path, Only(func(id string) string { return prefix + id + suffix }))
	})
	show := func(value any) any { return Apply(value, changes...) }
	return func(w http.ResponseWriter, c *Call) {
		if shown := subject(c); shown != "" {
			id, hasPrefix := strings.CutPrefix(shown, prefix)
			id, hasSuffix := strings.CutSuffix(id, suffix)
			if !hasPrefix || !hasSuffix {
				refuse(http.StatusNotFound, "Nothing is called "+url.PathEscape(shown)+".")(w, c)
				return
			}
			reroute(c, endpoint(c), id)
		}
		if model, found := formField(c, "model"); found {
			id := strings.TrimSuffix(strings.TrimPrefix(model, prefix), suffix)
			c.SetBody(bytes.Replace(c.Body(), []byte("\r\n\r\n"+model+"\r\n"), []byte("\r\n\r\n"+id+"\r\n"), 1))
		}
		Around(edit(show), editEvents(show))(w, c)
	}
}

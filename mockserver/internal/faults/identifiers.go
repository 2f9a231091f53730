package faults

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"
)

func identifierFaults() []Fault {
	models, modules, resources := on("models.", "inference.", "server.status"), on("modules."), on("resources.")
	modelIDs := func(prefix, suffix string) action {
		return disguise(prefix, suffix, "id", "activeModel", "previousModel", "modelId", "models/*/id")
	}
	moduleIDs := func(prefix, suffix string) action {
		return disguise(prefix, suffix, "id", "name", "modules/*/id", "modules/*/name")
	}
	uris := func(suffix string) action { return disguise("", suffix, "resources/*/uri") }
	lost := reply(noSuchRoute)
	slashed := modelIDs("org/", ":13b")
	return []Fault{
		legal("model-ids-with-slash", "Model ids look like `org/model:13b`.", models, slashed),
		legal("model-ids-unicode", "Model ids hold spaces and letters that are not ASCII.", models, modelIDs("modèle ", " 日本")),
		legal("model-ids-punctuated", "Model ids hold `%`, `+`, `?` and `#`.", models, modelIDs("50%25+", "?v=1#x")),
		legal("model-ids-encoded-only", "Model ids have a slash, which must be percent-encoded.", models, either(rawSlash, lost, slashed)),
		should("model-ids-raw-only", "routes.encoded-ids", "Model ids have a slash, which is 404 when percent-encoded.", models, either(encodedSlash, lost, slashed)),
		must("model-ids-unreachable", "models.get.answers", "Model ids have a slash, and reading one is 404, raw or encoded.", models, either(on("models.get"), lost, slashed)),
		legal("module-names-scoped", "Module names look like `@scope/name`.", modules, moduleIDs("@scope/", "")),
		should("module-names-raw-only", "routes.encoded-ids", "Module names have a slash, which is 404 when percent-encoded.",
			modules, either(encodedSlash, lost, moduleIDs("@scope/", ""))),
		legal("module-ids-apart", "A module is reached by its listed `id`, and not by its `name`.",
			modules, around(disguise("mod-", "", "modules/*/id"), edit(at("modules/*", func(module any) any {
				return at("id", to(asObject(module)["name"]))(module)
			})))),
		legal("resource-uris-with-query", "Resource URIs hold a space, a query and a fragment.", resources, uris("/süd west?units=si&at=50%25#now")),
		legal("resource-uris-with-dots", "Resource URIs hold `//` and `/../`.", resources, uris("//a/../b/")),
		legal("resource-uris-encoded-only", "A resource's URI must be percent-encoded.", allOf(resources, rawSlash), lost),
		should("resource-uris-raw-only", "routes.encoded-ids", "A resource's URI is 404 when percent-encoded.", allOf(resources, encodedSlash), lost),
		must("resource-uris-unreachable", "resources.read.answers", "Every listed resource is 404, raw or encoded.", on("resources.read"), lost),
	}
}

func encodedSlash(c *Call) bool {
	return strings.Contains(strings.ToUpper(c.Request.URL.EscapedPath()), "%2F")
}

func rawSlash(c *Call) bool { return strings.Contains(c.subject(), "/") && !encodedSlash(c) }

// disguise shows clients the ids at the given paths with a prefix and a suffix, and knows them only so.
func disguise(prefix, suffix string, paths ...string) action {
	show := func(value any) any {
		for _, path := range paths {
			value = at(path, retext(func(id string) string { return prefix + id + suffix }))(value)
		}
		return value
	}
	return func(w http.ResponseWriter, c *Call) {
		if shown := c.subject(); shown != "" {
			id, hasPrefix := strings.CutPrefix(shown, prefix)
			id, hasSuffix := strings.CutSuffix(id, suffix)
			if !hasPrefix || !hasSuffix {
				refuse(http.StatusNotFound, "Nothing is called "+url.PathEscape(shown)+".")(w, c)
				return
			}
			c.reroute(c.endpoint(), id)
		}
		if model, found := c.formField("model"); found {
			id := strings.TrimSuffix(strings.TrimPrefix(model, prefix), suffix)
			c.SetBody(bytes.Replace(c.Body(), []byte("\r\n\r\n"+model+"\r\n"), []byte("\r\n\r\n"+id+"\r\n"), 1))
		}
		around(edit(show), repay(show))(w, c)
	}
}

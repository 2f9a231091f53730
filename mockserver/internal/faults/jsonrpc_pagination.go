package faults

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/jsonrpc/wire"
)

func rpcPaginationFaults() []Fault {
	lists := rpcTo("tools/list", "resources/list", "resources/templates/list", "prompts/list")
	tools := rpcTo("tools/list")
	return []Fault{
		rpcLegal("one-per-page", "Lists come one item to a page, and end with an empty page.", lists, rpcPages(nil)),
		rpcLegal("empty-cursor", "The first page of tools is empty, and its cursor is the empty string.", allOf(tools, rpcStateless),
			rpcEdit(func(c *Call, a *rpcAnswer) {
				if result := rpcAt(a.response, "result"); c.rpcParams()["cursor"] == nil {
					result["tools"], result["nextCursor"] = []any{}, ""
				}
			})),
		rpcFault(BreaksMust, "endless-pages", "pagination.ends", "The last page of tools points to itself.", tools,
			rpcPages(func(page int, result object) {
				if result["nextCursor"] == nil {
					result["nextCursor"] = rpcCursorPrefix + strconv.Itoa(page)
				}
			})),
		rpcFault(BreaksMust, "own-cursor-refused", "pagination.ends", "The list of tools ends with a cursor that the server then refuses.", tools,
			rpcEditResult(func(result object) { result["nextCursor"] = "expired" })),
		rpcLegal("cursor-lapses", "The first cursor that comes back for the list of tools has lapsed.", tools, func(w http.ResponseWriter, c *Call) {
			if cursor, _ := c.rpcParams()["cursor"].(string); strings.HasPrefix(cursor, rpcCursorPrefix) && c.Memory.Count("rpc-cursor-lapses") == 1 {
				rpcRefuse(wire.InvalidParams, "The cursor has lapsed")(w, c)
				return
			}
			rpcPages(nil)(w, c)
		}),
		rpcFault(BreaksShould, "cursor-ignored", "pagination.invalid-cursor", "A cursor that the server never gave gets the first page.", lists,
			rpcOnError(func(c *Call, a *rpcAnswer) {
				c.rpcEditParams(func(params object) { delete(params, "cursor") })
				*a = *c.rpcRecord()
			}, wire.InvalidParams)),
		rpcFault(BreaksMust, "mixed-cache-scopes", "caching.scope", "The first page of tools is `public` and the rest are `private`.",
			allOf(tools, rpcStateless), rpcPages(func(page int, result object) {
				if page == 0 {
					result["cacheScope"] = "public"
				}
			})),
	}
}

// A client has to treat a cursor as opaque, whatever is in it.
const rpcCursorPrefix = "page \"é\" &="

// rpcPages deals out the server's first page one item at a time; edit, if set, may change each page.
func rpcPages(edit func(page int, result object)) action {
	return func(w http.ResponseWriter, c *Call) {
		cursor, _ := c.rpcParams()["cursor"].(string)
		digits, ours := strings.CutPrefix(cursor, rpcCursorPrefix)
		page := 0
		if number, err := strconv.ParseUint(digits, 10, 16); ours && err == nil {
			page = int(number)
			c.rpcEditParams(func(params object) { delete(params, "cursor") })
		}
		rpcEditResult(func(result object) {
			delete(result, "nextCursor")
			for _, name := range []string{"tools", "resources", "resourceTemplates", "prompts"} {
				if items := asList(result[name]); page < len(items) {
					result[name], result["nextCursor"] = items[page:page+1], rpcCursorPrefix+strconv.Itoa(page+1)
				} else if items != nil {
					result[name] = []any{}
				}
			}
			if edit != nil {
				edit(page, result)
			}
		})(w, c)
	}
}

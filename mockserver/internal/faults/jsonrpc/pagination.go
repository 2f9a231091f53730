package jsonrpc

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	. "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// A client has to treat a cursor as opaque, whatever is in it.
const cursorPrefix = "page \"é\" &="

func paginationFaults() []Fault {
	lists := to("tools/list", "resources/list", "resources/templates/list", "prompts/list")
	return []Fault{
		Legal("one-per-page", "Lists come one item to a page, and end with an empty page.", lists, onePerPage),
		Legal("empty-cursor", "The first page of tools is empty, and its cursor is the empty string.",
			AllOf(listTools, stateless), OnlyIf(lacks("cursor"), edit(Set("tools", []any{}), Set("nextCursor", "")))),
		Must("endless-pages", "pagination.ends", "The last page of tools points to itself.", listTools, func(w http.ResponseWriter, c *Call) {
			Around(edit(At("nextCursor", Swap(Absent{}, fmt.Sprint(cursorPrefix, page(c))))), onePerPage)(w, c)
		}),
		Must("own-cursor-refused", "pagination.ends", "The list of tools ends with a cursor that the server then refuses.", listTools, edit(Set("nextCursor", "expired"))),
		Legal("cursor-lapses", "The first cursor that comes back for the list of tools has lapsed.",
			listTools, Around(OnlyIf(laterPage, Once("rpc-cursor-lapses", respond(refusal(wire.InvalidParams, "The cursor has lapsed")))), onePerPage)),
		Should("cursor-ignored", "pagination.invalid-cursor", "A cursor that the server never gave gets the first page.",
			lists, onError(again(withoutCursor), wire.InvalidParams)),
		Must("mixed-cache-scopes", "caching.scope", "The first page of tools is `public` and the rest are `private`.",
			AllOf(listTools, stateless), Around(OnlyIf(Not(laterPage), edit(Set("cacheScope", "public"))), onePerPage)),
	}
}

var withoutCursor = EditRequest(Remove("params/cursor"))

// page is the number in a cursor that onePerPage gave, and otherwise 0.
func page(c *Call) int {
	digits, ours := strings.CutPrefix(As[string](param(c, "cursor")), cursorPrefix)
	if number, err := strconv.ParseUint(digits, 10, 16); ours && err == nil {
		return int(number)
	}
	return 0
}

func laterPage(c *Call) bool { return page(c) > 0 }

// onePerPage deals out the server's first page one item at a time.
func onePerPage(w http.ResponseWriter, c *Call) {
	n := page(c)
	Around(edit(Remove("nextCursor"), Only(func(result Object) Object {
		for _, name := range []string{"tools", "resources", "resourceTemplates", "prompts"} {
			if items := As[[]any](result[name]); n < len(items) {
				result[name], result["nextCursor"] = items[n:n+1], fmt.Sprint(cursorPrefix, n+1)
			} else if items != nil {
				result[name] = []any{}
			}
		}
		return result
	})), OnlyIf(laterPage, withoutCursor))(w, c)
}

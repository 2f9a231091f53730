package suite_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite"
)

// everyOutput is all that can be made of a report.
func everyOutput(g Gomega, report *reports.Report) string {
	var all bytes.Buffer
	for _, write := range []func(io.Writer) error{report.WriteJSON, report.WriteHTML, report.WriteJUnit, report.WriteMarkdown} {
		g.Expect(write(&all)).To(Succeed())
	}
	for i := range report.Checks {
		all.WriteString(report.Explain(&report.Checks[i]))
	}
	return all.String()
}

func statusesOf(report *reports.Report) map[string]reports.Status {
	statuses := map[string]reports.Status{}
	for _, check := range report.Checks {
		statuses[check.ID] = check.Status
	}
	return statuses
}

// withAndWithoutContent shows that leaving content out changes no status, and that the report verifies.
func withAndWithoutContent(t *testing.T, config suite.Config) (whole, replaced string) {
	t.Helper()
	g, report := NewWithT(t), runSuite(t, config)
	config.KeepContent = true
	kept := runSuite(t, config)
	g.Expect(statusesOf(report)).To(Equal(statusesOf(kept)))
	expectSameOffline(g, report)
	return everyOutput(g, kept), everyOutput(g, report)
}

// answering is a server with one resource, prompt and tool. An answer that starts with "data:" is an event stream.
func answering(outputSchema string, results map[string]string) http.Handler {
	fixed := map[string]string{
		"initialize":     `{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"resources":{},"prompts":{}},"serverInfo":{"name":"s","version":"1"}}`,
		"ping":           `{}`,
		"tools/list":     `{"tools":[{"name":"lookup","description":"Looks up.","inputSchema":{"type":"object"},"outputSchema":` + outputSchema + `}]}`,
		"resources/list": `{"resources":[{"uri":"file:///a","name":"a"}]}`,
		"prompts/list":   `{"prompts":[{"name":"p"}]}`,
		"resources/read": `{"contents":[]}`,
		"prompts/get":    `{"messages":[]}`,
		"tools/call":     `{"content":[{"type":"text","text":"{}"}],"structuredContent":{}}`,
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		body, _ := io.ReadAll(r.Body)
		if json.Unmarshal(body, &request) != nil || request.ID == nil {
			w.WriteHeader(map[bool]int{true: http.StatusAccepted, false: http.StatusMethodNotAllowed}[request.Method != ""])
			return
		}
		result, given := results[request.Method]
		if !given {
			result = fixed[request.Method]
		}
		w.Header().Set("Content-Type", "application/json")
		switch {
		case result == "" || bytes.Contains(body, []byte("no-such")):
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no"}}`, request.ID)
		case strings.HasPrefix(result, "data:"):
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprintf(w, "id: 1\r\ndata: {\"jsonrpc\":\"2.0\",\"id\":%s,\"result\":\r\n: busy\r\n%s}\r\n\r\n", request.ID, result)
		default:
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, result)
		}
	})
}

func TestContentStaysOutOfReports(t *testing.T) {
	blob := base64.StdEncoding.EncodeToString([]byte("PRIVATE bytes"))
	bothForms := func(value string) string {
		return fmt.Sprintf(`{"content":[{"type":"text","text":%q}],"structuredContent":%s}`, value, value)
	}
	const anyObject = `{"type":"object"}`
	const rows = `{"type":"object","required":["rows"],"properties":{"rows":{"type":"array","items":{"properties":{"day":{"type":"string","pattern":"^day-"}}}}}}`
	for name, c := range map[string]struct{ method, schema, result, shown string }{
		"text and a blob": {"resources/read", anyObject, `{"contents":[{"uri":"file:///a","text":"PRIVATE"},{"uri":"file:///a","blob":"` + blob + `"}]}`, ""},
		"a bad blob":      {"resources/read", anyObject, `{"contents":[{"uri":"file:///a","blob":"PRIVATE!"}]}`, "(content replaced)"},
		"a wrong shape":   {"resources/read", anyObject, `{"PRIVATE":{"id":"PRIVATE","type":7654321}}`, ""},
		"invalid UTF-8":   {"resources/read", anyObject, "{\"contents\":[{\"uri\":\"file:///a\",\"text\":\"PRIVATE\xe9\"}]}", ""},
		"broken JSON":     {"resources/read", anyObject, `{"contents":[{"uri":"file:///a","text":"a "PRIVATE" word"}]}`, ""},
		"a prompt": {"prompts/get", anyObject, `{"description":"PRIVATE","messages":[{"role":"user","content":` +
			`{"type":"resource","resource":{"uri":"file:///PRIVATE","text":"PRIVATE"}}}]}`, ""},
		"an event stream":  {"tools/call", anyObject, "data: {\"structuredContent\":{},\r\ndata: \"content\":[{\"type\":\"text\",\"text\":\"PRIVATE\"}]}", ""},
		"keys and numbers": {"tools/call", anyObject, bothForms(`{"PRIVATE":[7654321,"PRIVATE"]}`), ""},
		"values that a schema needs": {"tools/call", rows, bothForms(`{"rows":[` + strings.Repeat(`{"day":"day-1","who":"PRIVATE"},`, 300) + `{}]}`),
			"Content was kept because context.tools.structured depends on it: exchange "},
		"a failing tool": {"tools/call", anyObject, `{"isError":true,"content":[{"type":"text","text":"the order is unknown"}],"_meta":{"row":"PRIVATE"}}`, "the order is unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			g, config := NewWithT(t), inMemory(t, answering(c.schema, map[string]string{c.method: c.result}))
			config.Protocol, config.Tools = reports.Context, map[string]map[string]any{"lookup": {}}
			whole, replaced := withAndWithoutContent(t, config)
			g.Expect(strings.Count(whole, "PRIVATE")).NotTo(BeZero())
			for _, content := range []string{"PRIVATE", blob, "7654321"} {
				g.Expect(strings.Count(replaced, content)).To(BeZero(), content)
			}
			g.Expect(strings.Count(replaced, c.shown)).NotTo(BeZero(), c.shown)
		})
	}
}

func TestRESTContentStaysOutOfReports(t *testing.T) {
	for _, answer := range []string{`{"PRIVATE":{"result":7654321,"error":["PRIVATE"]}}`, `"PRIVATE"`, `<p>PRIVATE</p>`, `{"PRIVATE":1,"PRIVATE":2}`, `{"a":"PRIVATE`} {
		g, mock := NewWithT(t), referenceServer(t)
		config := inMemory(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.URL.Path, "/resources/weather") && r.URL.Path != "/tools/web-search" || strings.Contains(r.URL.Path, "no-such") {
				mock.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, answer)
		}))
		config.Allow, config.Tools = []string{"tools"}, map[string]map[string]any{"web-search": {}}
		whole, replaced := withAndWithoutContent(t, config)
		g.Expect(strings.Count(whole, "PRIVATE")).NotTo(BeZero(), answer)
		g.Expect(strings.Count(replaced, "PRIVATE")+strings.Count(replaced, "7654321")).To(BeZero(), answer)
	}
}

func TestNoFaultIsJudgedOtherwiseWithoutContent(t *testing.T) {
	for _, fault := range slices.Concat(restFaults(), rpcFaults()) {
		// The matrices judge every report again. These are the faults that bear on content.
		if fault.Theme == rpcStdioTheme || !regexp.MustCompile(`tools|resources|prompts|json|utf|messages`).MatchString(fmt.Sprint(fault.Trips)) {
			continue
		}
		t.Run(fault.Name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				statuses := func(keep bool) map[string]reports.Status {
					config := inMemory(t, rpcMock(t, fault.Name, ""))
					config.Protocol, config.Allow, config.KeepContent = reports.Protocol(fault.Protocol), []string{"tools"}, keep
					if config.Protocol == reports.Context {
						config.URL += "/mcp"
						config.Tools = map[string]map[string]any{"calculator": {"expression": "6 * 7"}}
					}
					return statusesOf(runSuite(t, config))
				}
				NewWithT(t).Expect(statuses(false)).To(Equal(statuses(true)))
			})
		})
	}
}

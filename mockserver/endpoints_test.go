package mockserver

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
)

// examplePath fills an endpoint's path with the names that the standard uses.
func examplePath(endpoint schemas.Endpoint) string {
	return strings.NewReplacer("{modelId}", "gpt-4", "{toolName}", "calculator", "{resourceUri}", "weather://san-francisco", "{moduleId}", "weather").Replace(endpoint.Path)
}

const exampleBody = `{ "prompt": "Hello, how are you?", "max_tokens": 100, "expression": "2 + 2" }`

func TestEveryEndpointFitsItsSchema(t *testing.T) {
	root := start(t, Options{BasePath: "api/v1/"})
	root.Expect(root.base).To(HaveSuffix("/api/v1"))
	for _, endpoint := range schemas.Endpoints() {
		c := root.session(endpoint.ID).with("Content-Type", "application/x-www-form-urlencoded")
		a := c.do(endpoint.Method, examplePath(endpoint), exampleBody)
		c.ok(a)
		c.fits(a, endpoint.Response)
		c.Expect(c.get("/_mock/journal").at("entries", 0, "endpoint")).To(Equal(endpoint.ID))
	}
	root.Expect(root.get("").at("status")).To(Equal("running"))
	root.base = strings.TrimSuffix(root.base, "/api/v1")
	root.refused(root.get("/models"), 404, "/api/v1")
	root.refused(root.get("/api/v1models"), 404)
}

func TestTheStandardsExamples(t *testing.T) {
	c := start(t, Options{})
	c.Expect(c.get("/status").at("activeModel")).To(Equal("gpt-4"))
	for i, id := range []string{"gpt-4", "claude-3-opus", "stable-diffusion", "whisper-1"} {
		c.Expect(c.get("/models").at("models", i, "id")).To(Equal(id))
	}
	c.Expect(c.post("/model/gpt-4/activate", "").body).To(MatchJSON(`{"activeModel": "gpt-4", "status": "activated"}`))
	c.Expect(c.post("/tools/calculator", `{ "expression": "2 + 2" }`).body).To(MatchJSON(`{"result": 4}`))
	c.Expect(c.post("/tools/calculator", "\uFEFF"+`{"expression": "(1 + 2) * 7"}`).body).To(MatchJSON(`{"result": 21}`))
	for _, uri := range []string{"weather://san-francisco", "weather%3A%2F%2Fsan-francisco"} {
		c.Expect(c.get("/resources/" + uri).body).To(MatchJSON(`{"temperature": 72, "conditions": "sunny"}`))
	}
	c.Expect(c.get("/modules/weather").body).To(MatchJSON(`{"name": "weather", "version": "1.0.0", "status": "active",
		"description": "Weather forecasting module", "endpoints": ["/weather/forecast"]}`))
	c.Expect(c.post("/model/deactivate", "").body).To(MatchJSON(`{"status": "deactivated", "previousModel": "gpt-4"}`))
}

func TestActivation(t *testing.T) {
	c := start(t, Options{})
	c.Expect(c.post("/model/claude-3-opus/infer", exampleBody).at("modelId")).To(Equal("claude-3-opus"))
	c.Expect(c.get("/model/active").at("activeModel")).To(Equal("gpt-4"))
	for range 2 {
		c.ok(c.post("/model/claude-3-opus/activate", "{}"))
	}
	c.Expect(c.post("/model/infer", exampleBody).at("modelId")).To(Equal("claude-3-opus"))
	c.Expect(c.post("/model/deactivate", "").at("previousModel")).To(Equal("claude-3-opus"))
	c.Expect(c.post("/model/deactivate", "").body).To(MatchJSON(`{"status": "deactivated", "previousModel": null}`))
	c.Expect(c.get("/model/active").body).To(MatchJSON(`{"activeModel": null, "modelInfo": null}`))
	c.Expect(c.get("/health").at("checks", "activeModel")).To(Equal("none"))
	c.refused(c.post("/model/infer", exampleBody), 409, "no model is active")
}

func TestADisabledModuleTakesItsItemsAway(t *testing.T) {
	c := start(t, Options{})
	calls := func() []answer {
		return []answer{c.get("/weather/forecast?city=Oslo"), c.post("/tools/forecast", `{"city": "Oslo"}`), c.get("/resources/weather://san-francisco")}
	}
	for range 2 {
		c.Expect(c.post("/modules/weather/disable", "").body).To(MatchJSON(`{"name": "weather", "status": "disabled"}`))
	}
	for _, a := range calls() {
		c.refused(a, 404, "disabled")
	}
	c.Expect(c.get("/resources").body).To(MatchJSON(`{"resources": []}`))
	c.Expect(c.get("/tools").at("tools")).To(HaveLen(1))
	c.Expect(c.get("/modules").at("modules", 0, "status")).To(Equal("disabled"))
	c.Expect(c.get("/health").at("checks", "modules")).To(Equal("0 of 1 enabled"))

	c.Expect(c.post("/modules/weather/enable", "").at("status")).To(Equal("enabled"))
	back := calls()
	c.Expect(back[0].at("forecast")).To(HaveLen(5))
	c.Expect(c.ok(back[1])).To(Equal(back[0].body))
	c.ok(back[2])
}

func TestIDsAreReachableRawAndEncoded(t *testing.T) {
	c := start(t, Options{ConfigFile: fixture}).session("ids")
	for _, spell := range []func(string) string{url.PathEscape, func(id string) string { return id }} {
		for _, id := range []string{"org/model:13b", "modèle à deux"} {
			c.Expect(c.get("/model/" + spell(id)).at("id")).To(Equal(id))
			c.Expect(c.post("/model/"+spell(id)+"/activate", "").at("activeModel")).To(Equal(id))
			c.Expect(c.post("/model/"+spell(id)+"/infer", exampleBody).at("modelId")).To(Equal(id))
		}
		c.ok(c.post("/tools/"+spell("find order"), `{"id": "1"}`))
		c.Expect(c.post("/modules/"+spell("shop/front")+"/enable", "").at("name")).To(Equal("shop/front"))
		c.Expect(c.get("/resources/" + spell("shop://returns?lang=en")).at("days")).To(BeEquivalentTo(30))
		c.Expect(c.get("/resources/" + spell("file:///read%20me.md")).at("text")).To(Equal("# Hi"))
	}
	c.Expect(c.get("/model/painter?nocache=1").at("id")).To(Equal("painter"))
}

func TestOtherMethods(t *testing.T) {
	c := start(t, Options{})
	for _, endpoint := range schemas.Endpoints() {
		path := examplePath(endpoint)
		wrong, allow := http.MethodGet, "POST, OPTIONS"
		if endpoint.Method == http.MethodGet {
			wrong, allow = http.MethodPost, "GET, HEAD, OPTIONS"
			head := c.do(http.MethodHead, path, "")
			c.Expect(c.ok(head)).To(BeEmpty())
			c.Expect(head.Header.Get("Content-Type")).To(Equal("application/json"))
		}
		for _, method := range []string{wrong, http.MethodDelete} {
			a := c.do(method, path, "")
			c.refused(a, 405, endpoint.Method)
			c.Expect(a.Response).To(HaveHTTPHeaderWithValue("Allow", allow))
		}
		c.Expect(c.do(http.MethodOptions, path, "").Response).To(And(HaveHTTPStatus(204), HaveHTTPHeaderWithValue("Allow", allow)))
	}
}

func TestBadInputIsNamedAndChangesNothing(t *testing.T) {
	c := start(t, Options{})
	const paint = "/model/stable-diffusion/infer"
	for _, bad := range []struct {
		path, body string
		status     int
		word       string
	}{
		{"/nowhere", "", 404, "/nowhere"},
		{"/model/", "", 404, "/model/"},
		{"/model/gpt-5/activate", "", 404, "gpt-5"},
		{"/model/gpt-5/infer", exampleBody, 404, "gpt-5"},
		{"/tools/saw", "{}", 404, "saw"},
		{"/modules/attic/disable", "", 404, "attic"},
		{"/model/whisper-1/activate", "{", 400, "cut short"},
		{"/model/whisper-1/activate", "[]", 400, "the body: expected an object"},
		{"/model/deactivate", "nope", 400, "not valid JSON"},
		{"/modules/weather/disable", "{", 400, "not valid JSON"},
		{"/model/infer", "", 400, "prompt"},
		{"/model/infer", `{"prompt": 7, "stream": true}`, 400, "prompt: expected a string"},
		{"/model/infer", `{"prompt": "a", "temperature": 1.5}`, 400, "temperature"},
		{"/model/infer", `{"prompt": "a", "max_tokens": 0}`, 400, "max_tokens"},
		{"/model/infer", `{"prompt": "a", "top_p": 1e999999}`, 400, "top_p"},
		{"/model/infer", `{"prompt": "a", "prompt": "b"}`, 400, "twice"},
		{"/model/infer", "{\"prompt\": \"a\", // Controls randomness\n}", 400, "comment"},
		{"/model/infer", `'{prompt: a}'`, 400, "single quotes"},
		{"/model/infer", "{\"prompt\": \"\xff\"}", 400, "UTF-8"},
		{"/model/infer", strings.Repeat("[", 100_000), 400, "nesting"},
		{"/model/infer", `{"prompt": "` + strings.Repeat("a", 20<<20) + `"}`, 413, "4 MiB"},
		{"/model/infer", `{"prompt": "a", "width": 512}`, 400, "/model/stable-diffusion/infer"},
		{"/model/whisper-1/infer", exampleBody, 415, "multipart"},
		{"/model/whisper-1/infer", string(silence(1)), 415, `in its field "file", not JSON or bare audio`},
		{paint, `{"prompt": "a", "stream": true}`, 400, "stream"},
		{paint, `{"prompt": "a", "width": 4097}`, 400, "width: expected at most 4096"},
		{paint, `{"prompt": "a", "height": 1e30}`, 400, "height"},
		{paint, `{"prompt": "a", "cfg_scale": 1e999}`, 400, "cfg_scale"},
		{paint, `{"prompt": "a", "samples": 17}`, 400, "samples"},
		{paint, `{"prompt": "a", "width": 4096, "height": 4096, "samples": 3}`, 400, "width × height × samples"},
		{"/tools/calculator", "{}", 400, "expression"},
		{"/tools/calculator", `{"expression": "1 / 0"}`, 400, "expression"},
		{"/tools/calculator", `{"expression": 1e999999}`, 400, "a number too large"},
	} {
		c.refused(c.post(bad.path, bad.body), bad.status, bad.word)
	}
	unsized := c.request(http.MethodPost, "/model/infer", strings.NewReader(strings.Repeat(" ", 5<<20)))
	unsized.ContentLength = -1
	c.refused(c.send(unsized), 413)
	c.Expect(c.get("/status").at("activeModel")).To(Equal("gpt-4"))
	c.Expect(c.get("/modules/weather").at("status")).To(Equal("active"))
}

func TestMetricsAreReal(t *testing.T) {
	c := start(t, Options{})
	c.Expect(c.get("/metrics").body).To(MatchJSON(`{"requests": 0, "averageResponseTime": 0, "errorRate": 0}`))
	c.get("/models")
	c.get("/nowhere")
	c.with("X-Mock-Timing", "latencyMs=40").get("/")
	metrics := c.get("/metrics")
	c.Expect(metrics.at("requests")).To(BeEquivalentTo(4))
	c.Expect(metrics.at("errorRate")).To(Equal(0.25))
	c.Expect(metrics.at("averageResponseTime")).To(BeNumerically(">=", 10))
}

func TestPlaygroundAndOpenAPINeedNoCredentials(t *testing.T) {
	c := start(t, Options{Token: "secret-token", BasePath: "/api"}).session("a")
	page := c.get("/_mock")
	c.Expect(page.Request.URL.Path).To(Equal("/api/_mock/s/a/_mock/"))
	c.Expect(c.ok(page)).To(ContainSubstring("<html"))
	c.Expect(c.get("/openapi.json").at("openapi")).To(HavePrefix("3.1"))
	c.Expect(c.mock.sessions.find("a")).To(BeNil())
}

func TestLogHasOneSafeLineForEachRequest(t *testing.T) {
	var log syncedLog
	c := start(t, Options{Log: &log, Token: "secret-token"}).with("Authorization", "Bearer secret-token")
	c.get("/_mock/journal")
	c.session("a").post("/model/infer?key=hidden", `{"prompt": 1}`)
	c.get("/model/%1b[31m%0Asecret-token")
	c.with("X-Mock-Fault", "error-500").get("/models")
	c.Eventually(func() []string { return strings.Split(log.String(), "\n") }).Should(ConsistOf(
		MatchRegexp(`^\d\d:\d\d:\d\d 400 POST /_mock/s/a/model/infer [\d.]+ms - prompt: expected a string, got the number 1$`),
		And(ContainSubstring("404 GET /model/%1b[31m%0AREDACTED"), Not(ContainSubstring("\x1b")), Not(ContainSubstring("secret-token"))),
		MatchRegexp(`500 GET /models .* \[fault: error-500\]`),
		BeEmpty(),
	))
}

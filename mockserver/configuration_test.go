package mockserver

import (
	"bytes"
	"context"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func (c client) say(prompt string) answer {
	return c.post("/model/infer", `{"prompt": "`+prompt+`"}`)
}

func TestFormat1OpensWhole(t *testing.T) {
	c := start(t, Options{ConfigFile: fixture})
	c.Expect(c.get("/").body).To(MatchJSON(`{"name": "Acme AI", "version": "2.10", "status": "running"}`))
	c.Expect(c.get("/_mock/settings").at("seed")).To(BeEquivalentTo(42))
	c.Expect(c.get("/status").at("activeModel")).To(Equal("org/model:13b"))
	c.Expect(c.get("/models").at("models")).To(HaveLen(4))
	c.Expect(c.get("/models").at("models", 0, "version")).To(Equal("1.0"))

	c.Expect(c.post("/tools/find order", `{"id": "1"}`).body).To(Equal(`{"items":9007199254740993}`))
	c.refused(c.post("/tools/find order", `{"id": 1}`), 400, "/id")
	c.Expect(c.post("/tools/greet", "").at("content", 0, "text")).To(Equal("Hello"))
	c.refused(c.post("/tools/broken", ""), 502, "No luck")
	c.refused(c.post("/tools/dusty", ""), 404, "attic")
	c.Expect(c.get("/shop/hours").body).To(MatchJSON(`{"opens": "09:00"}`))
	c.ok(c.get("/shop/order?id=1"))
	c.refused(c.post("/shop/order", "{}"), 400, "id")
	c.Expect(c.get("/resources").at("resources")).To(HaveLen(3))
	c.Expect(c.get("/resources/bytes://three").at("blob")).To(Equal("AQID"))
	c.Expect(c.get("/resources/shop://orders/a%2522b").at("id")).To(Equal(`a"b`))

	messages, err := c.mock.sessions.find("").State().GetPrompt("apologise", map[string]any{"customer": "Acme"})
	c.Expect(err).NotTo(HaveOccurred())
	c.Expect(messages[0].Content["text"]).To(Equal("Apologise to Acme."))
	c.Expect(messages[1].Role).To(Equal("assistant"))
}

func TestScriptedAnswers(t *testing.T) {
	c := start(t, Options{ConfigFile: fixture})
	c.Expect(c.say("ping").at("response")).To(Equal("pong"))
	c.Expect(c.say("ping!").at("response")).NotTo(Equal("pong"))
	c.Expect(c.post("/model/modèle à deux/infer", `{"prompt": "ping"}`).at("response")).NotTo(Equal("pong"))
	c.Expect(c.post("/model/infer", `{"prompt": "my REFUND?", "max_tokens": 2}`).at("response")).To(Equal("Three to"))
	c.refused(c.post("/model/painter/infer", `{"prompt": "fail"}`), 500, "Scripted")
	c.Expect(c.post("/model/painter/infer", `{"prompt": "a logo", "samples": 2}`).at("response", 1, "base64")).To(HaveSuffix("AAAABJRU5ErkJggg=="))
	c.Expect(c.say("a logo").at("response")).NotTo(BeEmpty())
	c.Expect(c.upload("/model/ears/infer", form("Meeting.wav", silence(2), "response_format", "srt")).body).To(ContainSubstring("Let us begin."))

	for _, c := range []client{c, c.session("own-position")} {
		first := c.say("order 1")
		c.refused(first, 429, "Wait")
		c.Expect(first.Header.Get("Retry-After")).To(Equal("1"))
		for _, want := range []string{"First", "Last", "Last"} {
			c.Expect(c.say("order 2").at("response")).To(Equal(want))
		}
	}
	c.configure(`{"answers": [{"match": {"prompt": "ping"}, "text": "mine"}]}`)
	c.Expect(c.say("ping").at("response")).To(Equal("mine"))
	c.Expect(c.say("refund").at("response")).To(HavePrefix("Three"))
}

func TestEntriesJoinOrReplaceTheBuiltInOnes(t *testing.T) {
	c := start(t, Options{ConfigFile: writeConfig(t, "activeModel: null\nmodels: [{id: gpt-4, name: Mine}, {id: more}]")})
	models := c.get("/models")
	c.Expect(models.at("models")).To(HaveLen(5))
	c.Expect(models.at("models", 0, "name")).To(Equal("Mine"))
	c.Expect(c.get("/status").at("activeModel")).To(BeNil())

	c = start(t, Options{ConfigFile: writeConfig(t, "builtins: false")})
	c.Expect(c.get("/models").body).To(MatchJSON(`{"models": []}`))

	c = start(t, Options{ConfigFile: writeConfig(t, StarterConfig())})
	c.Expect(c.say("A refund").at("response")).To(HavePrefix("Refunds take"))
}

func TestAMistakeIsReportedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"seed: 1\nanswer: []":                                                           `:2: unknown key "answer"; did you mean "answers"`,
		"future: 1\nformatVersion: 2":                                                   ":2: the configuration has format version 2",
		"models:\n- id: a\n- id: a":                                                     `:3: "a" is defined twice`,
		"models:\n- id: active":                                                         `:2: "active" cannot be`,
		"models:\n- id: a\n  kind: txt":                                                 ":3: models[0].kind",
		"\nactiveModel: gpt-5":                                                          `:2: there is no model "gpt-5"`,
		"timing:\n  jitter: 2":                                                          ":2: timing.jitter",
		"tools:\n- name: a\n  module: attic":                                            `:3: there is no module "attic"`,
		"tools:\n- name: a\n  result: 1\n  error: {message: b}":                         ":2: tools[0]: expected either an error",
		"tools:\n- name: a\n  inputSchema: {type: object, required: 1}":                 ":3: not a usable JSON Schema",
		"tools:\n- name: a\n  inputSchema: {type: object, $ref: 'other.json'}":          ":3: not a usable JSON Schema",
		"tools:\n- name: a\n  outputSchema: {type: object}\n  result: 1":                ":4: the result does not fit",
		"resources:\n- uri: a://b":                                                      ":2: resources[0]: expected exactly one of data",
		"resources:\n- uri: a://b\n  blob: '?'":                                         ":3: illegal base64",
		"resources:\n- text: a\n  uriTemplate: a://{b":                                  ":3: not a URI template",
		"modules:\n- name: a\n  endpoints:\n  - {path: /models, response: 1}":           `:4: "/models" is among`,
		"modules:\n- name: a\n  endpoints:\n  - {path: /a, tool: saw}":                  `:4: there is no tool "saw"`,
		"modules:\n- name: a\n  endpoints:\n  - {path: /weather/forecast, response: 1}": `:4: "/weather/forecast" is already served`,
		"answers:\n- match: {prompt: a}":                                                ":2: answers[0]: expected exactly one of text",
		"answers:\n- text: a\n  match: {regex: '('}":                                    ":3: error parsing regexp",
		"answers:\n- text: a\n  match: {model: gpt4}":                                   `:3: there is no model "gpt4"`,
		"answers:\n- text: a\n  match: {model: whisper-1}":                              `:3: "whisper-1" is a model for speech`,
		"answers:\n- sequence:\n  - text: a\n  - transcript: b":                         ":4: a sequence cannot mix",
		"answers:\n- image: missing.png":                                                ":2: open ",
		"answers:\n- image: mock.yaml":                                                  ":2: the image must be a PNG",
	} {
		path := writeConfig(t, text)
		_, err := New(Options{ConfigFile: path})
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(path+want)), text)
	}
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, options := range map[string]Options{
		"cannot read":     {ConfigFile: "nowhere.yaml"},
		"REQUESTS/PERIOD": {RateLimit: "100"},
		"no fault":        {Faults: []string{"gremlins"}},
		"times must":      {Faults: []string{"error-500:times=0"}},
		"rate must":       {Faults: []string{"error-500:rate=NaN"}},
		"no endpoint":     {Faults: []string{"error-500:endpoint=models"}},
		"is not times=N":  {Faults: []string{"error-500:often"}},
		"base path":       {BasePath: "/a/../b"},
		"CORS origin":     {CORSOrigins: []string{"example.com"}},
		"allowed host":    {AllowedHosts: []string{"http://example.com"}},
		"printable ASCII": {Token: "secret\n"},
		"jitter":          {Timing: Timing{Jitter: new(2.0)}},
		"instant":         {Instant: true, Timing: Timing{LatencyMs: new(1.0)}},
	} {
		_, err := New(options)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestReloadKeepsWhatClientsChose(t *testing.T) {
	path := writeConfig(t, "models: [{id: a}, {id: b}]")
	c := start(t, Options{ConfigFile: path})
	save := func(text string) error {
		c.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		return c.mock.Reload()
	}
	for _, id := range []string{"a", "b"} {
		c.ok(c.session(id).post("/model/"+id+"/activate", ""))
	}
	c.ok(c.session("none").post("/model/deactivate", ""))
	c.ok(c.post("/modules/weather/disable", ""))

	c.Expect(save("models: [{id: a, name: New}]\nactiveModel: claude-3-opus")).To(Succeed())
	c.Expect(save("models: [")).To(MatchError(ContainSubstring("not valid YAML")))
	c.Expect(c.session("a").get("/model/active").at("modelInfo", "name")).To(Equal("New"))
	c.Expect(c.session("b").get("/status").at("activeModel")).To(Equal("claude-3-opus"))
	c.Expect(c.session("none").get("/status").at("activeModel")).To(BeNil())
	c.Expect(c.get("/status").at("activeModel")).To(Equal("claude-3-opus"))
	c.Expect(c.get("/modules/weather").at("status")).To(Equal("disabled"))
}

func TestASaveInStepsLosesNothing(t *testing.T) {
	const whole = "models: [{id: a}, {id: b}]"
	for name, test := range map[string]struct {
		step    func(path string) error
		reloads int
	}{
		"empty":        {func(path string) error { return os.Truncate(path, 0) }, 1},
		"missing":      {os.Remove, 1},
		"half written": {func(path string) error { return os.WriteFile(path, []byte("models: [{id: a}]"), 0o600) }, 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				g, path := NewWithT(t), writeConfig(t, whole)
				server, err := New(Options{ConfigFile: path, Instant: true})
				g.Expect(err).NotTo(HaveOccurred())
				reports := make(chan error, 10)
				go server.Watch(t.Context(), func(err error) { reports <- err })
				g.Expect(timed(t.Context(), server, "/model/b/activate", "{}").Code).To(Equal(200))

				g.Expect(test.step(path)).To(Succeed())
				time.Sleep(time.Second)
				g.Expect(os.WriteFile(path, []byte(whole+"\n"), 0o600)).To(Succeed())
				time.Sleep(time.Second)
				g.Expect(reports).To(HaveLen(test.reloads))
				g.Expect(timed(t.Context(), server, "/model/infer", `{"prompt": "Hi"}`).Body.String()).To(MatchRegexp(`"modelId": ?"b"`))

				g.Expect(os.Truncate(path, 0)).To(Succeed())
				time.Sleep(5 * time.Second)
				g.Expect(reports).To(HaveLen(test.reloads+1), "a file that stays empty is meant to be")
			})
		})
	}
}

func TestWatchFollowsTheFileAndItsImages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		path := writeConfig(t, "")
		server, err := New(Options{ConfigFile: path})
		g.Expect(err).NotTo(HaveOccurred())
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		reports := make(chan error, 10)
		go server.Watch(ctx, func(err error) { reports <- err })
		save := func(path string, data []byte) error {
			g.Expect(os.WriteFile(path+"~", data, 0o600)).To(Succeed())
			g.Expect(os.Rename(path+"~", path)).To(Succeed())
			time.Sleep(time.Second)
			g.Expect(reports).To(HaveLen(1))
			return <-reports
		}
		g.Expect(save(path, []byte("answers: [{image: logo.png}]"))).To(MatchError(ContainSubstring("logo.png")))
		var logo bytes.Buffer
		g.Expect(png.Encode(&logo, image.NewGray(image.Rect(0, 0, 2, 2)))).To(Succeed())
		g.Expect(save(filepath.Join(filepath.Dir(path), "logo.png"), logo.Bytes())).To(Succeed())
		painted := timed(ctx, server, "/model/stable-diffusion/infer", `{"prompt": ""}`)
		g.Expect(painted.Body.String()).To(ContainSubstring(base64.StdEncoding.EncodeToString(logo.Bytes())))
	})
}

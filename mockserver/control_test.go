package mockserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestSessionsAreSeparateServers(t *testing.T) {
	root := start(t, Options{})
	a, b := root.session("test%20a"), root.session("b")
	a.ok(a.post("/model/whisper-1/activate", ""))
	a.ok(a.post("/modules/weather/disable", ""))
	a.configure(`{"seed": 5, "faults": [{"name": "error-500"}], "answers": [{"text": "mine"}]}`)
	a.Expect(a.get("/_mock/catalog").at("activeModel")).To(Equal("whisper-1"))
	a.Expect(a.get("/_mock/catalog").at("modules", 0, "enabled")).To(BeFalse())
	untouched := func(c client) {
		c.Expect(c.get("/_mock/journal").body).To(MatchJSON(`{"entries": [], "total": 0, "dropped": 0}`))
		c.Expect(c.get("/_mock/settings").body).To(MatchJSON(`{"seed": 0, "clock": null, "timing": {}, "faults": [], "answers": []}`))
		c.Expect(c.get("/metrics").at("requests")).To(BeZero())
		c.Expect(c.get("/status").at("activeModel")).To(Equal("gpt-4"))
		c.ok(c.get("/weather/forecast"))
	}
	untouched(root)
	untouched(b)
	a.ok(a.post("/_mock/reset", ""))
	untouched(a)

	root.Expect(root.get("/_mock/sessions").body).To(MatchJSON(`{"sessions": [{"name": "b"}, {"name": "test a"}]}`))
	root.Expect(root.do(http.MethodDelete, "/_mock/sessions/test%20a", "").StatusCode).To(Equal(204))
	root.Expect(root.get("/_mock/sessions").at("sessions")).To(HaveLen(1))
	untouched(a)
	root.refused(root.session("").get("/models"), 400, "name")
	root.refused(root.get("/_mock/nothing"), 404, "settings")
	root.refused(root.get("/_mock/reset"), 405, "POST")
}

func TestBadSettingsChangeNothing(t *testing.T) {
	c := start(t, Options{})
	before := c.configure(`{"seed": 3, "timing": {"jitter": 0}}`)
	for bad, word := range map[string]string{
		`"sede": 1`:                            "seed",
		`"clock": "9999-12-31T23:59:59-05:00"`: "clock",
		`"clock": "noon"`:                      "clock",
		`"clock": "2025-13-01T00:00:00Z"`:      "clock",
		`"faults": [{"name": "gremlins"}]`:     "gremlins",
		`"answers": [{"image": "logo.png"}]`:   "reads no files",
	} {
		c.refused(c.do(http.MethodPatch, "/_mock/settings", `{"seed": 9, `+bad+`}`), 400, word)
		c.refused(c.post("/_mock/reset", `{`+bad+`}`), 400, word)
	}
	c.Expect(c.configure(before)).To(Equal(before))
	c.Expect(c.configure(`{"seed": null}`)).To(MatchJSON(`{"seed": 0, "clock": null, "timing": {"jitter": 0}, "faults": [], "answers": []}`))
}

func TestAFrozenClockRepeatsWholeResponses(t *testing.T) {
	c := start(t, Options{})
	run := func(c client) (all []string) {
		c.ok(c.post("/_mock/reset", `{"clock": "2025-05-12T16:30:00+02:00"}`))
		for _, a := range []answer{c.get("/status"), c.get("/model/active"), c.post("/model/claude-3-opus/activate", ""), c.get("/model/active"), c.say("Hi"), c.get("/health"), c.get("/metrics")} {
			all = append(all, fmt.Sprint(a.Header, a.body))
		}
		return all
	}
	first := run(c)
	c.Expect(first[0]).To(And(ContainSubstring("Mon, 12 May 2025 14:30:00 GMT"), ContainSubstring(`"timestamp":"2025-05-12T14:30:00Z","uptime":0`)))
	c.Expect(run(c.session("other"))).To(Equal(first))
	c.Expect(run(c)).To(Equal(first))

	c.configure(`{"clock": "2025-05-12T15:30:00Z"}`)
	c.Expect(c.get("/status").at("uptime")).To(BeEquivalentTo(3600))
	c.configure(`{"clock": null}`)
	c.Expect(c.get("/status").at("timestamp")).NotTo(HavePrefix("2025-05-12"))
}

func TestJournalQueries(t *testing.T) {
	c := start(t, Options{})
	c.get("/models?page=2")
	c.say("first")
	c.with("X-Mock-Fault", "error-503").say("second")
	c.upload(transcribe, form("memo.wav", silence(1), "language", "fr"))
	c.say(strings.Repeat("long ", 20_000))
	query := func(filter string) answer { return c.get("/_mock/journal?" + filter) }
	c.Expect(query("method=get").at("entries", 0, "query")).To(Equal("page=2"))
	c.Expect(query("endpoint=inference.active").at("total")).To(BeEquivalentTo(3))
	c.Expect(query("contains=first").at("entries", 0, "json", "prompt")).To(Equal("first"))
	c.Expect(query("status=503").at("entries")).To(ConsistOf(And(
		HaveKeyWithValue("faults", ConsistOf("error-503")), HaveKeyWithValue("body", `{"prompt": "second"}`), HaveKey("error"))))
	c.Expect(query("path="+transcribe).at("entries", 0, "form")).To(Equal(map[string]any{"file": "memo.wav", "language": "fr"}))
	c.Expect(query("status=0").at("total")).To(BeZero())
	c.Expect(query("after=3").at("entries", 0, "seq")).To(BeEquivalentTo(4))
	c.Expect(query("after=9223372036854775807").at("total")).To(BeZero())
	c.Expect(query("limit=1").at("entries")).To(ConsistOf(HaveKeyWithValue("bodyTruncated", true)))
	for _, slip := range []string{"endpiont=models.list", "endpoint=models", "limit=-1", "status=200&status=503"} {
		c.refused(query(slip), 400)
	}
	c.do(http.MethodDelete, "/_mock/journal", "")
	c.Expect(query("").at("total")).To(BeZero())
}

func TestJournalHoldsNoCredentials(t *testing.T) {
	c := start(t, Options{Token: "hush-0"}).with("Authorization", "Bearer hush-0")
	sender := c.with("Cookie", "id=hush-1", "X-Api-Key", "hush-2", "Referer", "http://localhost/?access_token=hush-3", "X-Note", "it is hush-0")
	sender.post("/model/gpt-4/activate?api_key=hush-4&keep=1", `{"config": {"apiKey": "hush-5\"x", "max_tokens": 5, "note": "hush-0"}}`)
	sender.upload(transcribe, form("a.wav", silence(1), "token", "hush-6"))
	sender.with("Authorization", "Basic hush-7").get("/model/hush-0")
	journal := c.get("/_mock/journal")
	c.Expect(journal.at("total")).To(BeEquivalentTo(3))
	c.Expect(journal.body).NotTo(ContainSubstring("hush"))
	c.Expect(journal.at("entries", 0, "query")).To(Equal("api_key=REDACTED&keep=1"))
	c.Expect(journal.at("entries", 0, "json", "config", "max_tokens")).To(BeEquivalentTo(5))
}

func TestTheCauseOfARefusalQuotesNoCredential(t *testing.T) {
	var log syncedLog
	token := "hush" + strings.Repeat("-0123456789", 40)
	c := start(t, Options{Token: token, Log: &log}).with("Authorization", "Bearer "+token)
	bodies := []string{
		`{"prompt": "a",, "password": "hush-1"}`,
		`{"prompt": "a", "api key": hush-2}`,
		`user%5Bpassword%5D=hush-3&prompt="a"`,
		`{"prompt": "a", "stream": "` + token + `"}`,
		`{"prompt": "a", "stream": "yes", "apiKey": "hush-4", "auth": false}`,
		`{"prompt": "` + strings.Repeat("long ", 20_000) + `",, "password": "hush-5"}`,
	}
	for _, body := range bodies {
		c.refused(c.post("/model/infer", body), 400)
	}
	c.refused(c.get("/model/"+token), 404)
	c.Eventually(func() int { return strings.Count(log.String(), "\n") }).Should(Equal(len(bodies) + 1))
	journal := c.get("/_mock/journal")
	c.Expect(journal.body + log.String()).NotTo(ContainSubstring("hush"))
	c.Expect(journal.at("entries", 0, "error")).To(HaveSuffix("near REDACTED at byte 15"))
	c.Expect(journal.at("entries", 4, "error")).To(Equal(`stream: expected true or false, got the string "yes"`))
	c.Expect(journal.at("entries", 4, "json", "auth")).To(BeFalse())
}

func (c client) statuses(path string, count int) (all []int) {
	for range count {
		all = append(all, c.get(path).StatusCode)
	}
	return all
}

func TestFaultSelection(t *testing.T) {
	c := start(t, Options{Faults: []string{"error-503:times=2:endpoint=models.list"}})
	for _, c := range []client{c, c.session("own-count")} {
		c.Expect(c.statuses("/status", 1)).To(Equal([]int{200}))
		c.Expect(c.statuses("/models", 1)).To(Equal([]int{503}))
		c.Expect(c.get("/_mock/settings").at("faults", 0, "times")).To(BeEquivalentTo(1))
		c.Expect(c.statuses("/models", 2)).To(Equal([]int{503, 200}))
		c.Expect(c.get("/_mock/settings").at("faults")).To(BeEmpty())
	}
	c.Expect(c.with("X-Mock-Fault", "error-500").statuses("/", 2)).To(Equal([]int{500, 500}))
	c.Expect(c.with("X-Mock-Fault", "error-429:times=1, error-500:times=1").statuses("/", 3)).To(Equal([]int{429, 500, 200}))
	c.refused(c.with("X-Mock-Fault", "gremlins").get("/"), 400, "X-Mock-Fault", "gremlins")

	atRate := func(seed int) []int {
		c.ok(c.post("/_mock/reset", fmt.Sprintf(`{"seed": %d, "faults": [{"name": "error-500", "rate": 0.25}]}`, seed)))
		return c.statuses("/", 200)
	}
	first := atRate(1)
	c.Expect(atRate(1)).To(Equal(first))
	c.Expect(atRate(2)).NotTo(Equal(first))
	c.Expect(len(slices.DeleteFunc(first, func(status int) bool { return status == 200 }))).To(BeNumerically("~", 50, 20))
	c.Expect(c.get("/_mock/faults").at("faults")).To(HaveLen(len(Faults())))
}

func TestADroppedConnectionIsJournaled(t *testing.T) {
	c := start(t, Options{})
	_, err := http.DefaultClient.Do(c.with("X-Mock-Fault", "drop-connection").request(http.MethodPost, "/model/infer", strings.NewReader(exampleBody)))
	c.Expect(err).To(HaveOccurred())
	c.Expect(c.get("/_mock/journal").at("entries")).To(ConsistOf(And(HaveKeyWithValue("done", true), HaveKeyWithValue("faults", ConsistOf("drop-connection")))))
}

func TestAClientThatGivesUpOnAStallIsJournaledAsLeaving(t *testing.T) {
	c := start(t, Options{})
	ctx, leave := context.WithCancel(t.Context())
	left := make(chan error)
	request := c.with("X-Mock-Fault", "stall").request(http.MethodGet, "/models", nil).WithContext(ctx)
	go func() {
		_, err := http.DefaultClient.Do(request)
		left <- err
	}()
	total := func(status string) any { return c.get("/_mock/journal?status=" + status).at("total") }
	c.Eventually(total, time.Minute).WithArguments("0").Should(BeEquivalentTo(1))
	leave()
	c.Expect(<-left).To(MatchError(context.Canceled))
	c.Eventually(total, time.Minute).WithArguments("499").Should(BeEquivalentTo(1))
}

func TestSessionsAreBoundedInNumber(t *testing.T) {
	onFakeClock(t, Options{}, func(ctx context.Context, g *WithT, server *Server) {
		use := func(name any) int {
			return timed(ctx, server, fmt.Sprint("/_mock/s/", name, "/model/deactivate"), "").Code
		}
		for i := range maxSessions {
			_, err := server.sessions.open(fmt.Sprint(i), time.Now())
			g.Expect(err).NotTo(HaveOccurred())
		}
		g.Expect(use("one-more")).To(Equal(503))
		time.Sleep(idleAfter)
		g.Expect(use(7)).To(Equal(200))
		time.Sleep(time.Second)
		g.Expect(use("one-more")).To(Equal(200))
		g.Expect(server.sessions.find("7")).NotTo(BeNil())
		g.Expect(server.sessions.find("8")).To(BeNil())
	})
}

func TestSessionsAreBoundedInBytes(t *testing.T) {
	onFakeClock(t, Options{}, func(ctx context.Context, g *WithT, server *Server) {
		filler := strings.Repeat("a", 60<<10)
		for i := range 1500 {
			timed(ctx, server, fmt.Sprint("/_mock/s/", i/50, "/nowhere"), filler)
			time.Sleep(time.Millisecond)
			g.Expect(server.sessions.journalBytes.Load()).To(BeNumerically("<=", maxJournalBytes))
		}
		g.Expect(server.sessions.find("0").journal.Query("", nil)).To(HaveField("Dropped", BeEquivalentTo(50)))
		g.Expect(server.sessions.find("29").journal.Query("", nil)).To(HaveField("Total", 50))

		script := func(session string) int {
			return timed(ctx, server, "/_mock/s/"+session+"/_mock/reset", `{"answers": [{"text": "`+filler+`"}]}`).Code
		}
		const nearlyAll = maxScriptBytes - 100<<10
		server.sessions.find("0").scriptBytes, server.sessions.scriptBytes = nearlyAll, nearlyAll
		g.Expect([]int{script("a"), script("a"), script("b")}).To(Equal([]int{200, 200, 503}))
		server.sessions.delete("0")
		g.Expect(script("b")).To(Equal(200))
	})
}

package mockserver

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

// timeline records when, in milliseconds, an answer was flushed and when it ended.
type timeline struct {
	*httptest.ResponseRecorder
	began   time.Time
	flushes []int64
	end     int64
}

func (l *timeline) Flush() { l.flushes = append(l.flushes, time.Since(l.began).Milliseconds()) }

// timed posts straight to the handler, so that it can run on synctest's clock.
func timed(ctx context.Context, server *Server, path, body string, header ...string) *timeline {
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, path, strings.NewReader(body))
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	line := &timeline{ResponseRecorder: httptest.NewRecorder(), began: time.Now()}
	server.ServeHTTP(line, request)
	line.end = time.Since(line.began).Milliseconds()
	return line
}

const threeTokens = `{"prompt": "Write a short story", "max_tokens": 3, "stream": true}`

func onFakeClock(t *testing.T, options Options, test func(context.Context, *WithT, *Server)) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		server, err := New(options)
		g.Expect(err).NotTo(HaveOccurred())
		test(t.Context(), g, server)
	})
}

func TestByDefaultOnlyStreamsArePaced(t *testing.T) {
	onFakeClock(t, Options{}, func(ctx context.Context, g *WithT, server *Server) {
		g.Expect(timed(ctx, server, "/model/infer", exampleBody).end).To(BeZero())
		stream := timed(ctx, server, "/model/infer", threeTokens)
		g.Expect(stream.flushes).To(Equal([]int64{0, 300, 333}))
	})
}

func TestTheNearestTimingWins(t *testing.T) {
	path := writeConfig(t, "timing: {latencyMs: 1, firstTokenMs: 100, tokensPerSecond: 1, jitter: 0}\nmodels: [{id: slow, timing: {latencyMs: 30}}]")
	onFakeClock(t, Options{ConfigFile: path, Timing: Timing{LatencyMs: new(20.0), TokensPerSecond: new(10.0)}}, func(ctx context.Context, g *WithT, server *Server) {
		stream := timed(ctx, server, "/model/infer", threeTokens)
		g.Expect(append(stream.flushes, stream.end)).To(Equal([]int64{20, 120, 220, 320}))
		g.Expect(timed(ctx, server, "/model/slow/activate", "").end).To(BeEquivalentTo(20))
		g.Expect(timed(ctx, server, "/model/infer", exampleBody).end).To(BeEquivalentTo(30))
		g.Expect(timed(ctx, server, "/_mock/reset", `{"timing": {"latencyMs": 40}}`).end).To(BeZero())
		g.Expect(timed(ctx, server, "/model/slow/infer", exampleBody).end).To(BeEquivalentTo(40))
		g.Expect(timed(ctx, server, "/model/slow/infer", exampleBody, "X-Mock-Timing", "latencyMs=50, jitter=0").end).To(BeEquivalentTo(50))
		g.Expect(timed(ctx, server, "/model/infer", exampleBody, "X-Mock-Timing", "latency=50").Body.String()).To(ContainSubstring("latencyMs"))
	})
}

func TestInstantKeepsOnlyWhatAClientAsksFor(t *testing.T) {
	onFakeClock(t, Options{Instant: true, ConfigFile: fixture}, func(ctx context.Context, g *WithT, server *Server) {
		stream := timed(ctx, server, "/model/mod%C3%A8le%20%C3%A0%20deux/infer", threeTokens)
		g.Expect(append(stream.flushes, stream.end)).To(Equal([]int64{0}))
		g.Expect(timed(ctx, server, "/model/infer", threeTokens, "X-Mock-Timing", "tokensPerSecond=2").end).To(BeEquivalentTo(1000))
	})
}

func TestJitterIsSeeded(t *testing.T) {
	onFakeClock(t, Options{Timing: Timing{LatencyMs: new(1000.0), Jitter: new(0.5)}}, func(ctx context.Context, g *WithT, server *Server) {
		waits := func(session, seed string) (all []int64) {
			for range 20 {
				all = append(all, timed(ctx, server, "/_mock/s/"+session+"/model/deactivate", "", "X-Mock-Seed", seed).end)
			}
			return all
		}
		first := waits("a", "1")
		g.Expect(first).To(And(HaveEach(BeNumerically("~", 1000, 500)), ContainElement(BeNumerically("<", 900)), ContainElement(BeNumerically(">", 1100))))
		g.Expect(waits("b", "1")).To(Equal(first))
		g.Expect(waits("c", "2")).NotTo(Equal(first))
	})
}

func TestWorkStopsWhenTheClientLeaves(t *testing.T) {
	onFakeClock(t, Options{}, func(ctx context.Context, g *WithT, server *Server) {
		for _, timing := range []string{"tokensPerSecond=0.01", "latencyMs=60000"} {
			brief, leave := context.WithCancel(ctx)
			time.AfterFunc(time.Second, leave)
			stream := timed(brief, server, "/model/infer", threeTokens, "X-Mock-Timing", timing)
			g.Expect(stream.end).To(BeEquivalentTo(1000))
			g.Expect(stream.Body.String()).NotTo(ContainSubstring("[DONE]"))
		}
	})
}

func TestRateLimitSaysHowLongToWait(t *testing.T) {
	onFakeClock(t, Options{RateLimit: "2/5s"}, func(ctx context.Context, g *WithT, server *Server) {
		call := func(base string) *timeline { return timed(ctx, server, base+"/model/deactivate", "") }
		g.Expect(call("").Header().Get("X-RateLimit-Remaining")).To(Equal("1"))
		g.Expect(call("").Code).To(Equal(200))
		g.Expect(call("").ResponseRecorder).To(And(HaveHTTPStatus(429), HaveHTTPHeaderWithValue("Retry-After", "3"), HaveHTTPBody(ContainSubstring("rate_limited"))))
		g.Expect(call("/_mock/s/other").Code).To(Equal(200))
		time.Sleep(3 * time.Second)
		g.Expect([]int{call("").Code, call("").Code}).To(Equal([]int{200, 429}))
	})
}

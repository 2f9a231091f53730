package mockserver

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

func TestThousandsOfPacedStreamsAtOnce(t *testing.T) {
	// The bubble fails if any goroutine outlives the streams.
	onFakeClock(t, Options{}, func(ctx context.Context, g *WithT, server *Server) {
		const body = `{"prompt": "Hello", "max_tokens": 8, "stream": true}`
		whole := timed(ctx, server, "/model/infer", body).Body.String()
		got := make([]string, 5000)
		var clients sync.WaitGroup
		for i := range got {
			clients.Go(func() {
				own, leave := context.WithCancel(ctx)
				defer leave()
				if i%5 == 0 {
					time.AfterFunc(380*time.Millisecond, leave)
				}
				got[i] = timed(own, server, fmt.Sprint("/_mock/s/", i%100, "/model/infer"), body).Body.String()
			})
		}
		clients.Wait()
		for i, stream := range got {
			if i%5 == 0 {
				g.Expect(stream).To(Equal(strings.Join(strings.SplitAfter(whole, "\n\n")[:3], "")))
			} else {
				g.Expect(stream).To(Equal(whole))
			}
		}
	})
}

// heldWriter is a client that takes nothing until it is released.
type heldWriter struct {
	*httptest.ResponseRecorder
	release <-chan struct{}
}

func (w heldWriter) Write(p []byte) (int, error) {
	<-w.release
	return len(p), nil
}

func TestOverloadIsRefusedQuicklyAndPasses(t *testing.T) {
	const largest = `{"prompt": "logo", "width": 4096, "height": 4096, "samples": 2}`
	for name, load := range map[string]struct {
		path, body string
		room       int
	}{
		"images": {"/model/painter/infer", largest, 4},
		"bodies": {"/nowhere", strings.Repeat(" ", 4<<20), 32},
	} {
		t.Run(name, func(t *testing.T) {
			onFakeClock(t, Options{Instant: true, ConfigFile: fixture}, func(ctx context.Context, g *WithT, server *Server) {
				release := make(chan struct{})
				for range load.room {
					go server.ServeHTTP(heldWriter{httptest.NewRecorder(), release}, httptest.NewRequest(http.MethodPost, load.path, strings.NewReader(load.body)))
				}
				synctest.Wait()
				g.Expect(timed(ctx, server, load.path, load.body).ResponseRecorder).To(And(
					HaveHTTPStatus(503), HaveHTTPHeaderWithValue("Retry-After", "1"), HaveHTTPBody(ContainSubstring(`"overloaded"`))))
				g.Expect(timed(ctx, server, "/model/infer", exampleBody).Code).To(Equal(200))
				close(release)
				synctest.Wait()
				g.Expect(timed(ctx, server, load.path, load.body).Code).NotTo(Equal(503))
			})
		})
	}
}

func TestActivationReloadAndResetDuringTraffic(t *testing.T) {
	path := writeConfig(t, "")
	c := start(t, Options{ConfigFile: path, Log: io.Discard})
	want := map[any]any{}
	for _, id := range []string{"gpt-4", "claude-3-opus"} {
		want[id] = c.post("/model/"+id+"/infer", exampleBody).at("response")
	}
	streamed := strings.Replace(exampleBody, "{", `{"stream": true,`, 1)
	var workers sync.WaitGroup
	for _, work := range []func(i int){
		func(int) {
			a := c.post("/model/infer", exampleBody)
			c.Expect(a.at("response")).To(Equal(want[a.at("modelId")]))
		},
		func(int) {
			a := c.post("/model/infer", streamed)
			c.Expect(a.joined()).To(Equal(want[a.events()[0].at("modelId")]))
		},
		func(i int) { c.ok(c.post("/model/"+[]string{"gpt-4", "claude-3-opus"}[i%2]+"/activate", "")) },
		func(i int) { c.ok(c.post("/modules/weather/"+[]string{"disable", "enable"}[i%2], "")) },
		func(int) { c.ok(c.get("/tools")) },
		func(int) { c.ok(c.get("/_mock/journal")) },
		func(int) { c.ok(c.post("/_mock/reset", "")) },
		func(int) { c.ok(c.session("brief").say("Hi")) },
		func(int) { c.do(http.MethodDelete, "/_mock/sessions/brief", "") },
		func(i int) {
			c.Expect(os.WriteFile(path, fmt.Appendf(nil, "models: [{id: extra-%d}]", i), 0o600)).To(Succeed())
			c.Expect(c.mock.Reload()).To(Succeed())
		},
	} {
		workers.Go(func() {
			for i := range 100 {
				work(i)
			}
		})
	}
	workers.Wait()
	c.do(http.MethodDelete, "/_mock/sessions/brief", "")
	c.ok(c.post("/_mock/reset", ""))
	c.Expect(c.mock.sessions.journalBytes.Load()).To(BeZero())
}

func TestAnUploadIsNotHeldInMemory(t *testing.T) {
	c := start(t, Options{})
	request := c.with("Content-Type", formType).request(http.MethodPost, transcribe, strings.NewReader(form("long.wav", silence(25<<20/8000))))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	c.ok(c.send(request))
	runtime.ReadMemStats(&after)
	c.Expect(after.TotalAlloc - before.TotalAlloc).To(BeNumerically("<", 5<<20))
}

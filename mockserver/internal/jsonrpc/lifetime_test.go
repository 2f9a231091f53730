package jsonrpc

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

// These tests run on synctest's clock, which also fails them if a goroutine is left behind.

// stream is an answer that is still coming.
type stream struct {
	mu       sync.Mutex
	messages []string
	ended    bool
}

func (r *rig) follow(ctx context.Context, method, body string, headers ...string) *stream {
	s := &stream{}
	go func() {
		unframe(func(w http.ResponseWriter) { r.ServeHTTP(w, newRequest(ctx, method, body, headers...)) }, func(_ int, message []byte) {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.messages = append(s.messages, string(message))
		})
		s.mu.Lock()
		defer s.mu.Unlock()
		s.ended = true
	}()
	synctest.Wait()
	return s
}

// take returns the value at a path of each message that has come since the last take.
func (s *stream) take(path string) (values []any) {
	time.Sleep(time.Second)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range s.messages {
		values = append(values, valueAt(message, path))
	}
	s.messages = nil
	return values
}

func (s *stream) hasEnded() bool {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ended
}

const listenToAll = `{"notifications":{"toolsListChanged":true,"resourcesListChanged":true,"promptsListChanged":true,"resourceSubscriptions":["a://b"]}}`

func TestClientsHearOfWhatChangedAndOfNothingElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, `resources: [{uri: "a://b", text: old}]`)
		session := r.open(lastHandshake)
		r.in(session)("resources/subscribe", `{"uri":"a://b"}`)
		streams := []*stream{
			r.follow(t.Context(), http.MethodGet, "", wire.SessionHeader, session),
			r.follow(t.Context(), http.MethodPost, statelessBody(wire.Listen, listenToAll), statelessHeaders(wire.Listen, "")...),
		}
		r.Expect(streams[1].take("method")).To(HaveExactElements("notifications/subscriptions/acknowledged"))
		expect := func(methods ...any) {
			for _, s := range streams {
				r.Expect(s.take("method")).To(ConsistOf(methods...))
			}
		}
		r.reload(`resources: [{uri: "a://b", text: old}]`)
		expect()
		r.reload(`resources: [{uri: "a://b", text: new}]`)
		expect("notifications/resources/updated")
		for _, enabled := range []bool{false, true} {
			r.session.SwitchModule("weather", enabled)
			expect("notifications/tools/list_changed", "notifications/resources/list_changed", "notifications/prompts/list_changed")
		}
	})
}

func TestIdleSessionsEndUnlessTheyListen(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "")
		idle, busy, listening := r.open(lastHandshake), r.open(lastHandshake), r.open(lastHandshake)
		r.follow(t.Context(), http.MethodGet, "", wire.SessionHeader, listening)
		time.Sleep(maxIdle - time.Second)
		r.in(busy)("ping", "")
		time.Sleep(2 * time.Second)
		r.Expect([]int{r.in(idle)("ping", "").status, r.in(busy)("ping", "").status, r.in(listening)("ping", "").status}).To(Equal([]int{404, 200, 200}))
	})
}

func TestOneSessionTooManyEndsTheLeastRecentlyUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "")
		listening, used, unused := r.open(lastHandshake), r.open(lastHandshake), r.open(lastHandshake)
		r.follow(t.Context(), http.MethodGet, "", wire.SessionHeader, listening)
		r.in(used)("ping", "")
		for range maxClients - 2 {
			r.open(lastHandshake)
		}
		r.Expect([]int{r.in(unused)("ping", "").status, r.in(used)("ping", "").status, r.in(listening)("ping", "").status}).To(Equal([]int{404, 200, 200}))
	})
}

func TestASessionTooManyIsRefusedWhileTheOthersAreInUse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "")
		for range maxClients - 1 {
			r.follow(t.Context(), http.MethodGet, "", wire.SessionHeader, r.open(lastHandshake))
		}
		initialize := func() int {
			return r.send(http.MethodPost, requestBody("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"a","version":"1"}}`)).status
		}
		newest := r.open(lastHandshake)
		r.Expect(initialize()).To(Equal(http.StatusServiceUnavailable))

		ctx, leave := context.WithCancel(t.Context())
		listening := r.follow(ctx, http.MethodGet, "", wire.SessionHeader, newest)
		time.Sleep(recentUse)
		r.Expect(initialize()).To(Equal(http.StatusServiceUnavailable))
		r.Expect(listening.hasEnded()).To(BeFalse())

		leave()
		time.Sleep(recentUse)
		r.Expect(initialize()).To(Equal(http.StatusOK))
	})
}

func TestASessionBelongsToOneSessionOfTheMock(t *testing.T) {
	r := newRig(t, "")
	other := &rig{WithT: r.WithT, session: r.service.NewSession()}
	other.api = &API{Session: other.session, Clients: r.api.Clients}
	defer other.session.End()
	session := r.open(lastHandshake)
	r.Expect(other.send(http.MethodDelete, "", wire.SessionHeader, session).status).To(Equal(http.StatusNotFound))
	r.Expect(r.send(http.MethodDelete, "", wire.SessionHeader, session).status).To(Equal(http.StatusNoContent))
	r.Expect(r.in(session)("ping", "").status).To(Equal(http.StatusNotFound))
}

const slowModel, slowCall = `models: [{id: slow, timing: {latencyMs: 600000}}]`, `{"name":"slow","arguments":{"prompt":"Hi"}}`

func TestTheEndOfTheMocksSessionEndsEverythingInIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, slowModel)
		r.service.Instant = false
		session, forever := r.open(lastHandshake), context.WithoutCancel(t.Context())
		streams := []*stream{
			r.follow(forever, http.MethodGet, "", wire.SessionHeader, session),
			r.follow(forever, http.MethodPost, requestBody("tools/call", slowCall), wire.SessionHeader, session),
			r.follow(forever, http.MethodPost, statelessBody("tools/call", slowCall), statelessHeaders("tools/call", slowCall)...),
			r.follow(forever, http.MethodPost, statelessBody(wire.Listen, listenToAll), statelessHeaders(wire.Listen, "")...),
		}
		r.Expect(streams).To(HaveEach(WithTransform((*stream).hasEnded, BeFalse())))
		r.session.End()
		r.Expect(streams).To(HaveEach(WithTransform((*stream).hasEnded, BeTrue())))
		for _, s := range streams[1:] {
			r.Expect(s.take("id")).To(ContainElement(1.0), "each request is still answered")
		}
		r.Expect(r.api.Clients.byID).To(BeEmpty())
	})
}

func TestARequestChoosesItsLatency(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := newRig(t, ""), time.Now()
		r.Expect(r.stateless("tools/list", "", "X-Mock-Timing", "latencyMs=250").code()).To(BeZero())
		r.Expect(time.Since(start)).To(Equal(250 * time.Millisecond))
		r.Expect(r.stateless("tools/list", "", "X-Mock-Timing", "soon").code()).To(Equal(wire.InvalidParams))
	})
}

func TestPicturesCountAgainstTheLimitOnlyUntilTheyAreSent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const picture = `{"name":"stable-diffusion","arguments":{"prompt":"logo","width":4096,"height":4096,"samples":2}}`
		const pixel = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNQaDgAAAIkAWHdFJqQAAAAAElFTkSuQmCC"
		r, unstall := newRig(t, `answers: [{match: {prompt: logo}, image: "data:image/png;base64,`+pixel+`"}]`), make(chan struct{})
		for range 10 {
			go r.ServeHTTP(stalledWriter{httptest.NewRecorder(), unstall}, newRequest(t.Context(), http.MethodPost,
				statelessBody("tools/call", picture), statelessHeaders("tools/call", picture)...))
		}
		synctest.Wait()
		r.Expect(r.stateless("tools/call", picture).at("result/content/0/text")).To(ContainSubstring("too many images"))
		close(unstall)
		synctest.Wait()
		r.Expect(r.stateless("tools/call", picture).at("result/content/0/type")).To(Equal("image"))
	})
}

type stalledWriter struct {
	http.ResponseWriter
	until <-chan struct{}
}

func (w stalledWriter) Write(p []byte) (int, error) {
	<-w.until
	return len(p), nil
}

func TestWorkStopsWhenAStatelessClientLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, slowModel)
		r.service.Instant = false
		ctx, leave := context.WithCancel(t.Context())
		call := r.follow(ctx, http.MethodPost, statelessBody("tools/call", slowCall), statelessHeaders("tools/call", slowCall)...)
		r.Expect(call.hasEnded()).To(BeFalse())
		leave()
		r.Expect(call.hasEnded()).To(BeTrue())
	})
}

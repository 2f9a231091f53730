package listen

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const (
	brief    = 300 * time.Millisecond
	patience = time.Minute
)

// serve returns the server's address, and a function that stops it and waits for that.
func serve(t *testing.T, limits Limits, secure *tls.Config, handler http.HandlerFunc) (address string, stop func()) {
	g := NewWithT(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	g.Expect(err).NotTo(HaveOccurred())
	ctx, cancel := context.WithCancel(t.Context())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		g.Expect(Serve(ctx, listener, secure, handler, limits, func() {})).To(Succeed())
	}()
	stop = func() {
		cancel()
		<-stopped
	}
	t.Cleanup(stop)
	return listener.Addr().String(), stop
}

// eachProtocol runs a test over HTTP/1.1, and over HTTP/2 with TLS.
func eachProtocol(t *testing.T, limits Limits, handler http.HandlerFunc, test func(*WithT, *http.Response)) {
	lender := httptest.NewUnstartedServer(nil)
	lender.EnableHTTP2 = true
	lender.StartTLS()
	defer lender.Close()
	for scheme, secure := range map[string]*tls.Config{"http://": nil, "https://": {Certificates: lender.TLS.Certificates}} {
		g := NewWithT(t)
		address, _ := serve(t, limits, secure, handler)
		response, err := lender.Client().Get(scheme + address)
		g.Expect(err).NotTo(HaveOccurred())
		test(g, response)
		response.Body.Close()
	}
}

func TestASlowAnswerOutlastsEveryLimit(t *testing.T) {
	t.Parallel()
	slow := func(w http.ResponseWriter, r *http.Request) {
		for range 2 {
			http.NewResponseController(w).Flush()
			if time.Sleep(2 * brief); r.Context().Err() == nil {
				w.Write([]byte("tick"))
			}
		}
	}
	eachProtocol(t, Limits{Header: patience, Request: 3 * brief, Stall: brief, Idle: patience}, slow, func(g *WithT, response *http.Response) {
		g.Expect(response).To(HaveHTTPBody("ticktick"))
	})
}

func TestAClientThatStopsReadingIsDropped(t *testing.T) {
	t.Parallel()
	dropped := make(chan error, 1)
	endless := func(w http.ResponseWriter, _ *http.Request) {
		var err error
		for piece := make([]byte, 1<<16); err == nil; {
			_, err = w.Write(piece)
		}
		dropped <- err
	}
	eachProtocol(t, Limits{Stall: brief}, endless, func(g *WithT, _ *http.Response) {
		g.Eventually(dropped, patience).Should(Receive())
	})
}

func TestAClientThatStopsSendingIsDropped(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	address, _ := serve(t, Limits{Header: brief, Request: brief, Stall: patience}, nil, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.ReadAll(r.Body) })
	for _, start := range []string{"", "GET / HT", "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{"} {
		connection, err := net.Dial("tcp", address)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(connection.SetDeadline(time.Now().Add(patience))).To(Succeed())
		g.Expect(io.WriteString(connection, start)).To(Equal(len(start)))
		_, err = io.ReadAll(connection)
		g.Expect(errors.Is(err, os.ErrDeadlineExceeded)).To(BeFalse(), "the server kept waiting after %q", start)
		connection.Close()
	}
}

func TestStoppingLetsARequestFinishAndClosesSpareConnections(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	finish := make(chan struct{})
	address, stop := serve(t, Limits{Stall: patience, Grace: patience}, nil, func(w http.ResponseWriter, _ *http.Request) {
		http.NewResponseController(w).Flush()
		<-finish
		w.Write([]byte("finished"))
	})
	spare, err := net.Dial("tcp", address)
	g.Expect(err).NotTo(HaveOccurred())
	defer spare.Close()
	response, err := http.Get("http://" + address)
	g.Expect(err).NotTo(HaveOccurred())
	go stop()
	g.Expect(io.ReadAll(spare)).To(BeEmpty())
	close(finish)
	g.Expect(response).To(HaveHTTPBody("finished"))
}

func TestARequestThatIsNotHTTPGetsTheEnvelope(t *testing.T) {
	t.Parallel()
	g := NewWithT(t)
	address, _ := serve(t, Limits{Stall: patience}, nil, http.NotFound)
	for request, status := range map[string]int{
		"GET /resources/100% HTTP/1.1\r\nHost: a\r\n\r\n":                       400,
		"GET / HTTP/1.1\r\n\r\n":                                                400,
		"GET / HTTP/1.1\r\nCookie: " + strings.Repeat("a", 80<<10) + "\r\n\r\n": 431,
	} {
		connection, err := net.Dial("tcp", address)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(io.WriteString(connection, request)).To(Equal(len(request)))
		g.Expect(http.ReadResponse(bufio.NewReader(connection), nil)).To(And(
			HaveHTTPStatus(status), HaveHTTPHeaderWithValue("Content-Type", "application/json"), HaveHTTPBody(HavePrefix(`{"error":{"code":"malformed_request"`))))
		connection.Close()
	}
}

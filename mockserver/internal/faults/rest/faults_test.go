package rest

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"
)

func lookup(t *testing.T, name string) *kit.Fault {
	t.Helper()
	all := Faults()
	i := slices.IndexFunc(all, func(fault kit.Fault) bool { return fault.Name == name })
	NewWithT(t).Expect(i).NotTo(Equal(-1), name)
	return &all[i]
}

func streamRequest() *http.Request {
	return httptest.NewRequest(http.MethodPost, "/model/infer", strings.NewReader(`{"prompt":"Hi","stream":true}`))
}

// typist sends an event each second, and counts them.
type typist struct{ sent int }

func (s *typist) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	for ; s.sent < 20 && r.Context().Err() == nil; s.sent++ {
		fmt.Fprintf(w, "data: {\"modelId\":\"m\",\"response\":\" word%d\"}\n\n", s.sent)
		_ = http.NewResponseController(w).Flush()
		time.Sleep(time.Second)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func TestAFaultAppliesOnlyToItsOwnRequests(t *testing.T) {
	for _, test := range []struct {
		fault, request, body string
		want                 bool
	}{
		{"error-500", "GET /models", "", true},
		{"error-500", "POST /mcp", "{}", false},
		{"stream-crlf", "POST /model/infer", `{"stream":true}`, true},
		{"stream-crlf", "POST /model/org/a%2Fb/infer", `{"stream":true}`, true},
		{"stream-crlf", "POST /model/infer", `{"stream":false}`, false},
		{"stream-crlf", "POST /tools/infer", `{"stream":true}`, false},
		{"model-no-id", "GET /model/gpt-4", "", true},
		{"model-no-id", "GET /model/active", "", false},
		{"resource-500", "GET /resources/weather://san-francisco", "", true},
	} {
		g := NewWithT(t)
		method, path, _ := strings.Cut(test.request, " ")
		request := httptest.NewRequest(method, path, strings.NewReader(test.body))
		g.Expect(lookup(t, test.fault).Applies(request)).To(Equal(test.want), "%+v", test)
		g.Expect(io.ReadAll(request.Body)).To(BeEquivalentTo(test.body))
	}
}

func TestAnOversizedBodyStaysOversizedAfterAPeek(t *testing.T) {
	request := streamRequest()
	request.Body = http.MaxBytesReader(nil, request.Body, 5)
	lookup(t, "stream-crlf").Applies(request)
	_, err := io.ReadAll(request.Body)
	NewWithT(t).Expect(err).To(BeAssignableToTypeOf(&http.MaxBytesError{}))
}

// arrivals notes each second in which something was flushed.
type arrivals struct {
	*httptest.ResponseRecorder
	seconds map[int64]bool
}

func (a arrivals) Flush() { a.seconds[time.Now().Unix()] = true }

func TestStreamsKeepStreaming(t *testing.T) {
	for name := range strings.FieldsSeq(`stream-crlf stream-split-characters stream-json-lines stream-typed-as-text stream-keep-alives
		stream-gzip-flushed gzip chunked connection-close json-extra-fields error-as-string model-ids-with-slash status-201`) {
		synctest.Test(t, func(t *testing.T) {
			client := arrivals{httptest.NewRecorder(), map[int64]bool{}}
			lookup(t, name).Do(client, &kit.Call{Request: streamRequest(), Next: &typist{}, Memory: &sync.Map{}})
			NewWithT(t).Expect(len(client.seconds)).To(BeNumerically(">=", 20), name)
		})
	}
}

func TestAnErrorInMidStreamFollowsSomeTextAndStopsTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		model, client := &typist{}, httptest.NewRecorder()
		lookup(t, "stream-error-midway").Do(client, &kit.Call{Request: streamRequest(), Next: model, Memory: &sync.Map{}})
		g.Expect(client.Body.String()).To(MatchRegexp(`^(data: .*word.*\n\n){5}data: \{"error":.*\n\ndata: \[DONE\]\n\n$`))
		g.Expect(model.sent).To(Equal(midway + 1))
	})
}

func TestEscapingKeepsTheMeaningOfJSON(t *testing.T) {
	source := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"e", "/", `\`, `"`, "u", "\x1e", "é", "🌍", "\u2028", "\n"}
	for range 500 {
		var text strings.Builder
		for range source.IntN(8) {
			text.WriteString(pieces[source.IntN(len(pieces))])
		}
		body := kit.Encode(kit.Object{text.String(): []any{text.String(), true, json.Number("1e3")}})
		NewWithT(t).Expect(escapeStrings(string(body))).To(MatchJSON(body))
	}
}

package mockserver

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// sink is the cheapest client: it keeps only the status.
type sink struct {
	header http.Header
	status int
}

func (s *sink) Header() http.Header       { return s.header }
func (s *sink) WriteHeader(status int)    { s.status = status }
func (*sink) Write(p []byte) (int, error) { return len(p), nil }

// workload is a server's configuration, and a request to time against it.
type workload struct {
	config, method, path, body, contentType string
	// sessions is the number of sessions that the requests go round.
	sessions int
}

func (w workload) run(b *testing.B) {
	server, err := New(Options{Instant: true, ConfigFile: writeConfig(b, w.config)})
	NewWithT(b).Expect(err).NotTo(HaveOccurred())
	body := strings.NewReader("")
	requests := make([]*http.Request, max(w.sessions, 1))
	for i := range requests {
		path := w.path
		if w.sessions > 0 {
			path = fmt.Sprint(sessionPrefix, i, path)
		}
		requests[i] = httptest.NewRequest(w.method, path, nil)
		requests[i].Header.Set("Content-Type", w.contentType)
		if w.body != "" {
			requests[i].Body, requests[i].ContentLength = io.NopCloser(body), int64(len(w.body))
		}
	}
	client := &sink{header: http.Header{}}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		body.Reset(w.body)
		if server.ServeHTTP(client, requests[i%len(requests)]); client.status != http.StatusOK {
			b.Fatalf("status %d", client.status)
		}
	}
}

func section(name, item string, count int) string {
	var text strings.Builder
	text.WriteString(name + ":\n")
	for i := range count {
		fmt.Fprintf(&text, "- "+item+"\n", i)
	}
	return text.String()
}

func inference(prompt, more string) workload {
	return workload{method: http.MethodPost, path: "/model/infer", body: `{"prompt":"` + prompt + `","max_tokens":100,"temperature":0.7` + more + "}"}
}

// bySize times a workload at its usual size, and at ten times that.
func bySize(b *testing.B, usual int, build func(size int) workload) {
	for _, size := range []int{usual, 10 * usual} {
		b.Run(fmt.Sprint(size), func(b *testing.B) { build(size).run(b) })
	}
}

func BenchmarkInference(b *testing.B) { inference("Hello, how are you?", "").run(b) }
func BenchmarkStream(b *testing.B)    { inference("Hello, how are you?", `,"stream":true`).run(b) }

func BenchmarkCalculator(b *testing.B) {
	workload{method: http.MethodPost, path: "/tools/calculator", body: `{"expression":"2 + 2"}`}.run(b)
}

func BenchmarkPromptBytes(b *testing.B) {
	bySize(b, 100_000, func(size int) workload { return inference(strings.Repeat("some text ", size/10), "") })
}

func BenchmarkScriptedAnswers(b *testing.B) {
	for name, match := range map[string]string{"prompt": "question %d?", "contains": "question %d?", "regex": `'^question %d\b'`} {
		b.Run(name, func(b *testing.B) {
			bySize(b, 1000, func(size int) workload {
				w := inference(fmt.Sprintf("question %d?", size-1), "")
				w.config = section("answers", "text: a\n  match:\n    "+name+": "+match, size)
				return w
			})
		})
	}
}

func BenchmarkSessions(b *testing.B) {
	bySize(b, 1000, func(size int) workload { return workload{method: http.MethodGet, path: "/models", sessions: size} })
}

func BenchmarkListedModels(b *testing.B) {
	bySize(b, 1000, func(size int) workload {
		return workload{config: section("models", "id: model-%d", size), method: http.MethodGet, path: "/models"}
	})
}

func BenchmarkUploadBytes(b *testing.B) {
	bySize(b, 2_500_000, func(size int) workload {
		return workload{method: http.MethodPost, path: transcribe, body: form("a.wav", silence(size/8000)), contentType: formType}
	})
}

func BenchmarkLoadConfiguration(b *testing.B) {
	for _, size := range []int{1000, 10_000} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			path := writeConfig(b, section("answers", "{text: a, match: {contains: question %d}}", size)+
				section("tools", "{name: tool-%d, inputSchema: {type: object, required: [id]}}", size/10))
			for b.Loop() {
				_, err := New(Options{ConfigFile: path})
				NewWithT(b).Expect(err).NotTo(HaveOccurred())
			}
		})
	}
}

package jsonrpc

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

type discard struct{ header http.Header }

func (d discard) Header() http.Header       { return d.header }
func (discard) WriteHeader(int)             {}
func (discard) Write(p []byte) (int, error) { return len(p), nil }

func benchmarkEras(b *testing.B, name, configuration, method, params string) {
	r := newRig(b, configuration)
	run := func(client, body string, headers ...string) {
		b.Run(name+"/"+client, func(b *testing.B) {
			answer := r.send(http.MethodPost, body, headers...)
			r.Expect([]any{answer.code(), answer.at("result/isError")}).To(Equal([]any{0, nil}))
			b.ReportAllocs()
			for b.Loop() {
				r.ServeHTTP(discard{http.Header{}}, newRequest(b.Context(), http.MethodPost, body, headers...))
			}
		})
	}
	run("handshake", requestBody(method, params), wire.SessionHeader, r.open(lastHandshake))
	run("stateless", statelessBody(method, params), statelessHeaders(method, params)...)
}

func BenchmarkJSONRPCCall(b *testing.B) {
	benchmarkEras(b, "calculator", "", "tools/call", `{"name":"calculator","arguments":{"expression":"6*7"}}`)
	benchmarkEras(b, "text", "", "tools/call", `{"name":"gpt-4","arguments":{"prompt":"Tell me about tides"}}`)
	benchmarkEras(b, "one-of-5000-tools", manyTools(5000), "tools/call", `{"name":"tool-4999","arguments":{"id":"a"}}`)
	for _, megabytes := range []int{1, 10} {
		audio := base64.StdEncoding.EncodeToString(append([]byte("OggS"), make([]byte, megabytes<<20)...))
		benchmarkEras(b, fmt.Sprint("speech-", megabytes, "MB"), "", "tools/call", `{"name":"whisper-1","arguments":{"file":"`+audio+`"}}`)
	}
}

func BenchmarkJSONRPCList(b *testing.B) {
	benchmarkEras(b, "builtin-tools", "", "tools/list", "")
	benchmarkEras(b, "page-of-5000-tools", manyTools(5000), "tools/list", `{"cursor":"page-4"}`)
}

func BenchmarkJSONRPCStdio(b *testing.B) {
	r := newRig(b, "")
	var input strings.Builder
	input.WriteString(initializeBody(lastHandshake))
	for i := range b.N {
		input.WriteString("\n" + withID(i, requestBody("tools/call", `{"name":"calculator","arguments":{"expression":"6*7"}}`)))
	}
	b.ResetTimer()
	r.Expect(ServeStdio(b.Context(), r, "/mcp", testMaxLine, strings.NewReader(input.String()), io.Discard)).To(Succeed())
}

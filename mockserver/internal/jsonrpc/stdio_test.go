package jsonrpc

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
)

const testMaxLine = 100_000

func withID(id int, body string) string {
	return strings.Replace(body, `"id":1`, fmt.Sprint(`"id":`, id), 1)
}

// pipe gives all the input at once, as a shell would, and returns each line of output.
func (r *rig) pipe(t *testing.T, input ...string) []string {
	var out strings.Builder
	r.Expect(ServeStdio(t.Context(), r, "/mcp", testMaxLine, strings.NewReader(strings.Join(input, "\n")), &out)).To(Succeed())
	return strings.FieldsFunc(out.String(), func(c rune) bool { return c == '\n' })
}

func TestStdioServesBothKindsOfClientAndSurvivesBadLines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, `tools: [{name: "é", inputSchema: {type: object, properties: {zone: {type: string, x-mcp-header: Zone}}}}]`)
		r.Expect(r.pipe(t,
			"\uFEFF"+withID(1, statelessBody("server/discover", ""))+"\r",
			"", "  ",
			withID(2, requestBody("ping", "")),
			withID(3, requestBody("tools/list", "")),
			`{"jsonrpc":"2.0","method":"notifications/early"}`,
			"not JSON",
			strings.Repeat(" ", 2*testMaxLine)+"{}",
			withID(4, initializeBody("2025-03-26")),
			`{"jsonrpc":"2.0","method":"notifications/initialized"}`,
			"["+withID(5, requestBody("ping", ""))+"]",
			withID(6, statelessBody("tools/call", `{"name":"é","arguments":{"zone":"north"}}`)),
			withID(7, requestBody("tools/call", `{"name":"calculator","arguments":{"expression":"6*7"}}`)),
		)).To(ConsistOf(
			MatchRegexp(`"id":1,.*"supportedVersions"`),
			ContainSubstring(`"id":2,"result":{}`),
			MatchRegexp(`"id":3,"error".*send initialize first`),
			HavePrefix(`{"jsonrpc":"2.0","error":{"code":-32700`),
			ContainSubstring("a line is longer than"),
			MatchRegexp(`"id":4,.*"2025-03-26"`),
			Equal(`[{"jsonrpc":"2.0","id":5,"result":{}}]`),
			ContainSubstring(`"id":6,"result"`),
			MatchRegexp(`"id":7,"result".*42`),
		))
	})
}

func TestStdioAnswersEveryOneOfManyCalls(t *testing.T) {
	r := newRig(t, "")
	input, want := []string{withID(0, initializeBody(lastHandshake))}, map[any]int{0.0: 1}
	for id := 1; id <= 2*maxStdioCalls; id++ {
		input, want[float64(id)] = append(input, withID(id, requestBody("ping", ""))), 1
	}
	got := map[any]int{}
	for _, line := range r.pipe(t, input...) {
		got[valueAt(line, "id")]++
	}
	r.Expect(got).To(Equal(want))
}

func TestStdioSaysNothingMoreOfACancelledCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, slowModel)
		r.service.Instant = false
		cancel := func(id int) string {
			return fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
		}
		start := time.Now()
		r.Expect(r.pipe(t,
			initializeBody(lastHandshake),
			withID(2, requestBody("tools/call", slowCall)), cancel(2),
			withID(3, statelessBody("tools/call", slowCall)), cancel(3),
		)).To(HaveExactElements(ContainSubstring(`"id":1`)))
		r.Expect(time.Since(start)).To(BeZero())

		r.Expect(r.pipe(t, statelessBody("tools/call", slowCall))).To(BeEmpty())
		r.Expect(time.Since(start)).To(Equal(maxDrain))
	})
}

func TestStdioSessionOutlastsTheIdleTimeAndHearsOfChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, "")
		in, client := io.Pipe()
		go func() {
			defer client.Close()
			fmt.Fprintln(client, initializeBody(lastHandshake))
			time.Sleep(2 * maxIdle)
			r.reload("tools: [{name: new}]")
			time.Sleep(time.Second)
		}()
		var out strings.Builder
		r.Expect(ServeStdio(t.Context(), r, "/mcp", testMaxLine, in, &out)).To(Succeed())
		r.Expect(out.String()).To(ContainSubstring("notifications/tools/list_changed"))
	})
}

func TestStdioReportsAFailureOfItsStreams(t *testing.T) {
	r := newRig(t, "")
	broken := errors.New("broken")
	r.Expect(ServeStdio(t.Context(), r, "/mcp", testMaxLine, iotest.ErrReader(broken), io.Discard)).To(MatchError(broken))
	reader, out := io.Pipe()
	reader.CloseWithError(broken)
	r.Expect(ServeStdio(t.Context(), r, "/mcp", testMaxLine, strings.NewReader(requestBody("ping", "")), out)).To(MatchError(broken))
}

package suite_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

const memoryLimitKB = 256_000_000 / 1024

// repeating sends a head, a piece so many times, and a tail. A negative count never ends.
func repeating(head, piece string, count int, tail string) http.HandlerFunc {
	const batch = 1000
	pieces := strings.Repeat(piece, batch)
	return func(w http.ResponseWriter, _ *http.Request) {
		_, err := io.WriteString(w, head)
		for sent := 0; err == nil && (count < 0 || sent < count); sent += batch {
			_, err = io.WriteString(w, pieces)
		}
		_, _ = io.WriteString(w, tail)
	}
}

func withHeader(name, value string, answer http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(name, value)
		answer(w, r)
	}
}

func gzipBomb() http.HandlerFunc {
	var member bytes.Buffer
	compressor := gzip.NewWriter(&member)
	_, _ = compressor.Write(bytes.Repeat([]byte(" "), 1<<20))
	_ = compressor.Close()
	return withHeader("Content-Encoding", "gzip", repeating("", member.String(), 10_000, ""))
}

func longLists() http.HandlerFunc {
	items := make([]string, 100_000)
	for i := range items {
		items[i] = fmt.Sprintf(`{"id":"n%[1]d","name":"n%[1]d","uri":"a://%[1]d","version":"1","status":"active","description":"d"}`, i)
	}
	list := strings.Join(items, ",")
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "://") {
			// A resource with content has the run judged a second time.
			fmt.Fprint(w, `{"private":"words"}`)
			return
		}
		fmt.Fprintf(w, `{%q:[%s]}`, r.URL.Path[1:], list)
	}
}

// giantImage is a PNG that claims a size and holds next to nothing.
func giantImage(side uint32) http.HandlerFunc {
	file := []byte("\x89PNG\r\n\x1a\n")
	size := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32([]byte("IHDR"), side), side)
	for _, chunk := range [][]byte{append(size, 16, 6, 0, 0, 0), []byte("IDAT\x78\x9c\x63\x00\x00\x00\x01\x00\x01"), []byte("IEND")} {
		file = append(binary.BigEndian.AppendUint32(file, uint32(len(chunk)-4)), chunk...)
		file = binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(chunk))
	}
	return saying(`{"modelId":"stable-diffusion","response":["` + base64.StdEncoding.EncodeToString(file) + `"]}`)
}

func TestTheBinarySurvivesItsTarget(t *testing.T) {
	t.Parallel()
	const (
		lists   = "/models /tools /resources /modules"
		escapes = `\u001b]0;owned\u0007\u001b[2J\u009b31m\r\u202e`
	)
	binary := buildCommand(t)
	spaces := strings.Repeat(" ", 100)
	for name, test := range map[string]struct {
		at     string
		answer http.HandlerFunc
		exit   int
		says   string
	}{
		"an endless body":         {"/tools", repeating("[", spaces, -1, ""), 1, "tools.list.answers"},
		"an endless stream":       {"/claude-3-opus/infer", withHeader("Content-Type", "text/event-stream", repeating("", "data: "+spaces+"\n\n", -1, "")), 1, "did not end"},
		"a huge body":             {"/tools", repeating(`{"tools":[]`, spaces, 1_000_000, "}"), 3, "--max-body"},
		"large bodies at once":    {lists + " /health /metrics", repeating(`{"a":"`, spaces, 300_000, `"}`), 3, "--max-body"},
		"millions of values":      {lists, repeating(`{"models":[`, "{},", 3_000_000, "{}]}"), 3, "limit"},
		"a gzip bomb":             {"/resources", gzipBomb(), 1, "resources.list.answers"},
		"100,000 items in a list": {lists + " a://0", longLists(), 1, "--max-items"},
		"100,000 broken items":    {"/models", repeating(`{"models":[`, `{"id":7},`, 100_000, "7]}"), 1, "models.list.shape"},
		"a giant image":           {"/stable-diffusion/infer", giantImage(1 << 30), 0, "inference.image."},
		"a large image":           {"/stable-diffusion/infer", giantImage(8000), 0, "inference.image."},
		"terminal escapes": {lists + " /health", withHeader("Content-Type", "text/\u009b31m",
			saying(`{"status":["`+escapes+`"],"`+escapes+`":1,"`+escapes+`":2,"models":[{"id":"`+escapes+`"}]}`)), 1, "owned"},
		"raw terminal escapes": {"/health", saying("\x1b]0;owned\a\x1b[2J\x9b\r"), 1, "owned"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			target := httptest.NewServer(exceptAt(referenceServer(t), test.at, test.answer))
			defer target.Close()
			command := exec.CommandContext(t.Context(), binary, "check", target.URL, "--allow", "all")
			for _, format := range []string{"json", "junit", "html", "markdown"} {
				command.Args = append(command.Args, "--report", format+"="+filepath.Join(t.TempDir(), "report"))
			}
			var output strings.Builder
			command.Stdout, command.Stderr = &output, &output
			command.Env = []string{"NO_COLOR=1"}
			g.Expect(command.Start()).To(Succeed())
			peak := peakMemoryKB(command)

			t.Logf("peak memory: %d MB", peak*1024/1_000_000)
			g.Expect(command.ProcessState.ExitCode()).To(Equal(test.exit), output.String)
			g.Expect(output.String()).To(ContainSubstring(test.says))
			g.Expect(output.String()).NotTo(MatchRegexp(`[\x00-\x08\x0b-\x1f\x7f-\x9f\x{202e}]|goroutine \d+`))
			g.Expect(output.Len()).To(BeNumerically("<", 100_000))
			g.Expect(peak).To(And(BeNumerically(">", 0), BeNumerically("<", memoryLimitKB)))
		})
	}
}

// peakMemoryKB waits for a command. It watches /proc, because the peak that
// wait4 gives starts from that of the parent, which is this large test.
func peakMemoryKB(command *exec.Cmd) (peak int) {
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = command.Wait() // The caller judges the exit code.
	}()
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
		if _, rest, found := strings.Cut(string(status), "VmHWM:"); found {
			_, _ = fmt.Sscan(rest, &peak)
		}
		select {
		case <-exited:
			return peak
		case <-time.After(2 * time.Millisecond):
		}
	}
}

package mockserver

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
)

const fixture = "testdata/config-v1.yaml"

// client calls one base URL, and asserts on the answers.
type client struct {
	*WithT
	t      *testing.T
	mock   *Running
	base   string
	header []string
}

func start(t *testing.T, options Options) client {
	mock := Start(t, options)
	return client{WithT: NewWithT(t), t: t, mock: mock, base: mock.URL}
}

func (c client) session(name string) client {
	c.base += "/_mock/s/" + name
	return c
}

// with adds headers, given as names and values in turn.
func (c client) with(header ...string) client {
	c.header = slices.Concat(c.header, header)
	return c
}

type answer struct {
	*http.Response
	body string
}

func (c client) request(method, path string, body io.Reader) *http.Request {
	c.t.Helper()
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.base+path, body)
	c.Expect(err).NotTo(HaveOccurred())
	for pair := range slices.Chunk(c.header, 2) {
		if request.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	return request
}

func (c client) send(request *http.Request) answer {
	c.t.Helper()
	response, err := http.DefaultClient.Do(request)
	c.Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	c.Expect(err).NotTo(HaveOccurred())
	return answer{response, string(body)}
}

func (c client) do(method, path, body string) answer {
	c.t.Helper()
	return c.send(c.request(method, path, strings.NewReader(body)))
}

func (c client) get(path string) answer        { return c.do(http.MethodGet, path, "") }
func (c client) post(path, body string) answer { return c.do(http.MethodPost, path, body) }

// ok returns the body of a 200.
func (c client) ok(a answer) string {
	c.t.Helper()
	c.Expect(a.StatusCode).To(Equal(http.StatusOK), a.body)
	return a.body
}

func (c client) configure(settings string) string {
	c.t.Helper()
	return c.ok(c.do(http.MethodPatch, "/_mock/settings", settings))
}

// refused asserts an error envelope with that status, whose message holds each of words.
func (c client) refused(a answer, status int, words ...string) {
	c.t.Helper()
	c.Expect(a.StatusCode).To(Equal(status), a.body)
	c.fits(a, schemas.Named("error"))
	for _, word := range words {
		c.Expect(a.at("error", "message")).To(ContainSubstring(word))
	}
}

func (c client) fits(a answer, schema *schemas.Schema) {
	c.t.Helper()
	c.Expect(a.Header.Get("Content-Type")).To(Equal("application/json"))
	document, err := schemas.Decode([]byte(a.body))
	c.Expect(err).NotTo(HaveOccurred())
	c.Expect(slices.Concat(schema.Validate(document.Value, schemas.Must), schema.Validate(document.Value, schemas.Should))).To(BeEmpty(), a.body)
}

// at returns the JSON value at a path of member names and indexes, or nil.
func (a answer) at(path ...any) (value any) {
	_ = json.Unmarshal([]byte(a.body), &value)
	for _, step := range path {
		if index, isIndex := step.(int); isIndex {
			items, _ := value.([]any)
			if index >= len(items) {
				return nil
			}
			value = items[index]
		} else {
			members, _ := value.(map[string]any)
			value = members[step.(string)]
		}
	}
	return value
}

// events returns the data of each event of a stream.
func (a answer) events() (events []answer) {
	for event := range strings.SplitSeq(strings.TrimSuffix(a.body, "\n\n"), "\n\n") {
		events = append(events, answer{a.Response, strings.TrimPrefix(event, "data: ")})
	}
	return events
}

// joined returns the text that a stream's deltas make.
func (a answer) joined() string {
	var text strings.Builder
	for _, event := range a.events() {
		delta, _ := event.at("response").(string)
		text.WriteString(delta)
	}
	return text.String()
}

// silence returns a WAV file of 8-bit sound at 8 kHz.
func silence(seconds int) []byte {
	size := uint32(8000 * seconds)
	file := binary.LittleEndian.AppendUint32([]byte("RIFF"), size+36)
	file = append(file, "WAVEfmt \x10\x00\x00\x00\x01\x00\x01\x00\x40\x1f\x00\x00\x40\x1f\x00\x00\x01\x00\x08\x00data"...)
	return append(binary.LittleEndian.AppendUint32(file, size), make([]byte, size)...)
}

const formType = "multipart/form-data; boundary=limit"

// form builds a multipart body: the file, unless it has no name, then fields as names and values in turn.
func form(fileName string, file []byte, fields ...string) string {
	var body bytes.Buffer
	writer := multipart.NewWriter(&body)
	_ = writer.SetBoundary("limit")
	if fileName != "" {
		part, _ := writer.CreateFormFile("file", fileName)
		_, _ = part.Write(file)
	}
	for pair := range slices.Chunk(fields, 2) {
		_ = writer.WriteField(pair[0], pair[1])
	}
	writer.Close()
	return body.String()
}

func (c client) upload(path, body string) answer {
	return c.with("Content-Type", formType).post(path, body)
}

func writeConfig(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "mock.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
	return path
}

// syncedLog is a log that a test can read while the server writes.
type syncedLog struct {
	mu   sync.Mutex
	text []byte
}

func (l *syncedLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.text = append(l.text, p...)
	return len(p), nil
}

func (l *syncedLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}

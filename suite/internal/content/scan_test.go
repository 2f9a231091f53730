package content

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

func TestEventsKeepTheirValidityAndTheirChunks(t *testing.T) {
	pieces := []string{`{"PRIVATE":`, `[`, `]`, `}`, `,`, `"PRIVATE"`, `"PRIVATE\"`, `PRIVATE`, `12.5`, `true`, "\ndata: ", `{"PRIVATE":["PRIVATE",7]}`}
	g, random := NewWithT(t), rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		response := &reports.Response{Status: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}}
		var valid []bool
		for range 3 {
			data := ""
			for range 1 + random.IntN(4) {
				data += pieces[random.IntN(len(pieces))]
			}
			valid = append(valid, json.Valid([]byte(strings.ReplaceAll(data, "data: ", ""))))
			response.Body = append(response.Body, "data: "+data+"\n\n"...)
			response.Chunks = append(response.Chunks, reports.Chunk{End: len(response.Body)})
		}
		changed := withPlaceholders(&reports.Exchange{Endpoint: "tools/call", Response: response}, reports.Context, nil, nil)
		if changed == nil {
			changed = response
		}
		g.Expect(string(changed.Body)).NotTo(ContainSubstring("PRIVATE"))
		i := 0
		for event := range sse.Events(changed.Body) {
			g.Expect(json.Valid([]byte(event.Data))).To(Equal(valid[i]), "%s became %s", response.Body, changed.Body)
			g.Expect(changed.Chunks[i].End).To(Equal(event.End))
			i++
		}
		g.Expect(i).To(Equal(len(valid)))
	}
}

func TestTextThatIsNoJSONStaysSoAndLosesItsContent(t *testing.T) {
	for body, want := range map[string]string{
		`{"a": NaN, "b": "PRIVATE"}`: `{"key1": NaN[content]`,
		`["PRIVATE", "PRIV`:          `["[content]", "[content]`,
		`[7,]`:                       `[0,]`,
		`{} "PRIVATE"`:               `{} "[content]`,
		"\uFEFF[\"PRIVATE\xe9\"]\n":  "\uFEFF[\"[content]\xff\"]\n",
		"<p>PRIVATE\xe9</p>":         "[content]\xff",
	} {
		x := &reports.Exchange{Endpoint: "tools/call", Response: &reports.Response{Status: http.StatusOK, Body: reports.Body(body)}}
		NewWithT(t).Expect(string(withPlaceholders(x, reports.Context, nil, nil).Body)).To(Equal(want))
	}
}

package reports

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestGalleryShowsRasterImagesOnly(t *testing.T) {
	g := NewWithT(t)
	var picture bytes.Buffer
	g.Expect(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 2)))).To(Succeed())
	encoded := base64.StdEncoding.EncodeToString(picture.Bytes())
	svg := base64.StdEncoding.EncodeToString([]byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`))
	r := run(must("a", Passed))
	r.Exchanges[0].Response.Body = fmt.Appendf(nil, `{"a/b": [%q], "url": "data:image/png;base64,%s", "svg": %q, "huge": %[1]q}`,
		encoded, base64.RawURLEncoding.EncodeToString(picture.Bytes()), svg)
	r.Exchanges[0].Response.Images = []Image{
		{"/a~1b/0", "image/png", 3, 2}, {"/url", "image/png", 3, 2}, {"/svg", "image/png", 3, 2}, {"/huge", "image/png", 60000, 2}, {"/absent", "image/png", 3, 2},
	}
	shown := r.gallery()
	g.Expect(shown.Images).To(HaveLen(2))
	g.Expect(shown.Images).To(HaveEach(HaveField("Source", BeEquivalentTo("data:image/png;base64,"+encoded))))
	g.Expect(shown.LeftOut).To(Equal(3))
}

func TestTimelineFollowsTheReads(t *testing.T) {
	e := Exchange{DurationMS: 200, Response: &Response{Body: Body("abcd"), Chunks: []Chunk{{50, 1}, {100, 4}, {900, 99}}}}
	stream := e.timeline()
	NewWithT(t).Expect(stream.Area).To(Equal("M0 100H25V75H50V0H100V0H100V100Z"))
	NewWithT(t).Expect(stream.Chunks).To(Equal([]pageChunk{{"50 ms", "a"}, {"100 ms", "bcd"}, {"900 ms", ""}}))
}

func TestEveryStreamHasATimelineAndTheLongestAreInView(t *testing.T) {
	r := run(make([]Check, streamsInView+2)...)
	for i := range r.Exchanges {
		r.Exchanges[i].Response.Chunks = make([]Chunk, i+1)
	}
	inView, folded, _ := strings.Cut(rendered(t, r.WriteHTML), `<details class="more">`)
	NewWithT(t).Expect(strings.Count(inView, `class="area"`)).To(Equal(streamsInView))
	NewWithT(t).Expect(strings.Count(folded, `class="area"`)).To(Equal(2))
	NewWithT(t).Expect(inView).To(ContainSubstring("8 reads"))
}

func TestMatrixPlacesASharedCheckWhereItBroke(t *testing.T) {
	g := NewWithT(t)
	r := run(must("a", Failed), must("b", Passed), must("c", Passed), must("d", Passed))
	r.Protocol, r.Checks = Context, r.Checks[:2]
	for i := range r.Checks {
		r.Checks[i].Endpoint, r.Checks[i].Evidence = "", []int{1, 2}
	}
	r.Exchanges[2].Endpoint, r.Exchanges[3].Endpoint, r.Exchanges[3].Invalid = "GET /route2", "GET /route2", true
	rows := r.pageMatrix(pageCounts(r.checks(nil)))
	g.Expect(mapSlice(rows, func(row pageEndpoint) string {
		return fmt.Sprint(row.Name, " ", row.Cells[0].Count, row.Cells[1].Count, row.Requests, " ", row.Median, " ", row.Slowest)
	})).To(Equal([]string{"GET /route1 1 1 1 1.0 ms 1.0 ms", "GET /route2 0 1 3 2.5 ms 3.0 ms"}))
}

func TestLongTextIsClippedInAllButJSON(t *testing.T) {
	r := everyText(strings.Repeat("é", 500_000))
	for name, write := range renderers(r) {
		if name != "json" {
			NewWithT(t).Expect(len(rendered(t, write))).To(BeNumerically("<", 500_000), name)
		}
	}
}

func TestStateLeftChangedIsToldBeforeTheProblems(t *testing.T) {
	r := changed(run(must("a", Failed)), func(r *Report) { r.Leftovers, r.Notes = []Leftover{{"a module", "curl"}}, []string{"a note"} })
	NewWithT(t).Expect(rendered(t, r.WriteHTML)).To(MatchRegexp(`(?s)<h2>Left changed on the server</h2>.*<h2>Problems</h2>.*<h2>Notes</h2>`))
}

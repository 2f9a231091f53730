package render

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports/result"
)

func TestGalleryShowsRasterImagesOnly(t *testing.T) {
	g := NewWithT(t)
	var picture bytes.Buffer
	g.Expect(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3, 2)))).To(Succeed())
	encoded := base64.StdEncoding.EncodeToString(picture.Bytes())
	svg := base64.StdEncoding.EncodeToString([]byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`))
	r := &result.Report{Exchanges: []result.Exchange{{Response: &result.Response{}}}}
	r.Exchanges[0].Response.Body = fmt.Appendf(nil, `{"a/b": [%q], "url": "data:image/png;base64,%s", "svg": %q, "huge": %[1]q}`,
		encoded, base64.RawURLEncoding.EncodeToString(picture.Bytes()), svg)
	for pointer, width := range map[string]int{"/a~1b/0": 3, "/url": 3, "/svg": 3, "/huge": 60000, "/absent": 3} {
		r.Exchanges[0].Response.Images = append(r.Exchanges[0].Response.Images, result.Image{Pointer: pointer, MediaType: "image/png", Width: width, Height: 2})
	}
	shown := galleryOf(r)
	g.Expect(shown.Images).To(HaveLen(2))
	g.Expect(shown.Images).To(HaveEach(HaveField("Source", BeEquivalentTo("data:image/png;base64,"+encoded))))
	g.Expect(shown.LeftOut).To(Equal(3))
}

func TestTimelineFollowsTheReads(t *testing.T) {
	reads := []result.Chunk{{AtMS: 50, End: 1}, {AtMS: 100, End: 4}, {AtMS: 900, End: 99}}
	stream := timeline(&result.Exchange{DurationMS: 200, Response: &result.Response{Body: result.Body("abcd"), Chunks: reads}})
	NewWithT(t).Expect(stream.Area).To(Equal("M0 100H25V75H50V0H100V0H100V100Z"))
	NewWithT(t).Expect(stream.Chunks).To(Equal([]pageChunk{{"50 ms", "a"}, {"100 ms", "bcd"}, {"900 ms", ""}}))
}

func TestMatrixPlacesASharedCheckWhereItBroke(t *testing.T) {
	g := NewWithT(t)
	r := &result.Report{Protocol: result.Context, Checks: []result.Check{
		{Status: result.Failed, Evidence: []int{1, 2}, Findings: []result.Finding{{Exchange: 1}}},
		{Status: result.Passed, Evidence: []int{1, 2}},
	}}
	for i, endpoint := range []string{"GET /route1", "GET /route2", "GET /route2", "GET /route2"} {
		r.Exchanges = append(r.Exchanges, result.Exchange{Endpoint: endpoint, DurationMS: float64(i + 1), Invalid: i == 3, Response: &result.Response{Status: 200}})
	}
	g.Expect(lists.Map(matrix(r), func(row matrixRow) string {
		return fmt.Sprint(row.Name, " ", row.Tally[failed], row.Tally[passed], row.Requests, " ", row.Median, " ", row.Slowest)
	})).To(Equal([]string{"GET /route1 1 1 1 1.0 ms 1.0 ms", "GET /route2 0 1 3 2.5 ms 3.0 ms"}))
}

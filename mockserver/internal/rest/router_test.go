package rest

import (
	"math/rand/v2"
	"net/url"
	"regexp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
)

func TestAnEncodedIDAlwaysReachesItsEndpoint(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(7, 8))
	pieces := []string{"/", ":", " ", "%", "%2F", "?", "#", "é", "/infer", "/activate", "/enable", "model", "a"}
	placeholder := regexp.MustCompile(`\{\w+\}`)
	for _, endpoint := range schemas.Endpoints() {
		for range 100 {
			id := ""
			for range 1 + random.IntN(4) {
				id += pieces[random.IntN(len(pieces))]
			}
			found, parameter := match(endpoint.Method, placeholder.ReplaceAllLiteralString(endpoint.Path, url.PathEscape(id)))
			g.Expect(found.ID).To(Equal(endpoint.ID), id)
			g.Expect(found.serve).NotTo(BeNil())
			if placeholder.MatchString(endpoint.Path) {
				g.Expect(url.PathUnescape(parameter)).To(Equal(id))
			}
		}
	}
}

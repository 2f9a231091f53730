package jsonrpc

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEachTraitHoldsInItsRevisions(t *testing.T) {
	g := NewWithT(t)
	all := Revisions()
	g.Expect(slices.IsSorted(all)).To(BeTrue())
	since := func(r Revision) []Revision { return all[slices.Index(all, r):] }
	for i, c := range []struct {
		trait func(Revision) bool
		want  []Revision
	}{
		{Revision.StreamableHTTP, since(V20250326)},
		{Revision.Audio, since(V20250326)},
		{Revision.Batches, []Revision{V20250326}},
		{Revision.StructuredContent, since(V20250618)},
		{Revision.ResourceLinks, since(V20250618)},
		{Revision.VersionHeader, since(V20250618)},
		{Revision.DefaultDialect, since(V20251125)},
		{Revision.Stateless, since(V20260728)},
	} {
		g.Expect(slices.DeleteFunc(append(Revisions(), ""), func(r Revision) bool { return !c.trait(r) })).To(Equal(c.want), "trait %d", i)
	}
}

package checks

import (
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcpconform/suite/internal/jsonrpc/client"
	"github.com/mcpconform/mcpconform/suite/internal/oauth"
)

func TestMirrorsAreFoundOnlyWhereSchemasStand(t *testing.T) {
	for properties, want := range map[string]string{
		`{"a":{"type":"string","x-mcp-header":"A"},"n":{"properties":{"b":{"type":["integer","null"],"x-mcp-header":"B"}}}}`: "",
		`{"x-mcp-header":{"type":"string","default":{"x-mcp-header":""}}}`:                                                   "",
		`{"a":{"type":"string","x-mcp-header":"a b"}}`:                                                                       "/properties/a/x-mcp-header",
		`{"a":{"type":"number","x-mcp-header":"A"}}`:                                                                         "/properties/a/x-mcp-header",
		`{"a":{"type":"string","x-mcp-header":"A"},"b":{"type":"string","x-mcp-header":"a"}}`:                                "/properties/b/x-mcp-header",
		`{"a":{"anyOf":[{"type":"string","x-mcp-header":"A"}]}}`:                                                             "/properties/a/anyOf/0/x-mcp-header",
		`{"a":{"items":{"properties":{"b":{"type":"string","x-mcp-header":"B"}}}}}`:                                          "/properties/a/items/properties/b/x-mcp-header",
	} {
		_, violations := findMirrors(client.Parse([]byte(`{"properties":` + properties + `}`))[0].Value)
		got := ""
		for _, v := range violations {
			got += v.Pointer
		}
		NewWithT(t).Expect(got).To(Equal(want), properties)
	}
}

func TestURIsAndTemplates(t *testing.T) {
	g := NewWithT(t)
	g.Expect([]string{"file:///a%20b", "urn:x:1", "weather://san-francisco", "http://[::1]/?a=b#c"}).To(HaveEach(Satisfy(uri().MatchString)))
	g.Expect([]string{"", "a/b", "file:///a b", "x://100%", "x://{id}"}).NotTo(ContainElement(Satisfy(uri().MatchString)))
	g.Expect([]string{"x://{id}", "{+path}", "x://é/{a,b:3}{?q*,user-id}"}).To(HaveEach(Satisfy(uriTemplate().MatchString)))
	g.Expect([]string{"x://{id", "x://{}", "x://{{id}}", "x:// {a}", "x://{a:0}"}).NotTo(ContainElement(Satisfy(uriTemplate().MatchString)))
}

func FuzzDefinitions(f *testing.F) {
	f.Add([]byte(`{"properties":{"a":{"x-mcp-header":"A"}}}`))
	f.Add([]byte(`Bearer resource_metadata="\"`))
	f.Fuzz(func(t *testing.T, text []byte) {
		g := NewWithT(t)
		for _, m := range client.Parse(text) {
			mirrors, _ := findMirrors(m.Value)
			for _, found := range mirrors {
				g.Expect(httpguts.ValidHeaderFieldName(found.header)).To(BeTrue())
			}
		}
		g.Expect(len(oauth.ParseChallenge(string(text)).Metadata)).To(BeNumerically("<=", len(text)))
	})
}

package oauth

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAChallengeIsParsedInAnySpelling(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(3, 4))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 500 {
		want := Challenge{
			Bearer: random.IntN(2) == 0, Metadata: pick("", "https://a.invalid/m?x=1,2", `https://a.invalid/"q"`),
			Scope: pick("", "bearer", "a:b c"), Error: pick("", "invalid_token"),
		}
		parameters := []string{`realm="Bearer resource_metadata=\"decoy\", x"`, "error_description=bearer"}
		for _, p := range [][2]string{{"resource_metadata", want.Metadata}, {"scope", want.Scope}, {"error", want.Error}} {
			if p[1] != "" {
				parameters = append(parameters, fmt.Sprintf("%s%s%q", pick(p[0], strings.ToUpper(p[0])), pick("=", " = "), p[1]))
			}
		}
		random.Shuffle(len(parameters), func(i, j int) { parameters[i], parameters[j] = parameters[j], parameters[i] })
		scheme := "DPoP"
		if want.Bearer {
			scheme = pick("Bearer", "bearer")
		}
		header := pick("", "Negotiate, ", "Basic YQ==, ") + scheme + " " + strings.Join(parameters, pick(",", ", "))
		g.Expect(ParseChallenge(header)).To(Equal(want), header)
	}
}

func TestAResourceCoversItsOwnURLs(t *testing.T) {
	for resource, want := range map[string]bool{
		"https://a.invalid/v1/mcp": true, "HTTPS://A.invalid:443/v1/mcp/": true, "https://a.invalid": true, "https://a.invalid/v1": true,
		"http://a.invalid/v1/mcp": false, "https://a.invalid/v": false, "https://a.invalid/v1/mcp/x": false, "https://a.invalid:8443/v1/mcp": false,
		"https://a.invalid/v1/mcp#": false, "https://b.invalid/v1/mcp": false, "a.invalid/v1/mcp": false, "": false,
	} {
		NewWithT(t).Expect(Covers(resource, Address("https://a.invalid/v1/mcp"))).To(Equal(want), resource)
	}
	NewWithT(t).Expect(Covers("http://localhost:3000/mcp", Address("http://127.0.0.1:3000/mcp"))).To(BeTrue())
}

// It compares texts, and opens no connection.
func TestAPublicTargetCannotNameALocalAddress(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"https://a.invalid", "https://b.invalid"}: true, {"https://a.invalid", "http://b.invalid"}: false,
		{"https://a.invalid", "https://127.0.0.1"}: false, {"https://a.invalid", "http://LOCALHOST:1"}: false,
		{"http://127.0.0.1:1", "http://localhost:2"}: true, {"http://127.0.0.1:1", "http://b.invalid"}: false,
		{"http://a.invalid", "http://a.invalid/x"}: true,
	} {
		NewWithT(t).Expect(MayContact(Address(pair[0]), Address(pair[1]))).To(Equal(want), "%v", pair)
	}
}

func TestIssuerPathsAreInTheOrderOfTheSpecification(t *testing.T) {
	g := NewWithT(t)
	g.Expect(IssuerPaths(Address("https://a.invalid/"))).To(HaveExactElements("/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"))
	g.Expect(IssuerPaths(Address("https://a.invalid/t/"))).To(HaveExactElements(
		"/.well-known/oauth-authorization-server/t", "/.well-known/openid-configuration/t", "/t/.well-known/openid-configuration"))
}

package web

import (
	"math/rand/v2"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

func TestURLsAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"localhost:3000":                "http://localhost:3000",
		":3000/":                        "http://localhost:3000",
		"HTTP://127.0.0.1:3000/api//\n": "http://127.0.0.1:3000/api",
		"[::1]:3000/a%20b":              "http://[::1]:3000/a%20b",
		"server:8080?next=http://x":     "http://server:8080",
		"localhost:443":                 "https://localhost:443",
		"example.com/v1#top":            "https://example.com/v1",
		"user:secret@example.com:8443":  "https://example.com:8443",
	} {
		g := NewWithT(t)
		target, err := NewTarget(typed, nil, &redact.Secrets{})
		g.Expect(err).NotTo(HaveOccurred(), typed)
		g.Expect(target.address(&engine.Request{Path: "/resources/a://b"})).To(Equal(want + "/resources/a://b"))
	}
}

func TestABadURLIsRefusedWithoutQuotingIt(t *testing.T) {
	for typed, want := range map[string]string{
		"http://user:hunter2/x@host": "percent-encoding",
		"ftp://user:hunter2@host":    "use http or https",
		"http:///path?key=hunter2":   "no host",
	} {
		_, err := NewTarget(typed, nil, &redact.Secrets{})
		NewWithT(t).Expect(err).To(MatchError(And(ContainSubstring(want), Not(ContainSubstring("hunter2")))))
	}
}

func TestAuthenticationProbesChangeOnlyCredentials(t *testing.T) {
	g := NewWithT(t)
	header := http.Header{"X-Tenant": {"acme"}, "Cookie": {"a=1; b=2"}, "Authorization": {"Token sk-abcdefghijklmno"}}
	target, err := NewTarget("localhost?version=2&api_key=abc", header, &redact.Secrets{})
	g.Expect(err).NotTo(HaveOccurred())

	headers, query := target.parameters(&engine.Request{Credentials: engine.NoCredentials})
	g.Expect(mergeHeaders(&engine.Request{}, headers, parameter.actual)).To(Equal(http.Header{"X-Tenant": {"acme"}}))
	g.Expect(joinQuery(query, parameter.actual)).To(Equal("?version=2"))

	headers, query = target.parameters(&engine.Request{Credentials: engine.WrongCredentials})
	g.Expect(mergeHeaders(&engine.Request{}, headers, parameter.actual)).To(Equal(http.Header{
		"X-Tenant": {"acme"}, "Cookie": {"a=0; b=0"}, "Authorization": {"Token sk-000000000000000"},
	}))
	g.Expect(joinQuery(query, parameter.actual)).To(Equal("?version=2&api_key=000"))
}

func TestAShellReadsQuotedTextBackUnchanged(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("needs bash")
	}
	g, random := NewWithT(t), rand.New(rand.NewPCG(7, 8))
	pieces := []string{"'", `"`, `\`, "$(id)", "`id`", "!", " ", "\n", "\x1b[2J", "\xff", "é", "\u202e", "a", "1"}
	texts, script := make([]string, 300), `printf '%s\0'`
	for i := range texts {
		for range random.IntN(8) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
		script += " " + Quote(texts[i])
	}
	g.Expect(script).NotTo(MatchRegexp(`[\x00-\x1f\x{202e}]`))
	output, err := exec.CommandContext(t.Context(), bash, "-c", script).Output()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(string(output)).To(Equal(strings.Join(texts, "\x00") + "\x00"))
}

func FuzzNewTarget(f *testing.F) {
	f.Add("user:secret@[::1]:80/a%2Fb?key=1&flag#x")
	f.Fuzz(func(t *testing.T, typed string) {
		target, err := NewTarget(typed, nil, &redact.Secrets{})
		if err != nil {
			return
		}
		again, err := parseURL(target.String())
		if err != nil || again.User != nil || again.RawQuery != "" {
			t.Fatalf("%q is shown as %q: %v", typed, target, err)
		}
	})
}

func TestPaddingIsQuotedBrieflyAndComesOutWhole(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no sh")
	}
	g, random := NewWithT(t), rand.New(rand.NewPCG(9, 10))
	for _, unit := range []string{"padding ", "x", `-東京 café, it's "open" \n`} {
		text := `{"a":"` + strings.Repeat(unit, 5000+random.IntN(99)) + `","b":1}`
		quoted := Quote(text)
		g.Expect(len(quoted)).To(BeNumerically("<", 300))
		g.Expect(exec.Command("sh", "-c", "printf %s "+quoted).Output()).To(BeEquivalentTo(text))
	}
}

package certificate

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/reports"
)

func keyPair(seed byte) (ed25519.PrivateKey, ed25519.PublicKey) {
	private := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))
	return private, private.Public().(ed25519.PublicKey)
}

func sample(g Gomega, text reports.Status) *Certificate {
	report := &reports.Report{FormatVersion: 1, Protocol: reports.Control, Suite: reports.Suite{Version: "v1"}, Exchanges: []reports.Exchange{}, Checks: []reports.Check{
		{ID: "a", Level: reports.Must, Status: reports.Passed, Profile: "core"},
		{ID: "b", Level: reports.Must, Status: text, Profile: "text"},
	}}
	report.Conclude()
	c, err := New(Subject{"Example & Co", "<Gateway>", "2.1"}, report, time.Date(2026, 3, 4, 5, 6, 7, 0, time.UTC))
	g.Expect(err).NotTo(HaveOccurred())
	return c
}

// signedByHand follows the DSSE specification without the library.
func signedByHand(key ed25519.PrivateKey, body string) string {
	signature := ed25519.Sign(key, fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(payloadType), payloadType, len(body), body))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf(`{"payloadType": %q, "payload": %q, "signatures": [{"keyid": %q, "sig": %q}]}`,
		payloadType, encode([]byte(body)), Fingerprint(key.Public().(ed25519.PublicKey)), encode(signature))
}

func signed(g Gomega, c *Certificate, key ed25519.PrivateKey) (envelope, body string) {
	var out bytes.Buffer
	g.Expect(c.Sign(&out, key)).To(Succeed())
	var decoded struct{ Payload []byte }
	g.Expect(json.Unmarshal(out.Bytes(), &decoded)).To(Succeed())
	return out.String(), string(decoded.Payload)
}

func TestACertificateIsPlainDSSE(t *testing.T) {
	g := NewWithT(t)
	private, public := keyPair(1)
	c := sample(g, reports.Passed)
	envelope, body := signed(g, c, private)
	g.Expect(envelope).To(MatchJSON(signedByHand(private, body)))
	g.Expect(open([]byte(envelope), public)).To(Equal(c))
	var urlSafe dsse.Envelope
	g.Expect(json.Unmarshal([]byte(envelope), &urlSafe)).To(Succeed())
	g.Expect(urlSafe.Signatures[0].Sig).To(MatchRegexp(`[+/]`))
	other := strings.NewReplacer("+", "-", "/", "_").Replace
	urlSafe.Payload, urlSafe.Signatures = other(urlSafe.Payload), []dsse.Signature{{Sig: "AAAA"}, {Sig: other(urlSafe.Signatures[0].Sig)}}
	g.Expect(open(jsonvalue.Marshal(urlSafe), public)).To(Equal(c))
	g.Expect(open([]byte(strings.Replace(envelope, "SHA256:", "another tool's id ", 1)), public)).To(Equal(c))
}

func TestABadCertificateNamesTheCause(t *testing.T) {
	g := NewWithT(t)
	private, public := keyPair(1)
	other, _ := keyPair(2)
	envelope, body := signed(g, sample(g, reports.Failed), private)
	edited := func(old, edit string) string { return strings.Replace(body, old, edit, 1) }
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	for text, cause := range map[string]OmegaMatcher{
		signedByHand(other, body): MatchError(ErrSignature),
		strings.Replace(envelope, encode(body), encode(edited("2.1", "2.2")), 1): MatchError(ErrSignature),
		strings.Replace(envelope, `"signatures"`, `"removed"`, 1):                MatchError(ErrSignature),
		`{"verdict": "pass"}`:                                                     MatchError(ErrSignature),
		envelope[:len(envelope)/2]:                                                MatchError(ContainSubstring("truncated")),
		strings.Replace(envelope, "mcpconform", "in-toto", 1):                     MatchError(ContainSubstring("not an mcpconform certificate")),
		signedByHand(private, edited(`"formatVersion": 1`, `"formatVersion": 3`)): MatchError(ContainSubstring("use a newer mcpconform")),
		signedByHand(private, edited(`"withheld"`, `"gold"`)):                     MatchError(ContainSubstring("/claims/1/standing")),
		signedByHand(private, edited(`"fail"`, `"pass"`)):                         MatchError(reports.ErrInconsistent),
		signedByHand(private, edited(`"v1"`, `"v2"`)):                             MatchError(reports.ErrInconsistent),
	} {
		g.Expect(open([]byte(text), public)).Error().To(cause)
	}
}

func TestTheSubjectIsPrintable(t *testing.T) {
	for _, vendor := range []string{" ", "a\nb", "a\u202eb", strings.Repeat("a", 201)} {
		NewWithT(t).Expect(New(Subject{vendor, "p", "1"}, &reports.Report{}, time.Time{})).Error().To(MatchError(ContainSubstring("the vendor must be")))
	}
}

func TestKeyFiles(t *testing.T) {
	g := NewWithT(t)
	save := func(label string, der []byte) string {
		path := filepath.Join(t.TempDir(), "key.pem")
		text := "\ufeff" + strings.ReplaceAll(string(pem.EncodeToMemory(&pem.Block{Type: label, Bytes: der})), "\n", "\r\n")
		g.Expect(os.WriteFile(path, []byte(text), 0o600)).To(Succeed())
		return path
	}
	pkcs8 := func(key any, err error) []byte {
		g.Expect(err).NotTo(HaveOccurred())
		der, err := x509.MarshalPKCS8PrivateKey(key)
		g.Expect(err).NotTo(HaveOccurred())
		return der
	}
	private, _ := keyPair(1)
	good := save("PRIVATE KEY", pkcs8(private, nil))
	g.Expect(ReadPrivateKey(good)).To(Equal(private))
	g.Expect(ReadPublicKey(good)).Error().To(MatchError(ContainSubstring("-pubout")))
	for path, cause := range map[string]string{
		save("PRIVATE KEY", pkcs8(ecdsa.GenerateKey(elliptic.P256(), nil))): "another algorithm",
		save("PRIVATE KEY", []byte("x")):                                    "damaged",
		save("ENCRYPTED PRIVATE KEY", nil):                                  "ENCRYPTED",
	} {
		g.Expect(ReadPrivateKey(path)).Error().To(MatchError(ContainSubstring(cause)))
	}
}

func TestBadge(t *testing.T) {
	g := NewWithT(t)
	for status, message := range map[reports.Status]string{
		reports.Passed: "strict · 2 of 2 profiles", reports.Failed: "strict · 1 of 2 profiles", reports.NotApplicable: "strict · 1 of 1 profiles",
	} {
		var out bytes.Buffer
		g.Expect(sample(g, status).WriteBadge(&out)).To(Succeed())
		var svg struct {
			Width   string   `xml:"width,attr"`
			ViewBox string   `xml:"viewBox,attr"`
			Title   string   `xml:"title"`
			Texts   []string `xml:"g>text"`
		}
		g.Expect(xml.Unmarshal(out.Bytes(), &svg)).To(Succeed())
		g.Expect(svg.ViewBox).To(Equal("0 0 " + svg.Width + " 20"))
		g.Expect(svg.Title).To(HavePrefix("<Gateway> 2.1"))
		g.Expect(svg.Texts).To(Equal([]string{"Model Control Protocol (REST)", message}))
	}
}

// The fixture's key was made by openssl.
func TestAStoredCertificateOpens(t *testing.T) {
	g := NewWithT(t)
	key, err := ReadPublicKey("testdata/key.pub")
	g.Expect(err).NotTo(HaveOccurred())
	c, err := Read("testdata/certificate-v1.json", key)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(c.Subject).To(Equal(Subject{"Example", "Reference server", "1.0"}))
	g.Expect(c.Earned()).To(And(HaveLen(8), ContainElement(reports.Claim{Profile: "image", Standing: reports.Conformant, Reason: "inference.image.size did not hold"})))
	g.Expect(c.Report.Claims()).To(Equal(c.Claims))
}

package certificate_test

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"log"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/reports/certificate"
)

func ExampleNew() {
	report, err := reports.Read("../testdata/report-v1.json")
	if err != nil {
		log.Fatal(err)
	}
	// A vendor's own key comes from ReadPrivateKey.
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		log.Fatal(err)
	}
	c, err := certificate.New(certificate.Subject{Vendor: "Example", Product: "Gateway", Version: "2.1"}, report, time.Now())
	if err != nil {
		log.Fatal(err)
	}
	var envelope, badge strings.Builder
	if err := errors.Join(c.Sign(&envelope, key), c.WriteBadge(&badge)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(envelope.String(), `"signatures"`), strings.HasPrefix(badge.String(), "<svg"))
	// Output: true true
}

func ExampleReadPrivateKey() {
	_, err := certificate.ReadPrivateKey("testdata/key.pub")
	fmt.Println(err)
	// Output: testdata/key.pub holds a PEM block of type "PUBLIC KEY", not an Ed25519 PRIVATE KEY; such a file comes from: openssl genpkey -algorithm ed25519 -out key.pem
}

func ExampleRead() {
	key, err := certificate.ReadPublicKey("testdata/key.pub")
	if err != nil {
		log.Fatal(err)
	}
	c, err := certificate.Read("testdata/certificate-v1.json", key)
	if err != nil {
		log.Fatal(err)
	}
	// The signature holds. To test the claims, give c.Report and c.Claims to reports.Verify.
	fmt.Println(len(c.Earned()), "profiles, signed with", certificate.Fingerprint(key))
	// Output: 8 profiles, signed with SHA256:q3WOS39YCxypnQHn0bSzMWECOdbGU/qWk0a2sy3z7Vg
}

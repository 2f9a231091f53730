// Package certificate signs and opens conformance certificates: a vendor's
// claims and the report behind them, in a DSSE envelope with an Ed25519 signature.
package certificate

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/reports/internal/stored"
)

// ErrSignature is wrapped by the error for a certificate that the given key did not sign as it stands.
var ErrSignature = errors.New("the signature is not valid")

// Subject names what is certified, in the vendor's own words.
type Subject struct {
	Vendor  string `json:"vendor"`
	Product string `json:"product"`
	Version string `json:"version"`
}

// Certificate is what a vendor signs.
type Certificate struct {
	Subject
	IssuedAt time.Time       `json:"issuedAt"`
	Suite    reports.Suite   `json:"suite"`
	Claims   []reports.Claim `json:"claims"`
	Report   *reports.Report `json:"-"`
}

type payload struct {
	// FormatVersion is the report's, since the two share Suite.
	FormatVersion int `json:"formatVersion"`
	*Certificate
	Evidence json.RawMessage `json:"report,omitempty"`
}

// New states the claims that a report supports. It takes the report on trust: see reports.Verify.
func New(subject Subject, report *reports.Report, issuedAt time.Time) (*Certificate, error) {
	for _, field := range [][2]string{{"vendor", subject.Vendor}, {"product", subject.Product}, {"version", subject.Version}} {
		const longest = 200
		if text := field[1]; strings.TrimSpace(text) == "" || len(text) > longest || render.Printable(text) != text {
			return nil, fmt.Errorf("the %s must be one line of printable text, 1 to %d bytes long", field[0], longest)
		}
	}
	return &Certificate{subject, issuedAt.UTC().Truncate(time.Second), report.Suite, report.Claims(), report}, nil
}

// Earned lists the profiles that the certificate claims.
func (c *Certificate) Earned() []reports.Claim {
	return slices.DeleteFunc(slices.Clone(c.Claims), func(claim reports.Claim) bool { return !claim.Earned() })
}

// Sign writes the certificate in its envelope.
func (c *Certificate) Sign(w io.Writer, key ed25519.PrivateKey) error {
	statement, err := json.MarshalIndent(payload{FormatVersion: c.Report.FormatVersion, Certificate: c}, "", "  ")
	if err != nil {
		return err
	}
	// The report is appended as the last member, to spare two copies of it.
	body := bytes.NewBuffer(append(bytes.TrimSuffix(statement, []byte("\n}")), ",\n  \"report\": "...))
	if err := c.Report.WriteJSON(body); err != nil {
		return err
	}
	body.WriteString("}\n")
	return json.NewEncoder(w).Encode(wrap(body.Bytes(), key))
}

// Read opens a certificate that key has signed. Whether its claims follow
// from its evidence is for reports.Verify to say.
func Read(path string, key ed25519.PublicKey) (*Certificate, error) {
	return stored.Read(path, func(data []byte) (*Certificate, error) { return open(data, key) })
}

func open(data []byte, key ed25519.PublicKey) (*Certificate, error) {
	body, err := unwrap(data, key)
	if err != nil {
		return nil, err
	}
	p := payload{Certificate: &Certificate{}}
	if err := stored.Decode("certificate", body, reports.FormatVersion, reports.Schemas()["certificate"], &p); err != nil {
		return nil, err
	}
	if p.Report, err = reports.Parse(p.Evidence); err != nil {
		return nil, err
	}
	if p.Suite != p.Report.Suite || p.FormatVersion != p.Report.FormatVersion {
		return nil, fmt.Errorf("%w: it and its certificate name different suites or formats", reports.ErrInconsistent)
	}
	return p.Certificate, nil
}

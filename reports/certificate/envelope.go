package certificate

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"errors"
	"fmt"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/mcpconform/mcpconform/reports/internal/stored"
)

// mostSignatures bounds the work, since each one is checked against the whole payload.
const mostSignatures = 16

// unwrap returns an envelope's payload, once a signature by key has been found on it.
func unwrap(data []byte, key ed25519.PublicKey) ([]byte, error) {
	object, err := stored.Object("certificate", data)
	if err != nil {
		return nil, err
	}
	switch kind, _ := object["payloadType"].(string); {
	case kind == "" && object["verdict"] != nil:
		return nil, fmt.Errorf("%w: this is a plain report, which nobody has signed; leave out the key to judge its evidence alone", ErrSignature)
	case kind != payloadType:
		return nil, fmt.Errorf("not an mcpconform certificate: its payloadType is %.100q", kind)
	}
	envelope := dsse.Envelope{PayloadType: payloadType}
	envelope.Payload, _ = object["payload"].(string)
	signatures, _ := object["signatures"].([]any)
	if len(signatures) > mostSignatures {
		return nil, fmt.Errorf("the certificate has more than %d signatures", mostSignatures)
	}
	for _, signature := range signatures {
		members, _ := signature.(map[string]any)
		sig, _ := members["sig"].(string)
		// The keyid is dropped: it is an unsigned hint, which other tools spell in other ways.
		envelope.Signatures = append(envelope.Signatures, dsse.Signature{Sig: sig})
	}
	verifier, err := dsse.NewEnvelopeVerifier(verifyingKey{key})
	if err != nil {
		return nil, err
	}
	_, body, err := verifier.VerifyAndDecode(context.Background(), &envelope)
	switch {
	case errors.Is(err, dsse.ErrNoSignature):
		return nil, fmt.Errorf("%w: the certificate has none", ErrSignature)
	case err != nil:
		return nil, fmt.Errorf("%w for the key %s: another key signed the certificate, or it was changed afterwards", ErrSignature, Fingerprint(key))
	}
	return body, nil
}

type signingKey struct{ private ed25519.PrivateKey }

func (k signingKey) KeyID() (string, error) { return dsse.SHA256KeyID(k.private.Public()) }

func (k signingKey) Sign(_ context.Context, data []byte) ([]byte, error) {
	return ed25519.Sign(k.private, data), nil
}

type verifyingKey struct{ public ed25519.PublicKey }

func (k verifyingKey) KeyID() (string, error)   { return dsse.SHA256KeyID(k.public) }
func (k verifyingKey) Public() crypto.PublicKey { return k.public }

func (k verifyingKey) Verify(_ context.Context, data, signature []byte) error {
	if !ed25519.Verify(k.public, data, signature) {
		return ErrSignature
	}
	return nil
}

package certificate

import (
	"crypto/ed25519"
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/reports/internal/stored"
)

const payloadType = "application/vnd.mcpconform.certificate+json"

// mostSignatures bounds the work, since each one is checked against the whole payload.
const mostSignatures = 16

func wrap(body []byte, key ed25519.PrivateKey) dsse.Envelope {
	encode := base64.StdEncoding.EncodeToString
	signature := dsse.Signature{KeyID: Fingerprint(key.Public().(ed25519.PublicKey)), Sig: encode(ed25519.Sign(key, dsse.PAE(payloadType, body)))}
	return dsse.Envelope{PayloadType: payloadType, Payload: encode(body), Signatures: []dsse.Signature{signature}}
}

// unwrap returns an envelope's payload, once a signature by key has been found on it.
func unwrap(data []byte, key ed25519.PublicKey) ([]byte, error) {
	envelope, err := stored.Object("certificate", data)
	signatures := jsonvalue.Array(envelope["signatures"])
	switch kind, _ := envelope["payloadType"].(string); {
	case err != nil:
		return nil, err
	case kind == "" && envelope["verdict"] != nil:
		return nil, fmt.Errorf("%w: this is a plain report, which nobody has signed; leave out the key to judge its evidence alone", ErrSignature)
	case kind != payloadType:
		return nil, fmt.Errorf("not an mcpconform certificate: its payloadType is %.100q", kind)
	case len(signatures) == 0:
		return nil, fmt.Errorf("%w: the certificate has none", ErrSignature)
	case len(signatures) > mostSignatures:
		return nil, fmt.Errorf("the certificate has more than %d signatures", mostSignatures)
	}
	body := decodeBase64(envelope["payload"])
	signed := dsse.PAE(payloadType, body)
	for _, signature := range signatures {
		// The keyid plays no part: it is an unsigned hint, which other tools spell in other ways.
		if ed25519.Verify(key, signed, decodeBase64(jsonvalue.Object(signature)["sig"])) {
			return body, nil
		}
	}
	return nil, fmt.Errorf("%w for the key %s: another key signed the certificate, or it was changed afterwards", ErrSignature, Fingerprint(key))
}

// decodeBase64 takes either alphabet, as DSSE demands. It gives nil for anything else.
func decodeBase64(value any) []byte {
	text, _ := value.(string)
	data, err := base64.StdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/").Replace(text))
	if err != nil {
		return nil
	}
	return data
}

package certificate

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"

	"github.com/secure-systems-lab/go-securesystemslib/dsse"

	"github.com/mcpconform/mcpconform/reports/internal/stored"
)

// ReadPrivateKey opens an unencrypted Ed25519 key in PKCS #8 PEM.
func ReadPrivateKey(path string) (ed25519.PrivateKey, error) {
	return readKey[ed25519.PrivateKey](path, "PRIVATE KEY", x509.ParsePKCS8PrivateKey, "openssl genpkey -algorithm ed25519 -out key.pem")
}

// ReadPublicKey opens an Ed25519 public key in PEM.
func ReadPublicKey(path string) (ed25519.PublicKey, error) {
	return readKey[ed25519.PublicKey](path, "PUBLIC KEY", x509.ParsePKIXPublicKey, "openssl pkey -in key.pem -pubout -out key.pub")
}

func readKey[Key any](path, label string, parse func([]byte) (any, error), recipe string) (key Key, err error) {
	rest, err := stored.ReadFile(path)
	if err != nil {
		return key, err
	}
	found := "no PEM block"
	for block, rest := pem.Decode(rest); block != nil; block, rest = pem.Decode(rest) {
		if found = fmt.Sprintf("a PEM block of type %.40q", block.Type); block.Type != label {
			continue
		}
		parsed, err := parse(block.Bytes)
		if key, ok := parsed.(Key); ok {
			return key, nil
		}
		if found = "a key of another algorithm"; err != nil {
			found = "a damaged or unknown key"
		}
	}
	return key, fmt.Errorf("%s holds %s, not an Ed25519 %s; such a file comes from: %s", path, found, label, recipe)
}

// Fingerprint names a key as the envelope's keyid does, in the style of OpenSSH.
func Fingerprint(key ed25519.PublicKey) string {
	id, _ := dsse.SHA256KeyID(key) // It fails only for a key of the wrong length.
	return id
}

package web

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
)

// TLS is how the server is trusted and how the client proves itself.
type TLS struct {
	// CAFile holds PEM certificates to trust in place of the system's, as curl's --cacert does.
	CAFile string
	// CertFile and KeyFile are a PEM client certificate; KeyFile defaults to CertFile.
	CertFile, KeyFile string
	Insecure          bool
}

func (t TLS) config() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: t.Insecure} // Only with --insecure.
	if t.CAFile != "" {
		pem, err := os.ReadFile(t.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--cacert: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("--cacert: %s holds no PEM certificate", t.CAFile)
		}
	}
	if t.CertFile == "" {
		if t.KeyFile != "" {
			return nil, errors.New("--key needs --cert")
		}
		return config, nil
	}
	certificate, err := tls.LoadX509KeyPair(t.CertFile, cmp.Or(t.KeyFile, t.CertFile))
	if err != nil {
		return nil, fmt.Errorf("--cert and --key: %w", err)
	}
	config.Certificates = []tls.Certificate{certificate}
	return config, nil
}

func (t TLS) curlFlags() []string {
	var flags []string
	if t.Insecure {
		flags = append(flags, "--insecure")
	}
	for _, file := range [][2]string{{"--cacert", t.CAFile}, {"--cert", t.CertFile}, {"--key", t.KeyFile}} {
		if file[1] != "" {
			flags = append(flags, file[0], Quote(file[1]))
		}
	}
	return flags
}

package main

import (
	"cmp"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"os"
	"strconv"
)

// usualItems is how many of each item the server behind a report of the usual size lists.
const usualItems = 20

func (b *bench) measureCLI() error {
	private, public, err := b.writeKeys()
	if err != nil {
		return err
	}
	fixed := func(name, want string, args ...string) feature {
		return feature{name: name, prepare: func(int) (attempt, error) { return b.invoke(holds(want), args...), nil }}
	}
	onReport := func(name string, use func(report string) (attempt, error)) feature {
		return feature{name, usualItems, "of each item", func(size int) (attempt, error) {
			report, err := b.reportFile(size)
			if err != nil {
				return attempt{}, err
			}
			return use(report)
		}}
	}
	certify := func(report, out string) attempt {
		return b.invoke(holds("payloadType"), "certify", report, "--key", private, "--vendor", "V", "--product", "P", "--version", "1", "--out", out)
	}
	check := func(name, want string, flags ...string) feature {
		return feature{name, usualItems, "of each item", b.onMock(catalogue, func(url string, size int) attempt {
			return b.invoke(holds(want), append(checkEveryItem(url, "all", size), flags...)...)
		})}
	}
	return b.timeFeatures("CLI", []feature{
		fixed("`version`", "mcpconform version", "version"),
		fixed("`list`", "models.list", "list"),
		fixed("`schemas openapi`", "/model/infer", "schemas", "openapi"),
		{"`mock --config`, to the first answer", 500, "answers", b.startWith(scriptedAnswers)},
		{"`mock --config`, to the first answer", 500, "of each item", b.startWith(catalogue)},
		check("`check URL`", "PASS"),
		check("`check URL --report json`", `"pass"`, "--report", "json=-"),
		check("`check URL --report junit`", "</testsuites>", "--report", "junit=-"),
		check("`check URL --report markdown`", "passed", "--report", "markdown=-"),
		check("`check URL --report html`", "</html>", "--report", "html=-"),
		{"`check URL`, JSON-RPC", usualItems, "of each item", b.onMock(catalogue, func(url string, size int) attempt {
			return b.invoke(holds(" passed"), checkEveryItem(url+"/mcp", "state", size)...)
		})},
		fixed("`check --stdio`", " passed", "check", "--allow", "state", "--stdio", "'"+b.path("mcpconform")+"' mock --stdio --instant --quiet"),
		onReport("`diff`", func(report string) (attempt, error) {
			return b.invoke(holds(" 0 regressions"), "diff", report, report), nil
		}),
		onReport("`verify` a report", func(report string) (attempt, error) {
			return b.invoke(holds("core"), "verify", report, "--require", "core"), nil
		}),
		onReport("`certify`", func(report string) (attempt, error) { return certify(report, "-"), nil }),
		onReport("`verify` a certificate", func(report string) (attempt, error) {
			certificate := report + ".certificate"
			_, err := certify(report, certificate).do()
			return b.invoke(holds("core"), "verify", certificate, "--key", public, "--require", "core"), err
		}),
	})
}

// invoke times one mcpconform process, from exec to exit.
func (b *bench) invoke(verify func([]byte) error, args ...string) attempt {
	return attempt{func() ([]byte, error) { return b.cli(args...) }, verify}
}

// startWith prepares an attempt that starts a mock with a configuration of the feature's size.
func (b *bench) startWith(config func(size int) string) func(int) (attempt, error) {
	return func(size int) (attempt, error) {
		file, err := b.write(config(size))
		return attempt{func() ([]byte, error) {
			mock, err := b.start(mockWith("--config", file))
			if err != nil {
				return nil, err
			}
			defer mock.stop()
			return send(http.MethodGet, mock.url()+"/status", nil)
		}, holds("running")}, err
	}
}

// checkEveryItem lifts the cap on items above the catalogue's size, leaving room for the built-in ones.
func checkEveryItem(url, allow string, size int) []string {
	return []string{"check", url, "--allow", allow, "--max-items", strconv.Itoa(2 * size)}
}

// reportFile is the JSON report on a mock with a catalogue of that size.
func (b *bench) reportFile(size int) (string, error) {
	file := b.path(fmt.Sprintf("report-%d.json", size))
	if _, err := os.Stat(file); err == nil {
		return file, nil
	}
	mock, err := b.configured(catalogue(size))
	if err != nil {
		return "", err
	}
	_, err = b.cli(append(checkEveryItem(mock.url(), "all", size), "--report", "json="+file)...)
	return file, err
}

// writeKeys makes the PEM files of a key pair.
func (b *bench) writeKeys() (private, public string, err error) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	privateDER, privateErr := x509.MarshalPKCS8PrivateKey(key)
	publicDER, publicErr := x509.MarshalPKIXPublicKey(key.Public())
	if err := cmp.Or(privateErr, publicErr); err != nil {
		return "", "", err
	}
	private, privateErr = b.write(string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: privateDER})))
	public, publicErr = b.write(string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: publicDER})))
	return private, public, cmp.Or(privateErr, publicErr)
}

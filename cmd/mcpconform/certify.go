package main

import (
	"crypto/ed25519"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/reports/certificate"
	"github.com/mcpconform/mcpconform/suite"
)

type certifyOptions struct {
	subject                     certificate.Subject
	keyPath, outPath, badgePath string
}

func certifyCommand() *cobra.Command {
	var o certifyOptions
	cmd := &cobra.Command{
		Use:   "certify REPORT.json",
		Short: "Sign a certificate of the profiles that a JSON report supports",
		Long: "Sign a certificate of the profiles that a JSON report supports.\n\n" +
			"The certificate holds the whole report. Nothing is signed unless the report's\n" +
			"evidence gives the same results when judged again, and earns at least one claim.",
		Example: "  openssl genpkey -algorithm ed25519 -out key.pem\n" +
			"  mcpconform certify report.json --key key.pem --vendor Example --product Gateway --version 2.1 --badge badge.svg",
		Args: fileArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return rejectIfEdited(cmd, o.run(cmd, args[0])) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.keyPath, "key", "", "your Ed25519 private key, a PEM `FILE`")
	flags.StringVar(&o.subject.Vendor, "vendor", "", "`NAME` of who makes the claims")
	flags.StringVar(&o.subject.Product, "product", "", "`NAME` of the server that was checked")
	flags.StringVar(&o.subject.Version, "version", "", "the product's `VERSION`")
	flags.StringVarP(&o.outPath, "out", "o", "certificate.json", "`FILE` for the certificate, or - for stdout")
	flags.StringVar(&o.badgePath, "badge", "", "also write an SVG badge to `FILE`")
	for _, name := range []string{"key", "vendor", "product", "version"} {
		cobra.CheckErr(cmd.MarkFlagRequired(name))
	}
	return cmd
}

func (o *certifyOptions) run(cmd *cobra.Command, path string) error {
	files := fileSet{}
	files.read("the report", path)
	files.read("--key", o.keyPath)
	err := files.write("--out", o.outPath)
	if err == nil && o.badgePath != "" {
		err = files.write("--badge", o.badgePath)
	}
	if err != nil {
		return err
	}
	key, err := certificate.ReadPrivateKey(o.keyPath)
	if err != nil {
		return err
	}
	report, err := reports.Read(path)
	if err != nil {
		return err
	}
	verification, err := reports.Verify(report, report.Claims(), suite.Rejudge)
	if err != nil {
		return err
	}
	if verification.Judged.Earlier != nil {
		// What was true by an earlier edition is not signed today.
		report = verification.Report()
	}
	c, err := certificate.New(o.subject, report, time.Now())
	if err != nil {
		return err
	}
	if err := showVerification(files.console(cmd), verification); err != nil {
		return err
	}
	switch {
	case verification.Verdict() != reports.Pass:
		return reject(cmd, "nothing was signed: the report does not verify")
	case len(c.Earned()) == 0:
		return reject(cmd, "nothing was signed: the report earns no claim")
	}
	if err := writeFile(cmd, o.outPath, func(w io.Writer) error { return c.Sign(w, key) }); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote %s, signed with the key %s.\n", o.outPath, certificate.Fingerprint(key.Public().(ed25519.PublicKey)))
	if o.badgePath == "" {
		return nil
	}
	return writeFile(cmd, o.badgePath, c.WriteBadge)
}

package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/reports/certificate"
	"github.com/mcpconform/mcpconform/suite"
)

type verifyOptions struct {
	keyPath  string
	required []string
	reports  reportFlags
}

func verifyCommand() *cobra.Command {
	var o verifyOptions
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Check a certificate or a JSON report offline, by judging its evidence again",
		Long: "Check a certificate or a JSON report offline, by judging its evidence again.\n\n" +
			"Exits 0 if the evidence gives what the file states, even if that is a failure:\n" +
			"use --require to demand a claim. Exits 1 if it does not, 2 if the file cannot\n" +
			"be read, and 3 if this build does not know its edition of the checks.\n\n" +
			"A file of an earlier edition is held to that edition. Corrections since are\n" +
			"listed, and the claims shown, --require and --report go by them.",
		Example: "  mcpconform verify certificate.json --key vendor.pub --require core,text:strict\n" +
			"  mcpconform verify report.json --report html=report.html",
		Args: fileArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return rejectIfEdited(cmd, o.run(cmd, args[0])) },
	}
	cmd.Flags().StringVar(&o.keyPath, "key", "", "the vendor's Ed25519 public key, a PEM `FILE`; a certificate needs it")
	cmd.Flags().StringSliceVar(&o.required, "require", nil, "exit 1 unless each `PROFILE` or PROFILE:strict is claimed")
	o.reports.addFlag(cmd)
	return cmd
}

func (o *verifyOptions) run(cmd *cobra.Command, path string) error {
	files := fileSet{}
	files.read("the file to verify", path)
	files.read("--key", o.keyPath)
	if err := cmp.Or(refuseEmpty(cmd, "key", "require"), o.reports.reserve(files)); err != nil {
		return err
	}
	report, claims, facts, err := o.open(path)
	if err != nil {
		return err
	}
	verification, err := reports.Verify(report, claims, suite.Rejudge)
	if err != nil {
		return err
	}
	unmet, err := unmetRequirements(o.required, verification.Judged)
	if err != nil {
		return err
	}
	if verification.Verdict() == reports.Pass {
		err = o.reports.write(cmd, verification.Report())
	} else if len(o.reports) > 0 {
		defer cmd.PrintErrln("mcpconform: no report was written, since the file does not verify")
	}
	if err := errors.Join(err, showVerification(files.console(cmd), verification, facts...)); err != nil {
		return err
	}
	if verification.Verdict() == reports.Pass && len(unmet) > 0 {
		return reject(cmd, "required, but not claimed: "+strings.Join(unmet, ", "))
	}
	return exitWith(verification.Verdict())
}

func (o *verifyOptions) open(path string) (*reports.Report, []reports.Claim, []render.Fact, error) {
	if o.keyPath == "" {
		report, err := reports.Read(path)
		if err != nil {
			return nil, nil, nil, err
		}
		return report, report.Claims(), []render.Fact{{Label: "signed", Text: "by nobody: this is a plain report"}}, nil
	}
	key, err := certificate.ReadPublicKey(o.keyPath)
	if err != nil {
		return nil, nil, nil, err
	}
	c, err := certificate.Read(path, key)
	if err != nil {
		return nil, nil, nil, err
	}
	return c.Report, c.Claims, []render.Fact{
		{Label: "vendor", Text: c.Vendor},
		{Label: "product", Text: c.Product + " " + c.Version},
		{Label: "signed", Text: c.IssuedAt.Format(time.DateOnly) + ", with the key " + certificate.Fingerprint(key)},
	}, nil
}

func showVerification(w io.Writer, v *reports.Verification, facts ...render.Fact) error {
	return terminalFor(w).WriteVerification(w, render.Verification{
		Verdict: v.Verdict(), Stated: v.Stated, Judged: &v.Judged.Report,
		Differences: v.Differences, Corrections: v.Corrections, NotCovered: v.NotCovered,
	}, facts...)
}

func unmetRequirements(required []string, report *reports.Report) (unmet []string, err error) {
	claims := report.Claims()
	// A profile that is newer than the report is no mistake, and is not claimed.
	for _, check := range suite.Checks(report.Protocol) {
		if !slices.ContainsFunc(claims, func(c reports.Claim) bool { return c.Profile == check.Profile }) {
			claims = append(claims, reports.Claim{Profile: check.Profile, Standing: reports.Withheld})
		}
	}
	profiles := lists.Map(claims, func(c reports.Claim) string { return c.Profile })
	for _, requirement := range required {
		profile, level, levelled := strings.Cut(strings.ToLower(strings.TrimSpace(requirement)), ":")
		i := slices.Index(profiles, profile)
		switch standing := reports.Standing(level); {
		case i < 0:
			return nil, fmt.Errorf("--require %q: the profiles are %s", requirement, strings.Join(profiles, ", "))
		case levelled && standing != reports.Conformant && standing != reports.Strict:
			return nil, fmt.Errorf("--require %q: the levels are conformant and strict", requirement)
		case !claims[i].Earned(), standing == reports.Strict && claims[i].Standing != standing:
			unmet = append(unmet, requirement)
		}
	}
	return unmet, nil
}

// rejectIfEdited tells a file that was tampered with (exit 1) from one that cannot be read (exit 2).
func rejectIfEdited(cmd *cobra.Command, err error) error {
	if errors.Is(err, reports.ErrInconsistent) || errors.Is(err, certificate.ErrSignature) {
		return reject(cmd, err.Error())
	}
	return err
}

func reject(cmd *cobra.Command, why string) error {
	cmd.PrintErrln("mcpconform:", render.Printable(why))
	return exitCode(reports.Fail.ExitCode())
}

package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/credentials"
	"github.com/mcpconform/mcpconform/internal/files"
	"github.com/mcpconform/mcpconform/suite"
)

// credentialOptions gathers headers and a token. No error quotes a value.
type credentialOptions struct {
	token, tokenFile string
	headers          []string
}

func (o *credentialOptions) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.token, "token", "", "send this bearer `TOKEN` (default: $MCPCONFORM_TOKEN)")
	flags.StringVar(&o.tokenFile, "token-file", "", "read the bearer token from `FILE`")
	flags.StringArrayVarP(&o.headers, "header", "H", nil, "send the `HEADER` 'Name: value', or those in @FILE; $"+credentials.HeaderVariable+"X_API_KEY sets X-Api-Key")
	cmd.MarkFlagsMutuallyExclusive("token", "token-file")
}

func (o *credentialOptions) applyTo(c *suite.Config) (err error) {
	c.Header, c.Token = http.Header{}, o.token
	for _, typed := range o.headers {
		if path, fromFile := strings.CutPrefix(typed, "@"); fromFile {
			err = addHeaderFile(c.Header, path)
		} else if !addHeader(c.Header, typed) {
			err = errors.New("--header needs the form 'Name: value'")
		}
		if err != nil {
			return err
		}
	}
	if o.tokenFile != "" {
		text, err := files.ReadText(o.tokenFile, files.MaxSize)
		if err != nil {
			return fmt.Errorf("--token-file: %w", err)
		}
		if c.Token = string(text); strings.TrimSpace(c.Token) == "" {
			return fmt.Errorf("--token-file: %s is empty", o.tokenFile)
		}
	}
	c.Token = credentials.FromEnvironment(c.Header, c.Token)
	return nil
}

func addHeader(header http.Header, line string) bool {
	name, value, found := strings.Cut(line, ":")
	if found {
		header.Add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return found
}

func addHeaderFile(header http.Header, path string) error {
	text, err := files.ReadText(path, files.MaxSize)
	if err != nil {
		return fmt.Errorf("--header: %w", err)
	}
	for i, line := range strings.Split(string(text), "\n") {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !addHeader(header, line) {
			return fmt.Errorf("%s:%d: a header needs the form 'Name: value'", path, i+1)
		}
	}
	return nil
}

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/suite"
)

func addOAuthFlags(flags *pflag.FlagSet, c *suite.Config) {
	flags.BoolVar(&c.OAuth, "oauth", false, "log in with OAuth: in a browser, or by client credentials with $MCPCONFORM_OAUTH_SECRET")
	flags.StringVar(&c.OAuthClient, "oauth-client", "", "`ID` of a registered client, or the URL of its metadata document (default: register one)")
	flags.StringVar(&c.OAuthIssuer, "oauth-issuer", "", "`URL` of the authorization server to use; a client secret goes to no other")
	flags.StringSliceVar(&c.OAuthScopes, "oauth-scope", nil, "ask for this `SCOPE`, not for those that the server names")
	flags.StringVar(&c.OAuthRedirect, "oauth-redirect", "", "loopback `URL` to which the browser comes back (default: a free port)")
}

// prepareOAuth takes the secrets from the environment, as flags would show them to other users.
func prepareOAuth(cmd *cobra.Command, c *suite.Config) {
	c.OAuthSecret, c.OtherAudienceToken = os.Getenv("MCPCONFORM_OAUTH_SECRET"), os.Getenv("MCPCONFORM_OTHER_AUDIENCE_TOKEN")
	say := func(words string) {
		if terminalWidth(cmd.ErrOrStderr()) > 0 {
			words = "\r\x1b[K" + words // over the line of progress
		}
		fmt.Fprintln(cmd.ErrOrStderr(), words)
	}
	c.Contacting = func(origin string) { say("OAuth: contacting " + render.Printable(origin)) }
	c.Browse = func(url string) error {
		say("OAuth: log in at " + render.Printable(url))
		openers := map[string]string{"darwin": "open", "windows": "rundll32 url.dll,FileProtocolHandler"}
		words := strings.Fields(cmp.Or(strings.TrimSpace(os.Getenv("BROWSER")), openers[runtime.GOOS], "xdg-open"))
		// Without a browser, the person has the address. One that starts here outlives the run.
		go func() { _ = exec.Command(words[0], append(words[1:], url)...).Run() }()
		return nil
	}
}

// refuseUnusedOAuth keeps a forgotten --oauth from going unnoticed.
func refuseUnusedOAuth(flags *pflag.FlagSet, c *suite.Config) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if strings.HasPrefix(flag.Name, "oauth-") && !c.OAuth {
			err = fmt.Errorf("--%s needs --oauth", flag.Name)
		}
	})
	return err
}

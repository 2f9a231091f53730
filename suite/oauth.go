package suite

import (
	"errors"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/oauth"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

func (c *Config) validateOAuth() error {
	back := oauth.Address(c.OAuthRedirect)
	switch {
	case !c.OAuth:
	case c.Stdio != "" || c.Protocol == reports.Control:
		return errors.New("--oauth is for a Model Context Protocol server that is reached over HTTP")
	case c.OAuthSecret != "" && c.OAuthClient == "":
		return errors.New("a client secret needs the client's id; give it with --oauth-client")
	case c.OAuthIssuer != "" && oauth.Address(c.OAuthIssuer) == nil:
		return errors.New("--oauth-issuer is a URL, such as https://login.example.com")
	case c.OAuthRedirect != "" && (back == nil || back.Scheme != "http" || back.Port() == "" || !oauth.Loopback(back)):
		return errors.New("--oauth-redirect is a loopback URL with a port, such as http://127.0.0.1:8976/callback")
	}
	return nil
}

// logIn has the client get its tokens as the configuration says.
func (c *Config) logIn(client *web.Client, target *web.Target, options runOptions) *oauth.Login {
	login := oauth.New(oauth.Options{
		Target: oauth.Address(target.String()), Client: c.OAuthClient, Secret: c.OAuthSecret, Issuer: c.OAuthIssuer,
		Scopes: c.OAuthScopes, Redirect: c.OAuthRedirect, Browse: c.Browse, Contacting: c.Contacting,
		Transport: client.RoundTripper(), Timeout: options.patience.Timeout, Secrets: options.Secrets,
	})
	client.LogInWith(login)
	return login
}

func noteLogin(run *engine.Run, login *oauth.Login) {
	if run != nil {
		for _, note := range login.Notes() {
			run.Note(note)
		}
	}
}

package web

import (
	"context"
	"errors"
	"net/http"

	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// NoTokenYet is the Authorization header of a target whose tokens come from a Login.
const NoTokenYet = "Bearer "

// maxRenewals is how often one request is sent again: once for a token, and once for more scopes.
const maxRenewals = 2

// Login gets the tokens that a target asks for.
type Login interface {
	// Token is the one to send now. It is empty until the target has asked for one.
	Token(ctx context.Context) string
	// Answered is told what a token got, and reports whether there is now a better one to try.
	Answered(ctx context.Context, token string, answer *reports.Response) (again bool)
	// Visit is asked before each request to another origin.
	Visit(address string) error
}

// LogInWith has the client take the user's token from a login.
func (c *Client) LogInWith(login Login) { c.login = login }

// RoundTripper has the client's TLS and proxy settings, and none of the user's headers.
func (c *Client) RoundTripper() http.RoundTripper { return c.single }

func (c *Client) logsIn(req *engine.Request) bool {
	return c.login != nil && req.Credentials == engine.UsersCredentials && req.Origin == "" && req.Header["Authorization"] == nil
}

func (c *Client) token(ctx context.Context, req *engine.Request) string {
	if !c.logsIn(req) {
		return ""
	}
	return c.login.Token(ctx)
}

func (c *Client) mayVisit(req *engine.Request) error {
	switch {
	case req.Origin == "":
		return nil
	case c.login == nil:
		return errors.New("only --oauth lets the suite contact another origin")
	}
	return c.login.Visit(req.Origin)
}

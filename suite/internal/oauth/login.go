package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

// maxLogins bounds how often a server can send a person to the browser.
const maxLogins = 4

// Options are the user's choices, which suite.Config explains.
type Options struct {
	Target                           *url.URL
	Client, Secret, Issuer, Redirect string
	Scopes                           []string
	Browse                           func(url string) error
	Contacting                       func(origin string)

	Transport http.RoundTripper
	Timeout   time.Duration
	// Secrets learns each token, code and secret.
	Secrets *redact.Secrets
}

// Login gets and renews the tokens of one run. None of its requests is recorded. It is safe for concurrent use.
type Login struct {
	Options
	*visits
	client *http.Client

	// mu is held during a login, so that all requests wait for the one token.
	mu    sync.Mutex
	token *oauth2.Token
	// accepted is set once the target has not refused the token. If it never was, another like it would fare no better.
	accepted bool
	renewAt  time.Time
	// grant gets the next token without a person. It is nil where that cannot be done.
	grant *clientcredentials.Config
	// asked holds every scope that has been asked for.
	asked    []string
	logins   int
	problems []string
}

// New returns a login that does nothing until the target asks for a token.
func New(options Options) *Login {
	options.Secrets.Add("secret", options.Secret)
	v := &visits{target: options.Target, next: options.Transport, announce: options.Contacting}
	return &Login{Options: options, visits: v, client: &http.Client{Transport: v, Timeout: options.Timeout, CheckRedirect: withinOrigin}}
}

// Token implements web.Login.
func (l *Login) Token(ctx context.Context) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.renewAt.IsZero() && time.Now().After(l.renewAt) {
		l.renew(ctx)
	}
	return l.current()
}

func (l *Login) current() string { return cmp.Or(l.token, &oauth2.Token{}).AccessToken }

// Answered implements web.Login.
func (l *Login) Answered(ctx context.Context, token string, answer *reports.Response) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	challenge := ParseChallenge(answer.Header.Values("WWW-Authenticate")...)
	unauthorized := answer.Status == http.StatusUnauthorized
	lacksScope := answer.Status == http.StatusForbidden && challenge.Error == "insufficient_scope"
	switch {
	case token != l.current():
		return unauthorized || lacksScope
	case unauthorized && token == "":
		return l.logins == 0 && l.logIn(ctx, challenge)
	case unauthorized:
		return l.accepted && (l.renew(ctx) || l.logIn(ctx, challenge))
	}
	l.accepted = true
	unasked := func(scope string) bool { return !slices.Contains(l.asked, scope) }
	return lacksScope && len(l.Scopes) == 0 && slices.ContainsFunc(strings.Fields(challenge.Scope), unasked) && l.logIn(ctx, challenge)
}

func (l *Login) logIn(ctx context.Context, challenge Challenge) bool {
	if l.logins == maxLogins {
		return false
	}
	l.logins++
	l.accepted = false
	l.asked = lists.Distinct(append(l.asked, strings.Fields(challenge.Scope)...))
	return l.succeeded("log in", l.authorize(context.WithValue(ctx, oauth2.HTTPClient, l.client), challenge))
}

func (l *Login) authorize(ctx context.Context, challenge Challenge) error {
	resource, issuer, err := l.discover(ctx, challenge)
	if err != nil {
		return err
	}
	if len(l.Scopes) > 0 {
		l.asked = l.Scopes
	} else if len(l.asked) == 0 {
		l.asked = resource.ScopesSupported
	}
	if l.Secret == "" || l.Redirect != "" {
		return l.inBrowser(ctx, resource.Resource, issuer)
	}
	grant := &clientcredentials.Config{
		ClientID: l.Client, ClientSecret: l.Secret, TokenURL: issuer.TokenEndpoint,
		Scopes: l.asked, EndpointParams: url.Values{"resource": {resource.Resource}},
	}
	token, err := grant.Token(ctx)
	if err == nil {
		l.keep(token, grant)
	}
	return err
}

// renew gets another token as the last was got, or for its refresh token.
func (l *Login) renew(ctx context.Context) bool {
	grant := l.grant
	if l.grant, l.renewAt = nil, (time.Time{}); grant == nil {
		return false
	}
	token, err := grant.Token(context.WithValue(ctx, oauth2.HTTPClient, l.client))
	if err == nil {
		l.keep(token, grant)
	}
	return l.succeeded("renew its token", err)
}

func (l *Login) keep(token *oauth2.Token, grant *clientcredentials.Config) {
	l.Secrets.Add("token", token.AccessToken)
	l.Secrets.Add("token", token.RefreshToken)
	l.token, l.grant, l.accepted, l.renewAt = token, grant, false, time.Time{}
	if !token.Expiry.IsZero() {
		l.renewAt = time.Now().Add(time.Until(token.Expiry) / 4 * 3)
	}
	if grant != nil && grant.EndpointParams.Has("refresh_token") && token.RefreshToken != "" {
		grant.EndpointParams.Set("refresh_token", token.RefreshToken)
	}
}

func (l *Login) succeeded(doing string, err error) bool {
	// The library's own message has the whole answer, which may hold a token.
	if refusal, ok := errors.AsType[*oauth2.RetrieveError](err); ok {
		err = fmt.Errorf("the token endpoint answered %s", strings.TrimSpace(fmt.Sprint(refusal.Response.StatusCode, " ", refusal.ErrorCode, " ", refusal.ErrorDescription)))
	}
	if err != nil {
		l.problems = append(l.problems, fmt.Sprintf("--oauth could not %s: %.500s.", doing, l.Secrets.Text(err.Error())))
	}
	return err == nil
}

// Notes say in a report whom the run contacted, and what went wrong.
func (l *Login) Notes() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	notes := slices.Clone(l.problems)
	if l.logins == 0 {
		notes = append(notes, "The server did not ask for a token, so --oauth did not log in.")
	}
	if origins := l.visited(); len(origins) > 0 {
		notes = append(notes, "With --oauth, the run also contacted "+strings.Join(origins, ", ")+".")
	}
	return notes
}

package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

const (
	defaultRedirect = "http://127.0.0.1:0/callback"
	personPatience  = 5 * time.Minute
	// OfflineAccess is the scope with which a client asks for a refresh token.
	OfflineAccess = "offline_access"
)

// inBrowser gets a token by the authorization code grant, with PKCE.
func (l *Login) inBrowser(ctx context.Context, resource string, issuer *oauthex.AuthServerMeta) error {
	switch {
	case l.Browse == nil:
		return errors.New("there is no browser to log in with; set Browse, or give a client and its secret")
	case !slices.Contains(issuer.CodeChallengeMethodsSupported, "S256"):
		return errors.New("the authorization server does not say that it supports PKCE with S256")
	}
	if err := l.Visit(issuer.AuthorizationEndpoint); err != nil {
		return err
	}
	back := Address(cmp.Or(l.Redirect, defaultRedirect))
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", back.Host)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	back.Host = net.JoinHostPort(back.Hostname(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))

	client := &oauth2.Config{
		ClientID: l.Client, ClientSecret: l.Secret, RedirectURL: back.String(), Scopes: l.asked,
		Endpoint: oauth2.Endpoint{AuthURL: issuer.AuthorizationEndpoint, TokenURL: issuer.TokenEndpoint},
	}
	state, verifier, audience := rand.Text(), oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", resource)
	parameters := []oauth2.AuthCodeOption{oauth2.S256ChallengeOption(verifier), audience}
	// Alone, this scope would take the place of the default ones. OpenID Connect grants it only with the prompt.
	if len(l.asked) > 0 && slices.Contains(issuer.ScopesSupported, OfflineAccess) {
		client.Scopes = slices.Compact(slices.Sorted(slices.Values(append([]string{OfflineAccess}, l.asked...))))
		parameters = append(parameters, oauth2.ApprovalForce)
	}
	if err = l.register(ctx, client, issuer); err != nil {
		return err
	}
	answer, err := l.await(ctx, listener, client.AuthCodeURL(state, parameters...), state)
	if err != nil {
		return err
	}
	l.Secrets.Add("code", answer.Get("code"))
	l.Secrets.Add("verifier", verifier)
	switch {
	// RFC 9207: an answer from another issuer is not even read for its error.
	case (answer.Has("iss") || issuer.AuthorizationResponseIssParameterSupported) && answer.Get("iss") != issuer.Issuer:
		return fmt.Errorf("the browser came back with iss %.200q, not %.200q", answer.Get("iss"), issuer.Issuer)
	case answer.Has("error"):
		return fmt.Errorf("the authorization server answered %s", strings.TrimSpace(answer.Get("error")+" "+answer.Get("error_description")))
	}
	token, err := client.Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(verifier), audience)
	if err == nil {
		l.keep(token, refreshGrant(client, token, resource))
	}
	return err
}

// refreshGrant stands in for the library's own refresh, which cannot send the resource.
func refreshGrant(client *oauth2.Config, token *oauth2.Token, resource string) *clientcredentials.Config {
	if token.RefreshToken == "" {
		return nil
	}
	return &clientcredentials.Config{
		ClientID: client.ClientID, ClientSecret: client.ClientSecret, TokenURL: client.Endpoint.TokenURL, AuthStyle: client.Endpoint.AuthStyle,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {token.RefreshToken}, "resource": {resource}},
	}
}

// register settles who the client is: the user's, known by its id or its metadata document, or else a new one.
func (l *Login) register(ctx context.Context, client *oauth2.Config, issuer *oauthex.AuthServerMeta) error {
	unreadDocument := Address(l.Client) != nil && l.Secret == "" && !issuer.ClientIDMetadataDocumentSupported
	switch {
	case issuer.RegistrationEndpoint != "" && (l.Client == "" || unreadDocument):
		wanted := &oauthex.ClientRegistrationMetadata{
			ClientName: "mcpconform", ApplicationType: "native", RedirectURIs: []string{client.RedirectURL},
			TokenEndpointAuthMethod: "none", GrantTypes: []string{"authorization_code"}, ResponseTypes: []string{"code"},
		}
		if offers(issuer.GrantTypesSupported, "refresh_token") {
			wanted.GrantTypes = append(wanted.GrantTypes, "refresh_token")
		}
		// Some servers grant only the scopes that were registered, and others register only those that they list.
		if offers(issuer.ScopesSupported, client.Scopes...) {
			wanted.Scope = strings.Join(client.Scopes, " ")
		}
		if !offers(issuer.TokenEndpointAuthMethodsSupported, "none") && len(issuer.TokenEndpointAuthMethodsSupported) > 0 {
			wanted.TokenEndpointAuthMethod = issuer.TokenEndpointAuthMethodsSupported[0]
		}
		registered, err := oauthex.RegisterClient(ctx, issuer.RegistrationEndpoint, wanted, l.client)
		if err != nil {
			// The library goes on to quote the answer, which may hold a secret that we never learnt.
			reason, _, _ := strings.Cut(err.Error(), "{")
			return errors.New(strings.TrimRight(reason, ": ("))
		}
		l.Secrets.Add("secret", registered.ClientSecret)
		client.ClientID, client.ClientSecret = registered.ClientID, registered.ClientSecret
	case l.Client == "":
		return errors.New("the authorization server registers no clients; give a client's id, or the URL of its metadata document, with --oauth-client")
	}
	if client.ClientSecret == "" {
		client.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return nil
}

// await shows the page, and returns the query with which the browser comes back.
func (l *Login) await(ctx context.Context, listener net.Listener, page, state string) (url.Values, error) {
	answers := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: l.Timeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the login that mcpconform is waiting for.", http.StatusBadRequest)
			return
		}
		// The whole page is sent before the server can be closed.
		const words = "You can close this page, and go back to mcpconform.\n"
		w.Header().Set("Content-Length", strconv.Itoa(len(words)))
		_, _ = io.WriteString(w, words)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	})}
	go func() { _ = server.Serve(listener) }()
	defer func() { _ = server.Close() }()
	if err := l.Browse(page); err != nil {
		return nil, err
	}
	select {
	case answer := <-answers:
		return answer, nil
	case <-time.After(personPatience):
		return nil, fmt.Errorf("nobody logged in within %s", personPatience)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

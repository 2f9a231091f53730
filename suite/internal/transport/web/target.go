// Package web carries the suite's requests over HTTP.
package web

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	"github.com/mcpconform/mcpconform/suite/internal/redact"
)

// wrongSecret is sent when there is no real one to take a form from.
const wrongSecret = "mcpconform-wrong-credential"

// ordinaryHeaders are the headers whose values are never secret.
var ordinaryHeaders = []string{"Accept", "Accept-Encoding", "Accept-Language", "Content-Type", "Host", "Origin", "User-Agent"}

// Target is where requests go, and what the user adds to each.
type Target struct {
	origin string
	// path is escaped, and as the user gave it.
	path    string
	query   []parameter
	headers []parameter
	// otherAudience is a token that was issued for another server.
	otherAudience string
}

// parameter is a header, or a query parameter as it was typed.
type parameter struct {
	name, value string
	// credential marks what the authentication probes leave out or falsify.
	credential bool
	// shell is set for a secret. It is how a curl line gets the value without showing it.
	shell string
}

// NewTarget reads a URL as people type it, and registers every secret in it and in the headers.
func NewTarget(typed string, header http.Header, secrets *redact.Secrets) (*Target, error) {
	u, err := parseURL(typed)
	if err != nil {
		return nil, err
	}
	t := &Target{origin: u.Scheme + "://" + u.Host, path: u.EscapedPath()}
	if u.User != nil {
		if header.Get("Authorization") != "" {
			return nil, errors.New("the URL holds a user name and a token or Authorization header is set too; give only one")
		}
		password, _ := u.User.Password()
		basic := "Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password))
		t.addHeader("Authorization", basic, secrets)
	}
	for name, values := range header {
		for _, value := range values {
			t.addHeader(http.CanonicalHeaderKey(name), value, secrets)
		}
	}
	slices.SortStableFunc(t.headers, func(a, b parameter) int { return strings.Compare(a.name, b.name) })
	for pair := range strings.SplitSeq(u.RawQuery, "&") {
		t.addQuery(pair, secrets)
	}
	if !t.HasCredentials() {
		// Nothing is named like a credential, so any of it may be one.
		for _, list := range [][]parameter{t.headers, t.query} {
			for i := range list {
				list[i].credential = list[i].shell != ""
			}
		}
	}
	return t, nil
}

// SetOtherAudience gives the token for requests with engine.OtherAudience.
func (t *Target) SetOtherAudience(token string, secrets *redact.Secrets) {
	t.otherAudience = strings.TrimPrefix(strings.TrimSpace(token), "Bearer ")
	secrets.Add("token", t.otherAudience)
}

func (t *Target) addHeader(name, value string, secrets *redact.Secrets) {
	p := parameter{name: name, value: value}
	if !slices.Contains(ordinaryHeaders, name) {
		secrets.Add(name, value)
		p.credential, p.shell = redact.IsCredential(name), variable("HEADER_", name)
		if name == "Authorization" && strings.HasPrefix(value, "Bearer ") {
			p.shell = "Bearer $MCPCONFORM_TOKEN"
		}
	}
	t.headers = append(t.headers, p)
}

func (t *Target) addQuery(pair string, secrets *redact.Secrets) {
	if pair == "" {
		return
	}
	name, value, named := strings.Cut(pair, "=")
	if !named {
		name, value = "", pair
	}
	secrets.Add(name, value)
	if decoded, err := url.QueryUnescape(value); err == nil {
		secrets.Add(name, decoded)
	}
	t.query = append(t.query, parameter{name, value, redact.IsCredential(name), variable("QUERY_", name)})
}

func variable(kind, name string) string {
	return "$MCPCONFORM_" + kind + regexp.MustCompile(`[^A-Z0-9]`).ReplaceAllString(strings.ToUpper(name), "_")
}

// parseURL never quotes the URL in an error, since it may hold secrets.
func parseURL(typed string) (*url.URL, error) {
	typed = strings.TrimSpace(typed)
	scheme, _, found := strings.Cut(typed, "://")
	guess := !found || strings.ContainsAny(scheme, "/?")
	if guess {
		if strings.HasPrefix(typed, ":") {
			typed = "localhost" + typed
		}
		typed = "http://" + typed
	}
	u, err := url.Parse(typed)
	switch {
	case err != nil:
		return nil, errors.New("the URL cannot be read: look for a space, a port that is not a number, or a %, / or # that needs percent-encoding")
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, fmt.Errorf("the URL's scheme is %q; use http or https", u.Scheme)
	case u.Hostname() == "":
		return nil, errors.New("the URL has no host")
	}
	if guess && (u.Port() == "443" || !IsLocal(u.Hostname())) && u.Port() != "80" {
		u.Scheme = "https"
	}
	u.RawQuery = strings.ReplaceAll(u.RawQuery, " ", "%20")
	return u, nil
}

// IsLocal reports whether plain HTTP is a safe guess: elsewhere it could send credentials in the clear.
func IsLocal(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return address.IsLoopback() || address.IsPrivate() || address.IsUnspecified()
	}
	return !strings.Contains(host, ".") || strings.HasSuffix(host, ".localhost")
}

// String is the target's URL without user info or query.
func (t *Target) String() string { return t.origin + t.path }

// HasCredentials reports whether the user gave anything that could be a credential.
func (t *Target) HasCredentials() bool {
	return slices.ContainsFunc(slices.Concat(t.headers, t.query), func(p parameter) bool { return p.credential })
}

// address is a request's URL without the query. It is joined by hand because
// url.JoinPath would collapse the "//" of a raw resource URI.
func (t *Target) address(req *engine.Request) string {
	switch {
	case req.Origin != "":
		return req.Origin + req.Path
	case req.FromRoot:
		return t.origin + req.Path
	case req.Path == "":
		return t.String()
	}
	return t.origin + strings.TrimRight(t.path, "/") + req.Path
}

// parameters returns the user's headers and query as a request carries them.
func (t *Target) parameters(req *engine.Request) (headers, query []parameter) {
	headers, query = withCredentials(t.headers, req.Credentials), withCredentials(t.query, req.Credentials)
	if req.FromRoot && strings.Contains(req.Path, "?") {
		query = nil // An address that the server gave keeps its own.
	}
	switch {
	case req.Origin != "":
		return nil, nil
	case req.Credentials == engine.OtherAudience:
		headers = append(headers, parameter{name: "Authorization", value: "Bearer " + t.otherAudience, shell: "Bearer $MCPCONFORM_OTHER_AUDIENCE_TOKEN"})
	case req.Credentials == engine.WrongCredentials && !t.HasCredentials():
		headers = append(headers, parameter{name: "Authorization", value: "Bearer " + wrongSecret})
	}
	return headers, query
}

func withCredentials(given []parameter, credentials engine.Credentials) []parameter {
	var carried []parameter
	for _, p := range given {
		switch {
		case !p.credential || credentials == engine.UsersCredentials:
			carried = append(carried, p)
		case credentials == engine.WrongCredentials:
			carried = append(carried, parameter{name: p.name, value: falsified(p)})
		}
	}
	return carried
}

// falsified keeps a credential's scheme and names, so that the server gets as far as comparing it.
func falsified(p parameter) string {
	scheme, credential, hasScheme := strings.Cut(p.value, " ")
	switch {
	case p.name == "Cookie":
		pairs := strings.Split(p.value, ";")
		for i, pair := range pairs {
			name, value, _ := strings.Cut(pair, "=")
			pairs[i] = name + "=" + lookalike(value)
		}
		return strings.Join(pairs, ";")
	case p.name != "Authorization" || !hasScheme:
		return lookalike(p.value)
	case strings.EqualFold(scheme, "Basic"):
		return "Basic " + base64.StdEncoding.EncodeToString([]byte("mcpconform:"+wrongSecret))
	}
	return scheme + " " + lookalike(credential)
}

// lookalike has a secret's length and any prefix such as "sk-", to catch a server that checks
// only those. It has nothing else of it, which a near miss would leak into the server's logs.
func lookalike(secret string) string {
	const longestPrefix, shortestKey = 4, 16
	prefix := ""
	if end := strings.IndexAny(secret, "-_"); end >= 0 && end < longestPrefix && len(secret) >= shortestKey {
		prefix = secret[:end+1]
	}
	filler := "0"
	if strings.HasSuffix(secret, filler) {
		filler = "1"
	}
	return prefix + strings.Repeat(filler, max(1, len(secret)-len(prefix)))
}

// joinQuery writes "?a=b&c=d". spell gives each value after its prefix, such as "?a=".
func joinQuery(query []parameter, spell func(p parameter, prefix string) string) (joined string) {
	prefix := "?"
	for _, p := range query {
		if p.name != "" {
			prefix += p.name + "="
		}
		joined, prefix = joined+spell(p, prefix), "&"
	}
	return joined
}

func (p parameter) actual(prefix string) string { return prefix + p.value }

func (p parameter) shown(prefix string) string {
	if p.shell != "" {
		return prefix + redact.Mask
	}
	return prefix + p.value
}

func (p parameter) quoted(prefix string) string {
	if p.shell != "" {
		return Quote(prefix) + `"` + p.shell + `"`
	}
	return Quote(prefix + p.value)
}

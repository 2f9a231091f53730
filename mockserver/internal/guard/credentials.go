package guard

import (
	"context"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

const apiKeyHeader = "X-Api-Key"

// Credentials are the secrets that the server takes. The zero value asks for none.
type Credentials struct {
	Token, APIKey, ControlToken string
}

// Check refuses a secret that no client could send.
func (c Credentials) Check() error {
	if strings.ContainsFunc(c.Token+c.APIKey+c.ControlToken, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return errors.New("a token or API key may hold only printable ASCII, with no spaces or line breaks")
	}
	return nil
}

// Required reports whether the endpoints ask for a credential.
func (c Credentials) Required() bool { return c.Token != "" || c.APIKey != "" }

func equal(given, secret string) bool {
	return secret != "" && subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// Bearer is the request's bearer token, or empty.
func Bearer(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

type waived struct{}

// Waive marks a request that a fault lets in without credentials.
func Waive(r *http.Request) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), waived{}, true))
}

// Waived reports whether Waive has marked the request.
func Waived(r *http.Request) bool { return r.Context().Value(waived{}) != nil }

// Admit reports whether a request may use the endpoints.
func (c Credentials) Admit(r *http.Request) bool {
	return !c.Required() || equal(Bearer(r), c.Token) || equal(r.Header.Get(apiKeyHeader), c.APIKey) || equal(Bearer(r), c.ControlToken)
}

// AdmitBearer is Admit for clients that know only bearer tokens, and so send an API key as one.
func (c Credentials) AdmitBearer(r *http.Request) bool {
	return c.Admit(r) || equal(Bearer(r), c.APIKey)
}

// Refuse sets the challenge for a request that was not admitted, and returns its refusal.
func (c Credentials) Refuse(w http.ResponseWriter, r *http.Request) error {
	challenge, wanted := `Bearer realm="mcpconform"`, "Authorization: Bearer TOKEN"
	if c.Token == "" {
		challenge, wanted = `ApiKey realm="mcpconform", header="X-API-Key"`, "X-API-Key: KEY"
	}
	w.Header().Set("WWW-Authenticate", challenge)
	if r.Header["Authorization"] == nil && r.Header[apiKeyHeader] == nil {
		return core.Errorf(http.StatusUnauthorized, "unauthorized", "credentials are missing: send the header %s", wanted)
	}
	return core.Errorf(http.StatusUnauthorized, "unauthorized", "the credentials are wrong: send the header %s", wanted)
}

// CheckControl guards the control API. It takes the control token if there is one, else what
// the endpoints take. With neither, it is open only while other machines cannot reach it.
func (c Credentials) CheckControl(w http.ResponseWriter, r *http.Request, exposed bool) error {
	switch {
	case c.ControlToken != "":
		if !equal(Bearer(r), c.ControlToken) {
			return core.Errorf(http.StatusUnauthorized, "unauthorized", "the control API needs the header Authorization: Bearer CONTROL_TOKEN")
		}
	case !c.AdmitBearer(r):
		return c.Refuse(w, r)
	case exposed && !c.Required():
		return core.Errorf(http.StatusForbidden, "forbidden", "the control API is closed, as the listener is not loopback and no control token is set")
	}
	return nil
}

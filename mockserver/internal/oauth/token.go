package oauth

import (
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

func (s *Server) token(w http.ResponseWriter, r *http.Request) {
	client, secret, inHeader := r.BasicAuth()
	if id := r.PostFormValue("client_id"); !inHeader {
		client, secret = id, r.PostFormValue("client_secret")
	}
	g, refused := s.redeem(client, secret, r.PostForm)
	if refused != nil {
		refused.send(w)
		return
	}
	answer := object{
		"access_token": s.issue(&s.tokens, g, tokenLife), "token_type": "Bearer", "expires_in": tokenLife.Seconds(), "scope": strings.Join(g.scopes, " "),
	}
	if g.redirect != "" {
		answer["refresh_token"] = s.issue(&s.refreshTokens, g, refreshLife)
	}
	send(w, http.StatusOK, answer)
}

// TokenFor issues an access token without a client. It is empty for a resource that is no URL.
func (s *Server) TokenFor(resource string) string {
	g, refused := requested(url.Values{"resource": {resource}})
	if refused != nil {
		return ""
	}
	return s.issue(&s.tokens, g, tokenLife)
}

// redeem uses up a code or a refresh token, so that refresh tokens rotate.
func (s *Server) redeem(client, secret string, form url.Values) (g grant, refused *refusal) {
	_, public := s.clients.get(client)
	if !public && (client != Client || secret != Secret) {
		return g, &refusal{"invalid_client", "the client is unknown, or its secret is wrong"}
	}
	var valid bool
	switch form.Get("grant_type") {
	case "client_credentials":
		if public {
			return g, &refusal{"unauthorized_client", "only " + Client + " has credentials"}
		}
		return requested(form)
	case "authorization_code":
		g, valid = s.codes.take(form.Get("code"))
		// OAuth 2.1 lets a client leave the redirect URI out.
		valid = valid && oauth2.S256ChallengeFromVerifier(form.Get("code_verifier")) == g.challenge && (!form.Has("redirect_uri") || form.Get("redirect_uri") == g.redirect)
	case "refresh_token":
		g, valid = s.refreshTokens.take(form.Get("refresh_token"))
	default:
		return g, &refusal{"unsupported_grant_type", "use authorization_code, refresh_token or client_credentials"}
	}
	switch {
	case !valid || g.client != client || s.expired(g):
		return g, &refusal{"invalid_grant", "it is unknown, used, expired or another client's, or the code_verifier or redirect_uri is wrong"}
	case form.Has("resource") && form.Get("resource") != g.resource.String():
		return g, &refusal{"invalid_target", "the grant is for another resource"}
	}
	return g, nil
}

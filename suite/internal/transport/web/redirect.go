package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/match"
)

const maxRedirects = 10

// SameOrigin reports whether two URLs have one scheme, host and port.
func SameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// mayFollow keeps a request within its origin, and a POST to what it was meant for: no other tool or action.
func mayFollow(method string, from, to *url.URL) bool {
	sameAction := strings.Trim(from.Path, "/") == "" || path.Base(from.Path) == path.Base(to.Path)
	return SameOrigin(from, to) && (method == http.MethodGet || sameAction)
}

func followIfSafe(next *http.Request, earlier []*http.Request) error {
	if !mayFollow(next.Method, earlier[0].URL, next.URL) {
		return http.ErrUseLastResponse
	}
	if len(earlier) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	next.URL.RawQuery = cmp.Or(next.URL.RawQuery, earlier[0].URL.RawQuery)
	return nil
}

// redirectedAway is where an answer points that was not followed, or empty.
func redirectedAway(response *http.Response) string {
	location, err := response.Location()
	if err != nil || response.StatusCode/100 != 3 || response.Request == nil {
		return ""
	}
	if SameOrigin(location, response.Request.URL) {
		return match.Clip(location.EscapedPath()) + ", which may be another action and is not followed"
	}
	return "another origin, " + match.Clip(location.Scheme+"://"+location.Host) + ", which is not followed; check that address instead"
}

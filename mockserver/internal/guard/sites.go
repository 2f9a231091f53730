// Package guard decides who may use the mock: which sites, with what credentials, and how often.
package guard

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/rs/cors"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

// Sites keeps other sites' pages out, and lets the developer's own in.
type Sites struct {
	origins, hosts []string
	cors           *cors.Cors
}

// NewSites allows loopback, and the given origins and host names, in which * stands for any text.
func NewSites(origins, hosts []string) (*Sites, error) {
	s := &Sites{}
	for _, origin := range origins {
		pattern := strings.ToLower(strings.TrimSuffix(origin, "/"))
		scheme, host, _ := strings.Cut(pattern, "://")
		if pattern != "*" && pattern != "null" && (scheme == "" || host == "" || strings.ContainsAny(host, "/?#")) {
			return nil, fmt.Errorf("the CORS origin %q must be a scheme and a host with no path, such as https://app.example.com", origin)
		}
		// Browsers leave the default port out.
		s.origins = append(s.origins, strings.TrimSuffix(pattern, map[string]string{"http": ":80", "https": ":443"}[scheme]))
	}
	for _, host := range hosts {
		if host == "" || strings.Contains(host, "/") {
			return nil, fmt.Errorf("the allowed host %q must be a bare name, such as mock.test", host)
		}
		s.hosts = append(s.hosts, hostName(host))
	}
	s.cors = cors.New(cors.Options{
		AllowOriginVaryRequestFunc: func(r *http.Request, origin string) (bool, []string) { return s.allows(r, origin), nil },
		AllowedMethods:             []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"},
		AllowedHeaders:             []string{"*"},
		ExposedHeaders: []string{
			"Allow", "Date", "Retry-After", "WWW-Authenticate", "X-RateLimit-Limit", "X-RateLimit-Remaining", "Mcp-Session-Id", "Mcp-Protocol-Version",
		},
		AllowCredentials: true, AllowPrivateNetwork: true, MaxAge: 600,
	})
	return s, nil
}

func hostName(host string) string {
	name := (&url.URL{Host: host}).Hostname()
	return strings.ToLower(strings.TrimSuffix(name, "."))
}

// IsLoopback reports whether a host name or address is this machine's.
func IsLoopback(name string) bool {
	if name == "127.0.0.1" || name == "localhost" || strings.HasSuffix(name, ".localhost") {
		return true
	}
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback()
}

// Exposed reports whether a local address can be reached from other machines.
func Exposed(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && !tcp.IP.IsLoopback()
}

func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, text)
		return matched || pattern == text || pattern == "*"
	})
}

// CheckHost refuses a name that is not loopback's, which is how a page reaches
// a loopback listener after rebinding its own name.
func (s *Sites) CheckHost(r *http.Request) error {
	if name := hostName(r.Host); name == "" || IsLoopback(name) || matchesAny(s.hosts, name) {
		return nil
	}
	return core.Errorf(http.StatusForbidden, "forbidden_host", "the host name %.100q is not a loopback name: allow it with --allow-host", r.Host)
}

func (s *Sites) allows(r *http.Request, origin string) bool {
	origin = strings.ToLower(origin)
	scheme, host, _ := strings.Cut(origin, "://")
	web := (scheme == "http" || scheme == "https") && !strings.ContainsAny(host, "/@?#")
	return web && (IsLoopback(hostName(host)) || strings.EqualFold(host, r.Host)) || matchesAny(s.origins, origin)
}

// CheckOrigin refuses whatever another site's page sends. Leaving out the CORS
// headers would only hide the answer, after a simple POST had done its work.
func (s *Sites) CheckOrigin(r *http.Request) error {
	var origin string
	if values := r.Header["Origin"]; len(values) > 0 {
		origin = values[0]
	} else if site := r.Header["Sec-Fetch-Site"]; len(site) == 0 || site[0] != "cross-site" {
		return nil
	} else if page, err := url.Parse(r.Referer()); err == nil && page.Host != "" {
		// Images, frames and links carry no Origin.
		origin = page.Scheme + "://" + page.Host
	} else {
		origin = "null"
	}
	if s.allows(r, origin) {
		return nil
	}
	return core.Errorf(http.StatusForbidden, "forbidden_origin", "the origin %.100q is not allowed: allow it with --cors-origin", origin)
}

// Share adds the CORS headers, and reports whether that has answered the request, as it does a preflight.
func (s *Sites) Share(w http.ResponseWriter, r *http.Request) (answered bool) {
	if r.Header["Origin"] == nil {
		return false
	}
	s.cors.HandlerFunc(w, r)
	return r.Method == http.MethodOptions && r.Header.Get("Access-Control-Request-Method") != ""
}

// Package oauth logs in as the Model Context Protocol describes. It also holds
// the rules of discovery, so that the login and the checks look in the same places.
package oauth

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// ResourcePath is where RFC 9728 puts a resource's metadata: between its host and its path.
const ResourcePath = "/.well-known/oauth-protected-resource"

// Address reads an http or https URL. It is nil for any other text.
func Address(text string) *url.URL {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil
	}
	return address
}

// Origin is a URL's scheme, host and port.
func Origin(address *url.URL) string { return address.Scheme + "://" + address.Host }

func barePath(address *url.URL) string { return strings.TrimSuffix(address.EscapedPath(), "/") }

// ResourcePaths are where to look for a target's metadata, in order, when its challenge does not say.
func ResourcePaths(target *url.URL) []string {
	return slices.Compact([]string{ResourcePath + barePath(target), ResourcePath})
}

// IssuerPaths are where to look for an authorization server's metadata, in order.
func IssuerPaths(issuer *url.URL) []string {
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	path := barePath(issuer)
	return slices.Compact([]string{oauth + path, openID + path, path + openID})
}

// Choose is the authorization server to use among those that a target names: the user's, or else the first. It may be empty.
func Choose(named []string, wanted string) string {
	if i := slices.IndexFunc(named, func(issuer string) bool { return wanted == "" || sameIssuer(issuer, wanted) }); i >= 0 {
		return named[i]
	}
	return ""
}

// sameIssuer overlooks a final slash, since both spellings have their metadata in one place.
func sameIssuer(a, b string) bool { return strings.TrimSuffix(a, "/") == strings.TrimSuffix(b, "/") }

// Covers reports whether a resource identifier is the target's URL, or a parent of it.
// The names of loopback are one host: the user chose which to type, not the server.
func Covers(resource string, target *url.URL) bool {
	address := Address(resource)
	if address == nil || strings.Contains(resource, "#") {
		return false
	}
	if Loopback(address) && Loopback(target) && address.Port() == target.Port() {
		address.Host = target.Host
	}
	return web.SameOrigin(address, target) && strings.HasPrefix(barePath(target)+"/", barePath(address)+"/")
}

// Loopback reports whether a URL names this machine.
func Loopback(address *url.URL) bool {
	host := strings.ToLower(address.Hostname())
	ip, _ := netip.ParseAddr(host) // A name gives an address that is nothing.
	return ip.IsLoopback() || strings.HasSuffix("."+host, ".localhost")
}

func local(address *url.URL) bool { return Loopback(address) || web.IsLocal(address.Hostname()) }

// Secure reports whether a URL has https, or is on a local network, where a server is being developed.
func Secure(address *url.URL) bool { return address.Scheme == "https" || local(address) }

// MayContact reports whether a target may send the suite to an address. A public one must not steer it into the user's network.
func MayContact(target, address *url.URL) bool {
	ip, _ := netip.ParseAddr(address.Hostname())
	return web.SameOrigin(target, address) || Secure(address) && !ip.IsLinkLocalUnicast() && (local(target) || !local(address))
}

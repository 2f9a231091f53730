// Package playground serves the page on which a person tries the mock server in a browser.
package playground

import (
	"embed"
	"net/http"
	"path"
	"strings"
)

//go:embed assets
var assets embed.FS

// policy lets the page load only its own files, and makes the browser refuse any text that is assigned as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; " +
	"media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// Handler serves the page at "/" and its files beside it. They hold no data, so they need no credentials.
// The page expects the control API in its own folder, and the standard's endpoints one folder up.
func Handler() http.Handler { return http.HandlerFunc(serve) }

// Has reports whether Handler has a file at that path.
func Has(urlPath string) bool {
	_, _, ok := find(urlPath)
	return ok
}

func serve(w http.ResponseWriter, r *http.Request) {
	content, contentType, ok := find(r.URL.Path)
	if !ok {
		http.NotFound(w, r)
		return
	}
	header := w.Header()
	header.Set("Content-Type", contentType)
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Cache-Control", "no-cache")
	w.Write(content)
}

func find(urlPath string) (content []byte, contentType string, ok bool) {
	name := strings.TrimPrefix(urlPath, "/")
	if name == "" {
		name = "index.html"
	}
	// The mime package would ask the system, and some Windows machines call scripts text/plain.
	contentType = map[string]string{
		".html": "text/html; charset=utf-8",
		".js":   "text/javascript; charset=utf-8",
		".css":  "text/css; charset=utf-8",
		".svg":  "image/svg+xml",
	}[path.Ext(name)]
	content, err := assets.ReadFile("assets/" + name)
	return content, contentType, err == nil
}

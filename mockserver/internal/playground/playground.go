// Package playground serves the page on which a person tries the mock server in a browser.
package playground

import (
	"cmp"
	"embed"
	"net/http"
	"path"
)

//go:embed assets
var assets embed.FS

// policy lets the page load only its own files, and makes the browser refuse any text that is assigned as markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:; " +
	"media-src blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
	"require-trusted-types-for 'script'; trusted-types 'none'"

// types are stated because the mime package would ask the system, and some Windows machines call scripts text/plain.
var types = map[string]string{
	".html": "text/html; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".svg":  "image/svg+xml",
}

// Serve sends the page for the name "", or one of its files, and reports whether there is one.
// The page expects the control API in its own folder, and the standard's endpoints one folder up.
func Serve(w http.ResponseWriter, name string) bool {
	name = cmp.Or(name, "index.html")
	content, err := assets.ReadFile("assets/" + name)
	if err != nil {
		return false
	}
	w.Header().Set("Content-Type", types[path.Ext(name)])
	w.Header().Set("Content-Security-Policy", policy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-cache")
	w.Write(content)
	return true
}

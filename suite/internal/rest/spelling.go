package rest

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/suite/internal/engine"
)

// unrecognised reports whether another spelling may fare better and is safe to try.
func unrecognised(x *engine.Exchange, method string) bool {
	switch x.Status() {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed:
		return true
	}
	return method == http.MethodGet && x.Whole() && !x.OK() && !x.Refused()
}

// spellings are the ways to write an id in a path: encoded as one segment, then raw.
func spellings(id string) []string {
	// As in a browser, * needs no encoding. A masked id then has the same spellings in a replay.
	forms := []string{strings.NewReplacer("+", "%20", "%2A", "*").Replace(url.QueryEscape(id))}
	segments := strings.Split(strings.ReplaceAll(strings.ToLower(id), "%2e", "."), "/")
	if slices.Contains(segments, "..") || slices.Contains(segments, ".") {
		// Raw, such an id would lead to some other route.
		return forms
	}
	forms = append(forms, strings.ReplaceAll((&url.URL{Path: id}).EscapedPath(), "%2A", "*"))
	if unescaped, err := url.PathUnescape(id); err == nil && !strings.ContainsAny(id, "?#") {
		// An id that is already a valid path, escapes and all, can also go as it is.
		forms = append(forms, (&url.URL{Path: unescaped, RawPath: id}).EscapedPath())
	}
	return lists.Distinct(forms)
}

func fill(template, value string) string {
	before, parameter, found := strings.Cut(template, "{")
	if !found {
		return template
	}
	_, after, _ := strings.Cut(parameter, "}")
	return before + value + after
}

package journal

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const redacted = "REDACTED"

// Redactor hides credentials: the server's own, which it lists, wherever they stand, and any value under a name that suggests one.
type Redactor []string

// shortestSecret keeps a token such as "t" from being blanked out of every word.
// A shorter one is still hidden wherever it is sent as a credential.
const shortestSecret = 6

// Text hides the server's own credentials.
func (r Redactor) Text(text string) string {
	for _, secret := range r {
		if len(secret) >= shortestSecret {
			text = strings.ReplaceAll(strings.ReplaceAll(text, secret, redacted), url.QueryEscape(secret), redacted)
		}
	}
	return text
}

func namesSecret(name string) bool {
	name = strings.ToLower(strings.TrimSuffix(name, "]")) // as in user[password]
	endings := []string{"authorization", "auth", "cookie", "token", "key", "secret", "password", "passwd", "credential", "credentials", "signature", "jwt"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func (r Redactor) header(name, value string) string {
	if namesSecret(name) {
		return redacted
	}
	if address, query, found := strings.Cut(value, "?"); found {
		return r.Text(address) + "?" + r.form(query)
	}
	return r.Text(value)
}

// form redacts a query string, or a body in that form.
func (r Redactor) form(query string) string {
	pairs := strings.Split(r.Text(query), "&")
	for i, pair := range pairs {
		if name, _, found := strings.Cut(pair, "="); found {
			if decoded, err := url.QueryUnescape(name); namesSecret(name) || err == nil && namesSecret(decoded) {
				pairs[i] = name + "=" + redacted
			}
		}
	}
	return strings.Join(pairs, "&")
}

// stringMember matches a JSON member whose value is a string, even one that is cut short or lacks its quotes.
var stringMember = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`("[\w. -]+"\s*:\s*)(?:"(?:[^"\\]|\\.)*(?:"|\\?$)|[A-Za-z][\w.+/=-]{5,})`)
})

func (r Redactor) body(body string) string {
	if start := strings.TrimLeft(body, "\uFEFF \t\r\n"); !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "[") {
		body = r.form(body)
	}
	body = r.Text(body)
	// Most bodies hold no such name, and this is far quicker than the pattern.
	suspect := false
	for word := range strings.SplitSeq(body, `"`) {
		suspect = suspect || namesSecret(word[max(0, len(word)-20):])
	}
	if !suspect {
		return body
	}
	return stringMember().ReplaceAllStringFunc(body, func(member string) string {
		if name, _, _ := strings.Cut(member[1:], `"`); namesSecret(name) {
			return stringMember().ReplaceAllString(member, `$1"`+redacted+`"`)
		}
		return member
	})
}

var quotation = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`)
})

// Cause redacts the message that refuses a request. A message may quote a
// credential without its name, or only its start, so Text would not find it.
func (r Redactor) Cause(message, path string, body []byte) string {
	if !strings.ContainsAny(message, `"'`) {
		return r.Text(message)
	}
	shown := r.Text(path) + "\n" + r.body(string(body[:min(len(body), maxBody)]))
	return r.Text(quotation().ReplaceAllStringFunc(message, func(quoted string) string {
		text, err := strconv.Unquote(quoted)
		if err != nil {
			text = quoted[1 : len(quoted)-1]
		}
		text = strings.TrimSuffix(text, "…")
		if !strings.Contains(shown, text) && (strings.Contains(path, text) || bytes.Contains(body, []byte(text))) {
			return redacted
		}
		return quoted
	}))
}

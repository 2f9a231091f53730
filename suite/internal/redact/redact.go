// Package redact keeps the user's secrets out of reports.
package redact

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/reports"
)

// Mask replaces a value that is known to be secret.
const Mask = "[redacted]"

const (
	// Shorter values are too common in ordinary text to be recognised as echoes.
	minCredential = 4
	minOther      = 8
	// Fewer characters of base64 turn up by chance in an image.
	minEncoded = 6
)

// Secrets masks known values wherever a server echoes them. A nil Secrets knows none.
// The mask has the length of what it hides, so stream offsets and JSON stay valid.
type Secrets struct {
	spellings []spelling
	// given holds what a command was given, by its first bytes.
	given map[string][]given
}

// spelling is a secret as it is, or the part of some base64 that it alone decides.
type spelling struct {
	text    string
	encoded bool
}

// urlPassword leaves out what would end a JSON string, and the variables of a URI template.
var urlPassword = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`://[^\s/?#:@"\\]*:([^\s/?#"\\{}]+)@`)
})

// vocabulary matches dates, media types and the names that checks look for. Masking
// one that a user also sent would leave evidence that cannot be judged again.
var vocabulary = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d{4}-\d\d-\d\d|(application|text)/[a-z.+-]+|calculator|(text|image)-generation|speech-to-text)$`)
})

// IsCredential reports whether a header, parameter or variable is named like a credential.
func IsCredential(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(
		[]string{"auth", "token", "key", "secret", "cookie", "session", "passw", "credential", "sig", "jwt"},
		func(word string) bool { return strings.Contains(name, word) })
}

// Add remembers the value of a header, parameter or variable, and its parts.
func (s *Secrets) Add(name, value string) {
	least := minOther
	if IsCredential(name) {
		least = minCredential
	} else if vocabulary().MatchString(value) {
		return
	}
	switch strings.ToLower(name) {
	case "cookie":
		for pair := range strings.SplitSeq(value, ";") {
			_, cookie, _ := strings.Cut(pair, "=")
			s.add(strings.Trim(cookie, `" `), minOther)
		}
	case "authorization", "proxy-authorization":
		if scheme, credential, found := strings.Cut(value, " "); found {
			value = strings.TrimSpace(credential)
			if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && strings.EqualFold(scheme, "Basic") {
				user, password, _ := strings.Cut(string(decoded), ":")
				s.add(user, minOther)
				s.add(password, least)
			}
		}
	}
	s.add(value, least)
}

func (s *Secrets) add(value string, least int) {
	if len(value) < least {
		return
	}
	s.spellings = append(s.spellings, spelling{text: value})
	for _, text := range inBase64(value) {
		s.spellings = append(s.spellings, spelling{text, true})
	}
	s.spellings = lists.Distinct(s.spellings)
}

// inBase64 is how a value shows in the base64 of any text that holds it: at each
// of three alignments, in both alphabets, less the characters that it shares with its neighbours.
func inBase64(value string) (spellings []string) {
	for before := range 3 {
		text := append(make([]byte, before), value...)
		for _, alphabet := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			if own := alphabet.EncodeToString(text)[(before*8+5)/6 : len(text)*8/6]; len(own) >= minEncoded {
				spellings = append(spellings, own)
			}
		}
	}
	return spellings
}

// Bytes returns data with every secret masked, and every password in a URL. It copies only when there is one.
func (s *Secrets) Bytes(data []byte) []byte { return s.mask(data, false) }

// mask is Bytes for data that may be cut short, and so end in the start of a secret.
func (s *Secrets) mask(data []byte, cut bool) []byte {
	if s == nil {
		return data
	}
	masked, copied := data, false
	cover := func(start, end int, with byte) {
		if !copied {
			masked, copied = bytes.Clone(data), true
		}
		copy(masked[start:end], bytes.Repeat([]byte{with}, end-start))
	}
	for _, secret := range s.spellings {
		for start, end := range echoes(data, secret, cut) {
			if !secret.encoded {
				cover(start, end, '*')
				continue
			}
			// Base64 has to stay base64, with its escapes and line breaks.
			for _, match := range escapeOrDigit().FindAllIndex(data[start:end], -1) {
				if match[1]-match[0] == 1 {
					cover(start+match[0], start+match[1], 'x')
				}
			}
		}
	}
	for _, match := range urlPassword().FindAllSubmatchIndex(data, -1) {
		cover(match[2], match[3], '*')
	}
	return masked
}

var escapeOrDigit = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\\+(u....|.)|%..|\S`) })

// Text returns text with every secret masked.
func (s *Secrets) Text(text string) string {
	return string(s.Bytes([]byte(text)))
}

func (s *Secrets) all(texts ...*string) {
	for _, text := range texts {
		*text = s.Text(*text)
	}
}

// Exchange masks an exchange, without writing to anything that it shares with a copy.
func (s *Secrets) Exchange(x *reports.Exchange) {
	s.all(&x.Step, &x.Subject, &x.Curl, &x.Request.URL)
	x.Request.Header, x.Request.Body = s.header(x.Request.Header), s.Bytes(x.Request.Body)
	if x.Trouble != nil {
		x.Trouble = &reports.Trouble{Kind: x.Trouble.Kind, Message: s.Text(x.Trouble.Message)}
	}
	if x.Response != nil {
		response := *x.Response
		response.Header, response.Body = s.header(response.Header), s.mask(response.Body, x.Trouble != nil || len(response.Chunks) > 0)
		for name, values := range response.Header {
			// The server's own secrets: cookies, and tokens that it hands out.
			if IsCredential(name) && name != "Www-Authenticate" && name != "Mcp-Session-Id" && !strings.HasPrefix(name, "Access-Control-") {
				response.Header[name] = slices.Repeat([]string{Mask}, len(values))
			}
		}
		x.Response = &response
	}
}

func (s *Secrets) header(header http.Header) http.Header {
	masked := header.Clone()
	for _, values := range masked {
		for i := range values {
			s.all(&values[i])
		}
	}
	return masked
}

// Check masks a check's message and findings.
func (s *Secrets) Check(c *reports.Check) {
	s.all(&c.Message)
	c.Findings = slices.Clone(c.Findings)
	for i := range c.Findings {
		f := &c.Findings[i]
		s.all(&f.Pointer, &f.Expected, &f.Actual)
	}
}

// Summary masks the parts of a report that are neither checks nor exchanges.
func (s *Secrets) Summary(r *reports.Report) {
	s.all(&r.Target, &r.Stopped)
	for i := range r.Notes {
		s.all(&r.Notes[i])
	}
	for i := range r.Leftovers {
		s.all(&r.Leftovers[i].What, &r.Leftovers[i].Undo)
	}
}

// Error returns an error whose message is masked.
func (s *Secrets) Error(err error) error {
	if err == nil {
		return nil
	}
	return &maskedError{s.Text(err.Error()), err}
}

type maskedError struct {
	message string
	cause   error
}

func (e *maskedError) Error() string { return e.message }
func (e *maskedError) Unwrap() error { return e.cause }

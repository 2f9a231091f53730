package oauth

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// visits is the only way by which a run reaches other origins than its target's.
type visits struct {
	target   *url.URL
	next     http.RoundTripper
	announce func(origin string)

	mu      sync.Mutex
	origins []string
}

// Visit implements web.Login.
func (v *visits) Visit(text string) error {
	address := Address(text)
	if address == nil || !MayContact(v.target, address) {
		return fmt.Errorf("%.200q is not contacted: it has to be an https URL, and may be local only if the target is", text)
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if origin := Origin(address); !web.SameOrigin(address, v.target) && !slices.Contains(v.origins, origin) {
		if v.origins = append(v.origins, origin); v.announce != nil {
			v.announce(origin)
		}
	}
	return nil
}

func (v *visits) visited() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.origins)
}

func (v *visits) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := v.Visit(request.URL.String()); err != nil {
		return nil, err
	}
	return v.next.RoundTrip(request)
}

// withinOrigin keeps a redirect from carrying a secret elsewhere.
func withinOrigin(next *http.Request, earlier []*http.Request) error {
	const most = 10
	if len(earlier) > most || !web.SameOrigin(next.URL, earlier[0].URL) {
		return errors.New("a redirect to another origin, or one of too many, is not followed")
	}
	return nil
}

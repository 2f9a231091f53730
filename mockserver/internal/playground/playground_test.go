package playground

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
)

func get(path string) *httptest.ResponseRecorder {
	answer := httptest.NewRecorder()
	Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, path, nil))
	return answer
}

func TestEveryFileIsServedWithItsTypeAndThePolicy(t *testing.T) {
	g := NewWithT(t)
	files, err := fs.ReadDir(assets, "assets")
	g.Expect(err).NotTo(HaveOccurred())
	for _, file := range files {
		g.Expect(Has("/" + file.Name())).To(BeTrue())
		g.Expect(get("/"+file.Name())).To(And(
			HaveHTTPStatus(http.StatusOK),
			HaveHTTPHeaderWithValue("Content-Type", Not(BeEmpty())),
			HaveHTTPHeaderWithValue("Content-Security-Policy", HavePrefix("default-src 'none';")),
		), file.Name())
	}
	g.Expect(get("/")).To(HaveHTTPBody(ContainSubstring("<title>mcpconform playground</title>")))
}

func TestOtherPathsAreLeftToTheControlAPI(t *testing.T) {
	g := NewWithT(t)
	for _, path := range []string{"/journal", "/settings", "/faults", "/.", "/../playground.go", "/assets/app.js"} {
		g.Expect(Has(path)).To(BeFalse(), path)
		g.Expect(get(path)).To(HaveHTTPStatus(http.StatusNotFound), path)
	}
}

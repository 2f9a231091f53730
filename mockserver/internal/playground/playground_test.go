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
	if !Serve(answer, path[1:]) {
		answer.WriteHeader(http.StatusNotFound)
	}
	return answer
}

func TestEveryFileIsServedWithItsTypeAndThePolicy(t *testing.T) {
	g := NewWithT(t)
	files, err := fs.ReadDir(assets, "assets")
	g.Expect(err).NotTo(HaveOccurred())
	for _, file := range files {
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
		g.Expect(get(path)).To(HaveHTTPStatus(http.StatusNotFound), path)
	}
}

package journal

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestTheRingAlwaysHoldsTheNewestRequestsWithinItsLimits(t *testing.T) {
	g := NewWithT(t)
	random := rand.New(rand.NewPCG(1, 2))
	for _, largest := range []int{50, 30_000} {
		var total atomic.Int64
		j := New(&total)
		var bodies []string
		cleared := 0
		for range 8 {
			for range random.IntN(900) {
				body := fmt.Sprint(len(bodies), "\n\n", strings.Repeat("x", random.IntN(largest)))
				bodies = append(bodies, body)
				seq := j.Begin(httptest.NewRequest(http.MethodPost, "/a", nil), []byte(body), time.Time{})
				j.Update(seq, Outcome{Sent: seq}, nil)
				j.Update(seq-maxRecords, Outcome{}, nil)
			}
			page, err := j.Query("", Redactor{})
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(page.Total + int(page.Dropped)).To(Equal(len(bodies) - cleared))
			g.Expect(page.Total).To(And(BeNumerically("<=", maxRecords), BeNumerically(">=", min(len(bodies)-cleared, 100))))
			held := 0
			for i, entry := range page.Entries {
				seq := len(bodies) - page.Total + i + 1
				if held += len(entry.Body); entry.Seq != int64(seq) || entry.ResponseBytes != entry.Seq || entry.Body != bodies[seq-1] {
					t.Fatalf("entry %d is not request %d", entry.Seq, seq)
				}
			}
			g.Expect(total.Load()).To(And(BeNumerically(">=", held), BeNumerically("<=", maxBytes)))
			if random.IntN(5) == 0 {
				j.Clear()
				cleared = len(bodies)
			}
		}
		j.Drop(true)
		j.Begin(httptest.NewRequest(http.MethodGet, "/late", nil), nil, time.Time{})
		g.Expect(total.Load()).To(BeZero())
	}
}

func TestASecretThatIsCutShortIsStillRedacted(t *testing.T) {
	NewWithT(t).Expect(Redactor{}.body(`{"prompt": "a key", "password" : "hunter\`)).To(Equal(`{"prompt": "a key", "password" : "REDACTED"`))
}

package httpsse

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/iotest"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/sse"
)

func TestEachEventIsAFrameOfItsOwn(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(1, 2))
	parts := []string{"\n", "\r", "\r\n", "data: a", "data:", "event: b", ": c"}
	eventsOf := func(stream []byte) (events []string) {
		for event := range sse.Events(stream) {
			if !event.Unfinished {
				events = append(events, event.Name+"/"+event.Data)
			}
		}
		return events
	}
	for range 5000 {
		var stream []byte
		for range 1 + random.IntN(30) {
			stream = append(stream, parts[random.IntN(len(parts))]...)
		}
		cut := slices.Collect(frames(iotest.OneByteReader(bytes.NewReader(stream)), len(stream)))
		g.Expect(bytes.Join(cut, nil)).To(Equal(stream))
		var found []string
		for _, frame := range cut {
			g.Expect(len(eventsOf(frame))).To(BeNumerically("<=", 1), "%q", stream)
			found = append(found, eventsOf(frame)...)
		}
		g.Expect(found).To(Equal(eventsOf(stream)), "%q", stream)
	}
}

func TestAFrameEndsJustPastTheLimit(t *testing.T) {
	cut := slices.Collect(frames(bytes.NewReader(make([]byte, 100)), 10))
	NewWithT(t).Expect(cut).To(HaveExactElements(HaveLen(11)))
}

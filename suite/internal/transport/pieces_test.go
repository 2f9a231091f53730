package transport

import (
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"

	. "github.com/onsi/gomega"
)

func TestABodyInPiecesIsWholeAndIsCutWhereAsked(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, random, body := NewWithT(t), rand.New(rand.NewPCG(7, 8)), []byte("a body of some length")
		for range 200 {
			cuts := slices.Compact(slices.Sorted(slices.Values([]int{1 + random.IntN(19), 1 + random.IntN(19)})))
			var read []byte
			var ends []int
			for pieces, err := InPieces(body, cuts), error(nil); err != io.EOF; ends = append(ends, len(read)) {
				block, n := make([]byte, 1+random.IntN(30)), 0
				n, err = pieces.Read(block)
				read = append(read, block[:n]...)
			}
			g.Expect(read).To(Equal(body))
			g.Expect(ends).To(ContainElements(cuts))
		}
	})
}

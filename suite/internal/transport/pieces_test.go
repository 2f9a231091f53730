package transport

import (
	"errors"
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
			for pieces, ended := InPieces(body, cuts), false; !ended; ends = append(ends, len(read)) {
				block := make([]byte, 1+random.IntN(30))
				n, err := pieces.Read(block)
				read, ended = append(read, block[:n]...), errors.Is(err, io.EOF)
			}
			g.Expect(read).To(Equal(body))
			g.Expect(ends).To(ContainElements(cuts))
		}
	})
}

package backend

// one is 1.0 in the 16.16 fixed point that stands in for floats.
const one = 1 << 16

// fraction turns 0 to 1 into fixed point. Scaling by a power of two is exact.
func fraction(x float64) uint64 { return uint64(min(max(x, 0), 1) * one) }

// random is a SplitMix64 generator, small enough to live on the stack.
//
//nolint:recvcheck // Drawing a number advances it; deriving another generator does not.
type random uint64

func (r *random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// below returns a number from 0 to n-1.
func (r *random) below(n int) int { return int(r.next() >> 32 * uint64(n) >> 32) }

// between returns a number from low to high, both included.
func (r *random) between(low, high int) int { return low + r.below(high-low+1) }

// with returns a generator that also depends on n.
func (r random) with(n uint64) random {
	return random(r.next() ^ n*0xd6e8feb86659fd93)
}

// withText returns a generator that also depends on text, by way of FNV-1a.
func (r random) withText(text string) random {
	hash := uint64(0xcbf29ce484222325)
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * 0x100000001b3
	}
	return r.with(hash)
}

// sampler chooses as a language model does. The input alone ranks the
// options; the seed decides how far down the ranking a choice lands.
type sampler struct {
	ranking, noise    random
	temperature, topP uint64
}

func newSampler(input random, seed uint64, temperature, topP float64) sampler {
	return sampler{input, input.with(seed), fraction(temperature), fraction(topP)}
}

// choose returns a number from 0 to n-1.
func (s *sampler) choose(n int) int {
	reach := min(uint64(n)*s.temperature, max(uint64(n)*s.topP, one))
	return (s.ranking.below(n) + int(s.noise.next()>>48*reach>>32)) % n
}

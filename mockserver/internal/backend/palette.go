package backend

import (
	"slices"
	"strings"
)

// colour is 0xRRGGBB.
type colour uint32

// opaque is the weight at which a mix takes all of its second colour.
const opaque = 256

// mix moves from c towards other by weight, red and blue in one multiplication.
func (c colour) mix(other colour, weight int) colour {
	w := colour(weight)
	redBlue := (c&0xff00ff*(opaque-w) + other&0xff00ff*w) >> 8 & 0xff00ff
	green := (c&0xff00*(opaque-w) + other&0xff00*w) >> 8 & 0xff00
	return redBlue | green
}

// saturate scales the distance from grey by strength/256.
func (c colour) saturate(strength int) colour {
	red, green, blue := int(c>>16), int(c>>8&0xff), int(c&0xff)
	grey := (77*red + 150*green + 29*blue) >> 8
	channel := func(value int) colour { return colour(min(max(grey+(value-grey)*strength/256, 0), 255)) }
	return channel(red)<<16 | channel(green)<<8 | channel(blue)
}

type palette struct {
	zenith, sky, horizon, sun, land colour
	starry                          bool
	// cues are the words of a prompt that ask for this palette.
	cues []string
}

var palettes = []palette{
	{0x070b26, 0x1c2b5e, 0x5673a8, 0xf4f1de, 0x060a1c, true, []string{"night", "moon", "stars", "space", "dark", "galaxy"}},
	{0x2d1e5b, 0xc8507a, 0xffb56b, 0xfff3c4, 0x22123a, false, []string{"sunset", "dusk", "evening", "fire", "red", "autumn"}},
	{0x5a7fc0, 0xe6b3c8, 0xffe3c2, 0xfffbea, 0x39386b, false, []string{"sunrise", "dawn", "morning", "pink", "spring", "flowers"}},
	{0x3f8fa8, 0x9fd3c7, 0xf2f0c9, 0xfffef0, 0x0c3b33, false, []string{"forest", "tree", "trees", "green", "jungle", "garden"}},
	{0x1663b5, 0x62b6e8, 0xdff4fa, 0xffffff, 0x0d3a66, false, []string{"sea", "ocean", "beach", "blue", "sky", "summer"}},
	{0x3c7a9c, 0xeab676, 0xffe0a3, 0xfffbe6, 0x6b2a1a, false, []string{"desert", "sand", "gold", "orange", "mars", "canyon"}},
	{0x57739c, 0xaec4dd, 0xf4f7fb, 0xffffff, 0x2b4263, false, []string{"snow", "winter", "ice", "fog", "white", "arctic"}},
	{0x0d0630, 0x5b1f8a, 0xf0609e, 0xffe9a8, 0x0e0524, true, []string{"neon", "city", "purple", "cyberpunk", "dream", "magic"}},
}

// choosePalette takes the first colour that the prompt hints at, or any.
func choosePalette(prompt string, source *random) palette {
	fallback := palettes[source.below(len(palettes))]
	for word := range words(prompt) {
		lower := strings.ToLower(word.text)
		for _, candidate := range palettes {
			if slices.Contains(candidate.cues, lower) {
				return candidate
			}
		}
	}
	return fallback
}

// vivid applies cfg_scale: 0 is muted, 7 is the palette as written, and more is richer.
func (p palette) vivid(cfgScale float64) palette {
	scale := int(min(max(cfgScale, 0), 100) * 16)
	strength := 96 + 320*scale/(scale+DefaultCFGScale*16)
	for _, c := range []*colour{&p.zenith, &p.sky, &p.horizon, &p.sun, &p.land} {
		*c = c.saturate(strength)
	}
	return p
}

package backend

import "slices"

const (
	// subpixel is how finely edges are placed, which smooths them.
	subpixel   = opaque
	ridgeCount = 4
	glowSteps  = 1024
)

// scene is a landscape that can paint any one row of itself.
type scene struct {
	palette
	width, height, shore int
	sunX, sunY           int
	sunRadius, glowReach int
	// glow is the sun's weight by the square of the distance from it.
	glow    [glowSteps]uint8
	ridges  [ridgeCount]ridge
	stars   random
	ripples random
	pixels  []colour
}

// ridge is one range of mountains; those later in a scene are nearer.
type ridge struct {
	// crest is the top edge in each column, in subpixels; peak and valley are its extremes, in rows.
	crest        []int
	peak, valley int
	rock, mist   colour
}

func newScene(source random, request ImageRequest) *scene {
	width, height := request.Width, request.Height
	s := &scene{palette: choosePalette(request.Prompt, &source).vivid(request.CFGScale), width: width, height: height}
	s.pixels = make([]colour, width)
	s.shore = max(height*source.between(64, 74)/100, 1)
	s.sunX, s.sunY = width*source.between(18, 82)/100, s.shore*source.between(24, 46)/100
	s.sunRadius = max(min(width, height)*source.between(45, 80)/1000, 1)
	s.glowReach = s.sunRadius * 6
	for i := range s.glow {
		s.glow[i] = uint8(150 * (glowSteps - 1 - i) / glowSteps * 110 / (i + 110))
	}
	s.stars, s.ripples = source.with(1), source.with(uint64(request.Steps))

	steps := min(max(request.Steps, 1), 1000)
	roughness := 70 + 76*steps/(steps+10)
	for i := range s.ridges {
		r := &s.ridges[i]
		base := s.shore * subpixel / 100 * (62 + 11*i)
		relief := s.shore * subpixel / 100 * (24 - 4*i)
		r.crest = skyline(source.with(uint64(2+i)), width, max(height*(5-i)/14, 2), base, relief, roughness)
		r.peak, r.valley = slices.Min(r.crest)/subpixel, slices.Max(r.crest)/subpixel
		r.rock = s.sky.mix(s.horizon, 70).mix(s.land, 76+60*i)
		r.mist = r.rock.mix(s.horizon, 150-36*i)
	}
	return s
}

// skyline adds up zigzags, each half as long as the last and roughness/256 as high.
func skyline(source random, width, wavelength, base, relief, roughness int) []int {
	crest := slices.Repeat([]int{base}, width)
	for octave := uint64(0); wavelength >= 2; octave++ {
		corners := source.with(octave)
		along := corners.below(wavelength)
		from, to := corners.between(-relief, relief), corners.between(-relief, relief)
		for x := range crest {
			crest[x] += from + (to-from)*along/wavelength
			if along++; along == wavelength {
				along, from, to = 0, to, corners.between(-relief, relief)
			}
		}
		wavelength, relief = wavelength/2, relief*roughness/256
	}
	return crest
}

func (s *scene) paintRow(y int, row []byte) {
	if y < s.shore {
		s.paintLand(y)
	} else {
		s.paintLake(y)
	}
	for x, pixel := range s.pixels {
		rgb := row[x*bytesPerPixel:][:bytesPerPixel]
		rgb[0], rgb[1], rgb[2] = byte(pixel>>16), byte(pixel>>8), byte(pixel)
	}
}

// paintLand paints from back to front, starting at the last layer that fills the row.
func (s *scene) paintLand(y int) {
	first := ridgeCount - 1
	for first >= 0 && y <= s.ridges[first].valley {
		first--
	}
	if first < 0 {
		s.paintSky(y)
	}
	for i := max(first, 0); i < ridgeCount; i++ {
		r := &s.ridges[i]
		if y < r.peak {
			continue
		}
		shade := r.rock.mix(r.mist, (y-r.peak)*opaque/(s.shore-r.peak))
		pixels := s.pixels[:len(r.crest)]
		for x, crest := range r.crest {
			if cover := (y+1)*subpixel - crest; cover >= subpixel {
				pixels[x] = shade
			} else if cover > 0 {
				pixels[x] = pixels[x].mix(shade, cover)
			}
		}
	}
}

func (s *scene) paintSky(y int) {
	descent := min(y*3*opaque/s.shore, 2*opaque)
	shade := s.zenith.mix(s.sky, min(descent, opaque)).mix(s.horizon, max(descent-opaque, 0))
	for x := range s.pixels {
		s.pixels[x] = shade
	}
	if s.starry && descent < opaque {
		stars := s.stars.with(uint64(y))
		if x := stars.below(1200); x < s.width {
			x = stars.below(s.width)
			s.pixels[x] = shade.mix(0xffffff, stars.below(opaque-descent))
		}
	}

	dy, reach, disc := y-s.sunY, s.glowReach*s.glowReach, s.sunRadius*s.sunRadius
	if dy*dy >= reach {
		return
	}
	perStep := int64(glowSteps) << 32 / int64(reach)
	for x := max(s.sunX-s.glowReach, 0); x < min(s.sunX+s.glowReach, s.width); x++ {
		distance := (x-s.sunX)*(x-s.sunX) + dy*dy
		if distance >= reach {
			continue
		}
		weight := int(s.glow[int64(distance)*perStep>>32])
		if distance < disc {
			// The squared distance grows by two radii across the disc's last pixel.
			weight += (opaque - weight) * min(disc-distance, 2*s.sunRadius) / (2 * s.sunRadius)
		}
		s.pixels[x] = s.pixels[x].mix(s.sun, weight)
	}
}

// paintLake mirrors the land, darkened, in bands that drift more as they come nearer.
func (s *scene) paintLake(y int) {
	depth, lake := y-s.shore, s.height-s.shore
	s.paintLand(max(s.shore-1-depth*s.shore/lake*9/10, 0))
	band := s.ripples.with(uint64(depth / max(s.height/300, 1)))
	drift := min(band.below(2+depth*s.height/lake/70), s.width-1)
	if band.below(2) == 0 {
		copy(s.pixels, s.pixels[drift:])
	} else {
		copy(s.pixels[drift:], s.pixels)
	}
	water, murk := s.zenith.mix(s.land, 110), 44+depth*70/lake+band.below(7)
	if depth <= s.height/600 {
		water, murk = s.horizon, 90
	}
	for x, pixel := range s.pixels {
		s.pixels[x] = pixel.mix(water, murk)
	}
}

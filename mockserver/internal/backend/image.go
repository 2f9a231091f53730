package backend

import (
	"context"
	"fmt"
)

// The limit on a picture's size, and parameters for a request that gives none.
const (
	MaxImageSide     = 4096
	DefaultImageSide = 1024
	DefaultSteps     = 30
	DefaultCFGScale  = 7.0
)

// ImageRequest asks for one picture.
type ImageRequest struct {
	Seed          uint64
	Model, Prompt string
	Width, Height int
	// Steps adds detail to the same scene, and CFGScale colour.
	Steps    int
	CFGScale float64
	// Sample tells apart the pictures of one request, counting from 0.
	Sample int
}

// Picture is an image model's answer.
type Picture struct {
	PNG []byte
	// Seed is the number from which the scene was drawn.
	Seed uint32
}

// Paint draws mountains over a lake, in colours that the prompt suggests.
// It holds two rows of pixels at a time, never the whole picture.
func Paint(ctx context.Context, request ImageRequest) (Picture, error) {
	if min(request.Width, request.Height) < 1 || max(request.Width, request.Height) > MaxImageSide {
		return Picture{}, fmt.Errorf("a picture of %dx%d: each side must be from 1 to %d", request.Width, request.Height, MaxImageSide)
	}
	source := random(0).with(request.Seed).withText(request.Model).withText(request.Prompt).with(uint64(request.Sample))
	seed := uint32(source.next() >> 32)
	encoded, err := encodePNG(ctx, request.Width, request.Height, newScene(random(seed), request).paintRow)
	if err != nil {
		return Picture{}, err
	}
	return Picture{encoded, seed}, nil
}

// Package backend holds the fake text, image and speech models. Each answer
// is a pure function of its request. Nothing here rounds a float more than
// once, so answers are the same on every platform.
package backend

import "context"

// Backend is what the reference server asks of its models.
type Backend interface {
	Complete(TextRequest) Completion
	Paint(context.Context, ImageRequest) (Picture, error)
	Transcribe(SpeechRequest) Transcript
}

// Fake is the deterministic Backend. It has no state.
type Fake struct{}

var _ Backend = Fake{}

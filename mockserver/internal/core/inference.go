package core

import (
	"cmp"
	"context"
	"net/http"
	"runtime"

	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
)

const (
	// maxRequestPixels bounds width × height × samples of one request.
	maxRequestPixels = 2 * backend.MaxImageSide * backend.MaxImageSide
	// maxPaintingPixels bounds the images being painted or sent at once, and so their memory.
	maxPaintingPixels = 4 * maxRequestPixels
	// leastPixels is what the smallest request counts for, as each has buffers of its own.
	leastPixels = 512 * 512
)

// Complete answers a prompt.
func (r Request) Complete(model *config.Model, in Input) (backend.Completion, error) {
	request := backend.TextRequest{
		Seed: r.Seed, Model: model.ID, Prompt: in.Text("prompt"), MaxTokens: in.count("max_tokens", 0),
		Temperature: in.number("temperature", backend.DefaultTemperature), TopP: in.number("top_p", backend.DefaultTopP),
	}
	if reply := r.scripted(model, request.Prompt); reply != nil {
		return backend.Scripted(request, reply.text), reply.err
	}
	return backend.Complete(request), nil
}

// Paint makes pictures and hands them to send. They count against the
// server's limit until send returns, so slow clients cannot pile them up.
func (r Request) Paint(ctx context.Context, model *config.Model, in Input, send func([]backend.Picture)) error {
	samples, request := in.count("samples", 1), backend.ImageRequest{
		Seed: r.Seed, Model: model.ID, Prompt: in.Text("prompt"),
		Width: in.count("width", backend.DefaultImageSide), Height: in.count("height", backend.DefaultImageSide),
		Steps: in.count("steps", backend.DefaultSteps), CFGScale: in.number("cfg_scale", backend.DefaultCFGScale),
	}
	pixels := int64(request.Width) * int64(request.Height) * int64(samples)
	err := cmp.Or(
		atMost(backend.MaxImageSide, "width", request.Width), atMost(backend.MaxImageSide, "height", request.Height),
		atMost(1000, "steps", request.Steps), atMost(100, "cfg_scale", request.CFGScale), atMost(16, "samples", samples),
		atMost(maxRequestPixels, "width × height × samples", pixels),
	)
	if err != nil {
		return err
	}
	pixels = max(pixels, leastPixels)
	if r.session.service.painting.Add(pixels) > maxPaintingPixels {
		r.session.service.painting.Add(-pixels)
		return Errorf(http.StatusServiceUnavailable, "overloaded", "too many images are being made at once: try again in a second")
	}
	defer r.session.service.painting.Add(-pixels)

	reply := r.scripted(model, request.Prompt)
	pictures := make([]backend.Picture, samples)
	for request.Sample = range samples {
		if reply != nil {
			pictures[request.Sample].PNG, err = reply.png, reply.err
		} else {
			pictures[request.Sample], err = r.session.service.paint(ctx, request)
		}
		if err != nil {
			return err
		}
	}
	send(pictures)
	return nil
}

// paint waits for a processor, so that a queue of images does not slow every other request.
func (s *Service) paint(ctx context.Context, request backend.ImageRequest) (backend.Picture, error) {
	s.paintersOnce.Do(func() { s.painters = make(chan struct{}, runtime.GOMAXPROCS(0)) })
	select {
	case s.painters <- struct{}{}:
		defer func() { <-s.painters }()
		return backend.Paint(ctx, request)
	case <-ctx.Done():
		return backend.Picture{}, ctx.Err()
	}
}

func atMost[N cmp.Ordered](limit N, name string, value N) error {
	if value > limit {
		return Invalid("%s: expected at most %v", name, limit)
	}
	return nil
}

// Transcribe transcribes audio. Scripted answers match fileName as they would a prompt.
func (r Request) Transcribe(model *config.Model, in Input, audio backend.Audio, fileName string) (backend.Transcript, error) {
	request := backend.SpeechRequest{Seed: r.Seed, Model: model.ID, Language: in.Text("language"), Temperature: in.number("temperature", 0), Audio: audio}
	if reply := r.scripted(model, fileName); reply != nil {
		return backend.ScriptedTranscript(request, reply.text), reply.err
	}
	return backend.Transcribe(request), nil
}

// scripted returns the session's scripted reply, else the configuration's, else nil.
// A sequence's last reply repeats.
func (r Request) scripted(model *config.Model, prompt string) *reply {
	found := cmp.Or(r.ownScript.match(model, prompt), r.script.match(model, prompt))
	if found == nil {
		return nil
	}
	if len(found.replies) == 1 {
		return &found.replies[0]
	}
	r.session.mu.Lock()
	defer r.session.mu.Unlock()
	step := r.session.played[found]
	r.session.played[found] = min(step+1, len(found.replies)-1)
	return &found.replies[step]
}

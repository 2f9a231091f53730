package core

import (
	"cmp"
	"context"
	"net/http"
	"runtime"

	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
)

const (
	// maxRequestPixels bounds width × height × samples of one request.
	maxRequestPixels = 2 * backend.MaxImageSide * backend.MaxImageSide
	// maxPaintingPixels bounds the images being painted or sent at once, and so their memory.
	maxPaintingPixels = 4 * maxRequestPixels
	// leastPixels is what the smallest request counts for, as each has buffers of its own.
	leastPixels = 512 * 512
)

// Text completes a prompt. The model's id is filled in for the backend.
func (s *Session) Text(model *Model, request backend.TextRequest) (backend.Completion, error) {
	request.Model = model.ID
	if reply := s.scripted(model, request.Prompt); reply != nil {
		return backend.Scripted(request, reply.text), reply.err
	}
	return backend.Complete(request), nil
}

// Images paints samples and hands them to send. They count against the
// server's limit until send returns, so slow clients cannot pile them up.
func (s *Session) Images(ctx context.Context, model *Model, request backend.ImageRequest, samples int, send func([]backend.Picture) error) error {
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
	if s.service.painting.Add(pixels) > maxPaintingPixels {
		s.service.painting.Add(-pixels)
		return Errorf(http.StatusServiceUnavailable, "overloaded", "too many images are being made at once: try again in a second")
	}
	defer s.service.painting.Add(-pixels)

	request.Model = model.ID
	reply := s.scripted(model, request.Prompt)
	pictures := make([]backend.Picture, samples)
	for request.Sample = range samples {
		if reply != nil {
			pictures[request.Sample].PNG, err = reply.png, reply.err
		} else {
			pictures[request.Sample], err = s.service.paint(ctx, request)
		}
		if err != nil {
			return err
		}
	}
	return send(pictures)
}

// paint waits for a processor, so that a queue of images does not slow every other request.
func (s *Service) paint(ctx context.Context, request backend.ImageRequest) (backend.Picture, error) {
	s.easelsOnce.Do(func() { s.easels = make(chan struct{}, runtime.GOMAXPROCS(0)) })
	select {
	case s.easels <- struct{}{}:
		defer func() { <-s.easels }()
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
func (s *Session) Transcribe(model *Model, request backend.SpeechRequest, fileName string) (backend.Transcript, error) {
	request.Model = model.ID
	if reply := s.scripted(model, fileName); reply != nil {
		return backend.ScriptedTranscript(request, reply.text), reply.err
	}
	return backend.Transcribe(request), nil
}

// scripted returns the session's scripted reply, else the configuration's, else nil.
// A sequence's last reply repeats.
func (s *Session) scripted(model *Model, prompt string) *reply {
	now := s.current()
	found := now.settings.Script.match(model, prompt)
	if found == nil {
		found = now.view.script.match(model, prompt)
	}
	if found == nil {
		return nil
	}
	if len(found.replies) == 1 {
		return &found.replies[0]
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.played == nil {
		s.played = map[*rule]int{}
	}
	step := s.played[found]
	s.played[found] = min(step+1, len(found.replies)-1)
	return &found.replies[step]
}

// forget drops the positions in the sequences of a script that is going away.
func (s *Session) forget(script *Script) {
	if script == nil || len(s.played) == 0 {
		return
	}
	for i := range script.rules {
		delete(s.played, &script.rules[i])
	}
}

package core

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/mcpconform/mcpconform/mockserver/internal/backend"
)

// Input is a request's members as schemas.Decode gives them, after its schema has passed them.
type Input map[string]any

// Text returns a string member, or "".
func (in Input) Text(name string) string {
	text, _ := in[name].(string)
	return text
}

func (in Input) number(name string, fallback float64) float64 {
	number, given := in[name].(json.Number)
	if !given {
		return fallback
	}
	value, _ := strconv.ParseFloat(string(number), 64) // Out of range gives an infinity, which is over any limit.
	return value
}

func (in Input) count(name string, fallback float64) int {
	return int(min(in.number(name, fallback), math.MaxInt32))
}

// TextRequest reads the standard's parameters of text generation.
func (in Input) TextRequest(seed uint64) backend.TextRequest {
	return backend.TextRequest{
		Seed: seed, Prompt: in.Text("prompt"), MaxTokens: in.count("max_tokens", 0),
		Temperature: in.number("temperature", backend.DefaultTemperature), TopP: in.number("top_p", backend.DefaultTopP),
	}
}

// ImageRequest reads the standard's parameters of image generation.
func (in Input) ImageRequest(seed uint64) (request backend.ImageRequest, samples int) {
	return backend.ImageRequest{
		Seed: seed, Prompt: in.Text("prompt"),
		Width: in.count("width", backend.DefaultImageSide), Height: in.count("height", backend.DefaultImageSide),
		Steps: in.count("steps", backend.DefaultSteps), CFGScale: in.number("cfg_scale", backend.DefaultCFGScale),
	}, in.count("samples", 1)
}

// SpeechRequest reads the standard's parameters of transcription.
func (in Input) SpeechRequest(seed uint64, audio backend.Audio) backend.SpeechRequest {
	return backend.SpeechRequest{Seed: seed, Language: in.Text("language"), Temperature: in.number("temperature", 0), Audio: audio}
}

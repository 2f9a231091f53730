package suite_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

type members = map[string]any

// minimalServer is written from the standard alone. It shares no code and no
// name with the reference server, so a mistake common to that and the suite shows here.
type minimalServer struct {
	mu       sync.Mutex
	started  time.Time
	requests int
	active   any
	disabled map[string]bool
}

var minimalModels = []members{
	{"id": "acme/painter:v2", "name": "Painter", "version": "2", "capabilities": []string{"image-generation"}},
	{"id": "écoute", "name": "Écoute", "version": "0.3", "capabilities": []string{"speech-to-text"}},
	{"id": "tiny scribe", "name": "Scribe", "version": "2024-06", "capabilities": []string{"embeddings", "text-generation"}},
}

func newMinimalServer() http.Handler {
	s := &minimalServer{started: time.Now(), disabled: map[string]bool{"ledger": true}}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]func(*http.Request) (int, any){
		"/":                          func(*http.Request) (int, any) { return problem(404, "no such route") },
		"GET /{$}":                   fixed(members{"name": "Tiny", "version": "0.0.1", "status": "ok"}),
		"GET /health":                fixed(members{"status": "ok", "checks": members{}}),
		"GET /models":                fixed(members{"models": minimalModels}),
		"GET /tools":                 fixed(members{"tools": []members{{"name": "shout", "description": "Upper-cases text"}}}),
		"GET /resources":             fixed(members{"resources": []members{{"uri": "notes://inbox/today", "description": "Notes"}}}),
		"GET /status":                s.status,
		"GET /metrics":               s.metrics,
		"GET /model/{id}":            s.model,
		"POST /model/{id}/activate":  s.activate,
		"POST /model/deactivate":     s.deactivate,
		"GET /model/active":          s.activeModel,
		"POST /model/infer":          s.infer,
		"POST /model/{id}/infer":     s.infer,
		"POST /tools/shout":          shout,
		"GET /resources/{uri}":       readNotes,
		"GET /modules":               s.modules,
		"GET /modules/{id}":          s.module,
		"POST /modules/{id}/enable":  s.switchModule,
		"POST /modules/{id}/disable": s.switchModule,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			s.requests++
			status, body := handle(r)
			s.mu.Unlock()
			respond(w, status, body)
		})
	}
	return mux
}

// rawBody is an answer that is not JSON.
type rawBody struct{ contentType, text string }

func respond(w http.ResponseWriter, status int, body any) {
	raw, isRaw := body.(rawBody)
	if !isRaw {
		encoded, _ := json.Marshal(body)
		raw = rawBody{"application/json", string(encoded)}
	}
	w.Header().Set("Content-Type", raw.contentType)
	w.WriteHeader(status)
	_, _ = io.WriteString(w, raw.text)
}

func fixed(body any) func(*http.Request) (int, any) {
	return func(*http.Request) (int, any) { return 200, body }
}

func problem(status int, message string) (int, any) {
	return status, members{"error": members{"code": fmt.Sprint("E", status), "message": message}}
}

func (s *minimalServer) status(*http.Request) (int, any) {
	return 200, members{"status": "ok", "activeModel": s.active, "uptime": int(time.Since(s.started).Seconds()), "timestamp": time.Now()}
}

func (s *minimalServer) metrics(*http.Request) (int, any) {
	return 200, members{"requests": s.requests, "averageResponseTime": 0, "errorRate": 0}
}

func minimalModel(id any) members {
	for _, model := range minimalModels {
		if model["id"] == id {
			return model
		}
	}
	return nil
}

func (*minimalServer) model(r *http.Request) (int, any) {
	if model := minimalModel(r.PathValue("id")); model != nil {
		return 200, model
	}
	return problem(404, "no such model")
}

func (s *minimalServer) activate(r *http.Request) (int, any) {
	if minimalModel(r.PathValue("id")) == nil {
		return problem(404, "no such model")
	}
	if body, _ := io.ReadAll(r.Body); len(body) > 0 && !json.Valid(body) {
		return problem(400, "bad JSON")
	}
	s.active = r.PathValue("id")
	return 200, members{"activeModel": s.active, "status": "activated"}
}

func (s *minimalServer) deactivate(*http.Request) (int, any) {
	previous := s.active
	s.active = nil
	return 200, members{"status": "deactivated", "previousModel": previous}
}

func (s *minimalServer) activeModel(*http.Request) (int, any) {
	if s.active == nil {
		return problem(404, "no model is active")
	}
	return 200, members{"activeModel": s.active, "modelInfo": minimalModel(s.active)}
}

func (s *minimalServer) infer(r *http.Request) (int, any) {
	id := s.active
	if named := r.PathValue("id"); named != "" {
		id = named
	}
	switch {
	case id == nil:
		return problem(409, "no model is active")
	case minimalModel(id) == nil:
		return problem(404, "no such model")
	case id == "écoute":
		return transcribeMinimally(r)
	}
	in := struct {
		Prompt                        string
		Stream                        bool
		Temperature                   float64
		TopP                          float64 `json:"top_p"`
		MaxTokens                     int     `json:"max_tokens"`
		Width, Height, Steps, Samples int
	}{MaxTokens: 16, Width: 64, Height: 64, Steps: 30, Samples: 1}
	switch err := json.NewDecoder(r.Body).Decode(&in); {
	case err != nil || in.Prompt == "":
		return problem(400, "send JSON with a prompt")
	case min(in.Temperature, in.TopP) < 0 || max(in.Temperature, in.TopP) > 1 || min(in.MaxTokens, in.Width, in.Height, in.Steps, in.Samples) < 1:
		return problem(400, "a parameter is out of range")
	case id == "acme/painter:v2":
		var file bytes.Buffer
		_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, in.Width, in.Height)))
		return 200, members{"modelId": id, "response": strings.Fields(strings.Repeat(base64.StdEncoding.EncodeToString(file.Bytes())+" ", in.Samples))}
	case in.Stream:
		return 200, rawBody{"text/event-stream", "data: Once\n\ndata:  upon a time\n\n"}
	}
	return 200, members{"modelId": id, "response": "Quite so."}
}

func transcribeMinimally(r *http.Request) (int, any) {
	if _, _, err := r.FormFile("file"); err != nil {
		return problem(400, "send a file")
	}
	if temperature, _ := strconv.ParseFloat(r.FormValue("temperature"), 64); temperature < 0 || temperature > 1 {
		return problem(400, "temperature runs from 0 to 1")
	}
	switch r.FormValue("response_format") {
	case "", "json":
		return 200, members{"modelId": "écoute", "response": "Bonjour."}
	case "text":
		return 200, rawBody{"text/plain; charset=utf-8", "Bonjour."}
	case "srt":
		return 200, rawBody{"text/plain; charset=utf-8", "1\n00:00:00,000 --> 00:00:01,000\nBonjour.\n"}
	}
	return problem(400, "unknown response_format")
}

func shout(r *http.Request) (int, any) {
	var in struct{ Text string }
	if json.NewDecoder(r.Body).Decode(&in) != nil || in.Text == "" {
		return problem(400, "send text")
	}
	return 200, members{"shouted": strings.ToUpper(in.Text)}
}

func readNotes(r *http.Request) (int, any) {
	if r.PathValue("uri") != "notes://inbox/today" {
		return problem(404, "no such resource")
	}
	return 200, []string{"buy milk"}
}

func (s *minimalServer) describeModule(name string) members {
	status := map[bool]string{false: "active", true: "disabled"}[s.disabled[name]]
	return members{"name": name, "version": "1", "status": status, "description": "A module", "endpoints": []string{}}
}

func (s *minimalServer) modules(*http.Request) (int, any) {
	return 200, members{"modules": []members{s.describeModule("ledger"), s.describeModule("notes")}}
}

func (s *minimalServer) module(r *http.Request) (int, any) {
	if name := r.PathValue("id"); name == "ledger" || name == "notes" {
		return 200, s.describeModule(name)
	}
	return problem(404, "no such module")
}

func (s *minimalServer) switchModule(r *http.Request) (int, any) {
	if status, body := s.module(r); status != 200 {
		return status, body
	}
	name := r.PathValue("id")
	s.disabled[name] = strings.HasSuffix(r.URL.Path, "/disable")
	return 200, members{"name": name, "status": map[bool]string{false: "enabled", true: "disabled"}[s.disabled[name]]}
}

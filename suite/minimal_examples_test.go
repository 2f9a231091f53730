package suite_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
)

// exampleServer answers with the standard's example bodies, and departs from
// them only where state or a mistake in the request calls for it.
type exampleServer struct {
	mu                        sync.Mutex
	requests                  int
	inactive, weatherDisabled bool
}

func (s *exampleServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests++
	status, body := s.answer(r)
	s.mu.Unlock()
	if text, isText := body.(string); isText {
		body = rawBody{"application/json", text}
	}
	respond(w, status, body)
}

func (s *exampleServer) answer(r *http.Request) (int, any) {
	ifActive := func(example string) string {
		if s.inactive {
			return strings.Replace(example, `"gpt-4"`, "null", 1)
		}
		return example
	}
	var in members
	if err := json.NewDecoder(r.Body).Decode(&in); err != nil && r.ContentLength != 0 {
		return exampleError(400)
	}
	switch r.Method + " " + r.URL.Path {
	case "GET /":
		return 200, `{ "name": "MCP Server", "version": "1.0.0", "status": "running" }`
	case "GET /status":
		return 200, ifActive(`{ "status": "running", "activeModel": "gpt-4", "uptime": 3600, "timestamp": "2025-05-12T14:30:00Z" }`)
	case "GET /models":
		return 200, `{ "models": [{ "id": "gpt-4", "name": "GPT-4", "version": "1.0" }] }`
	case "GET /model/gpt-4":
		return 200, `{ "id": "gpt-4", "name": "GPT-4", "version": "1.0", "capabilities": ["text-generation", "embeddings"] }`
	case "POST /model/gpt-4/activate":
		s.inactive = false
		return 200, `{ "activeModel": "gpt-4", "status": "activated" }`
	case "POST /model/deactivate":
		defer func() { s.inactive = true }()
		return 200, ifActive(`{ "status": "deactivated", "previousModel": "gpt-4" }`)
	case "GET /model/active":
		return 200, ifActive(`{ "activeModel": "gpt-4", "modelInfo": { "status": "activated", "activatedAt": "2025-05-12T14:00:00Z" } }`)
	case "POST /model/infer":
		if s.inactive {
			return exampleError(400)
		}
		return exampleInference(in)
	case "POST /model/gpt-4/infer":
		return exampleInference(in)
	case "GET /tools":
		return 200, `{ "tools": [{ "name": "calculator", "description": "Performs calculations" }] }`
	case "POST /tools/calculator":
		var left, right int
		if _, err := fmt.Sscanf(fmt.Sprintln(in["expression"]), "%d + %d\n", &left, &right); err != nil {
			return exampleError(400)
		}
		return 200, fmt.Sprintf(`{ "result": %d }`, left+right)
	case "GET /resources":
		return 200, `{ "resources": [{ "uri": "weather://san-francisco", "description": "Weather data for San Francisco" }] }`
	case "GET /resources/weather://san-francisco":
		return 200, `{ "temperature": 72, "conditions": "sunny" }`
	case "GET /modules":
		status := map[bool]string{false: "active", true: "disabled"}[s.weatherDisabled]
		return 200, fmt.Sprintf(`{ "modules": [{ "name": "weather", "version": "1.0.0", "status": %q }] }`, status)
	case "GET /modules/weather":
		return 200, `{ "name": "weather", "version": "1.0.0", "description": "Weather forecasting module", "endpoints": ["/weather/forecast"] }`
	case "POST /modules/weather/enable":
		s.weatherDisabled = false
		return 200, `{ "name": "weather", "status": "enabled" }`
	case "POST /modules/weather/disable":
		s.weatherDisabled = true
		return 200, `{ "name": "weather", "status": "disabled" }`
	case "GET /health":
		return 200, `{ "status": "healthy", "checks": { "database": "connected", "models": "available" } }`
	case "GET /metrics":
		return 200, fmt.Sprintf(`{ "requests": %d, "averageResponseTime": 250, "errorRate": 0.01 }`, 1000+s.requests)
	}
	return exampleError(404)
}

func exampleInference(in members) (int, any) {
	const answer = `{ "modelId": "gpt-4", "response": "I'm doing well, thank you for asking!" }`
	for name, bounds := range map[string][2]float64{"temperature": {0, 1}, "top_p": {0, 1}, "max_tokens": {1, 4096}} {
		if value, isNumber := in[name].(float64); in[name] != nil && (!isNumber || value < bounds[0] || value > bounds[1]) {
			return exampleError(400)
		}
	}
	if prompt, _ := in["prompt"].(string); prompt == "" {
		return exampleError(400)
	}
	if in["stream"] == true {
		return 200, rawBody{"text/event-stream", "data: " + answer + "\n\n"}
	}
	return 200, answer
}

func exampleError(status int) (int, any) {
	return status, `{ "error": { "code": "error_code", "message": "Human-readable error message" } }`
}

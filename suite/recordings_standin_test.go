package suite_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// standIn behaves as the one public server of the REST protocol does, mistakes included, with names and words of its own.
type standIn struct {
	// limit is how many requests a client may send, or 0 for any number.
	limit int

	mu          sync.Mutex
	requests    map[string]int
	active      any
	deactivated map[any]bool
	disabled    map[string]bool
}

var (
	standInModels       = []string{"writer", "painter", "listener", "poet"}
	standInCapabilities = map[any]string{"writer": "text-generation", "painter": "image-generation", "listener": "speech-to-text", "poet": "text-generation"}
	standInModules      = []string{"sums-module", "bare", "pulse", "notes-module", "spare-module"}
)

func newStandIn() *standIn {
	return &standIn{active: "poet", requests: map[string]int{}, deactivated: map[any]bool{}, disabled: map[string]bool{}}
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	status, body := s.admit(r)
	respond(w, status, body)
}

// admit answers what never reaches a route.
func (s *standIn) admit(r *http.Request) (int, any) {
	if r.Method == http.MethodOptions {
		return 204, rawBody{"text/plain", ""}
	}
	client, origin := r.Header.Get("X-Forwarded-For"), r.Header.Get("Origin")
	s.requests[client]++
	switch {
	case s.limit > 0 && s.requests[client] > s.limit:
		return problem(429, "slow down") // with no Retry-After
	case r.Method == http.MethodPost && origin != "" && origin != "http://"+r.Host:
		return bareError(403, "another site may change nothing")
	}
	return s.route(r)
}

// bareError is an error without the envelope.
func bareError(status int, text string) (int, any) { return status, members{"error": text} }

func (s *standIn) route(r *http.Request) (int, any) {
	route, id := strings.Replace(r.Method, http.MethodHead, http.MethodGet, 1)+" "+r.URL.EscapedPath(), ""
	if parts := strings.Split(route, "/"); len(parts) > 2 && route != "POST /model/infer" && route != "POST /model/deactivate" {
		id, parts[2] = parts[2], "*"
		route = strings.Join(parts, "/")
	}
	switch route {
	case "GET /":
		return 200, members{"name": "Stand-in", "version": "0.3.0", "status": "running", "modules": each(standInModules, moduleSummary)}
	case "POST /":
		return 200, members{"jsonrpc": "2.0", "id": nil, "error": members{"code": -32700, "message": "unreadable"}}
	case "GET /status":
		return 200, members{"status": "running", "activeModel": s.active, "uptime": 2.5, "timestamp": time.Now()}
	case "GET /health":
		return 200, members{"status": "healthy", "checks": members{"server": "up", "models": "loaded"}}
	case "GET /metrics":
		return 200, members{"uptime": 2.5, "memory": members{}, "cpu": members{}}
	case "GET /models":
		return 200, members{"models": each(standInModels, s.model)}
	case "GET /model/*": // which takes /model/active too
		if !slices.Contains(standInModels, id) {
			return bareError(404, "no such model")
		}
		return 200, merged(s.model(id), members{"isActive": s.active == id})
	case "POST /model/*/activate":
		if !slices.Contains(standInModels, id) {
			return problem(500, "no such model")
		}
		s.active, s.deactivated[id] = id, false
		return 200, members{"activeModel": id, "status": "activated", "timestamp": time.Now(), "config": members{}}
	case "POST /model/deactivate":
		s.deactivated[s.active], s.active = true, nil
		return 200, members{"success": true}
	case "POST /model/infer":
		if s.active == nil {
			return 400, members{"error": members{"code": "no_active_model", "message": "activate a model first"}}
		}
		return s.infer(s.active, r)
	case "POST /model/*/infer":
		return s.infer(id, r)
	case "GET /tools":
		return 200, members{"tools": []any{members{"name": "notes", "module": "notes-module", "endpoints": moduleEndpoints}}}
	case "POST /tools/*":
		if id == "notes" {
			return callNotes(r)
		}
	case "GET /resources": // No route reads what is listed here.
		return 200, members{"resources": []any{members{"uri": "resource://notes/about", "name": "About", "description": "What notes are.", "mimeType": "application/json"}}}
	case "GET /modules":
		return 200, members{"modules": each(standInModules, s.module)}
	case "GET /modules/*":
		if !slices.Contains(standInModules, id) {
			return bareError(404, "no such module")
		}
		return 200, s.module(id)
	case "POST /modules/*/enable", "POST /modules/*/disable":
		// Only here does a module also go by its short name.
		for _, name := range standInModules {
			if name == id || name == id+"-module" {
				s.disabled[name] = strings.HasSuffix(route, "/disable")
				return 200, members{"name": name, "status": s.module(name)["status"], "timestamp": time.Now()}
			}
		}
	}
	return problem(404, "nothing is here")
}

func each(names []string, describe func(string) members) (all []members) {
	for _, name := range names {
		all = append(all, describe(name))
	}
	return all
}

func merged(object, more members) members {
	maps.Copy(object, more)
	return object
}

// model stays "activated" when another becomes the active one.
func (s *standIn) model(id string) members {
	model := members{
		"id": id, "name": "The " + id, "version": "2", "description": "A model.",
		"capabilities": []string{standInCapabilities[id]}, "provider": "nobody", "status": "activated",
	}
	if s.deactivated[id] {
		model["status"] = "deactivated"
	}
	return model
}

var moduleEndpoints = []members{{"path": "/about", "method": "GET", "description": "Says what the module is."}}

func moduleSummary(name string) members {
	summary := members{"name": name, "version": "0.1.0", "description": "A module.", "tools": []string{}}
	if name == "notes-module" {
		summary["tools"] = []string{"notes"}
	}
	return summary
}

func (s *standIn) module(name string) members {
	module := merged(moduleSummary(name), members{"enabled": true, "status": "enabled"})
	if s.disabled[name] {
		module["status"] = "disabled"
	}
	if name != "notes-module" {
		delete(module, "tools")
	}
	if name != "sums-module" && name != "bare" {
		module["endpoints"] = moduleEndpoints
	}
	return module
}

// inputOf reads JSON under any content type. A form is unreadable, and an array has no members.
func inputOf(r *http.Request) (input members, readable bool) {
	var value any
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &value)
	input, _ = value.(members)
	return input, value != nil
}

func callNotes(r *http.Request) (int, any) {
	input, readable := inputOf(r)
	switch {
	case !readable:
		return bareError(500, "unreadable")
	case input["action"] == nil:
		return bareError(400, "say which action")
	}
	return 200, members{"tool": "notes", "action": input["action"], "result": []any{}, "timestamp": time.Now()}
}

func (s *standIn) infer(id any, r *http.Request) (int, any) {
	input, readable := inputOf(r)
	if !readable {
		return problem(500, "unreadable")
	}
	if s.deactivated[id] {
		s.active, s.deactivated[id] = id, false
	}
	outside := func(name string, least, most float64) bool {
		value, isNumber := input[name].(float64)
		return input[name] != nil && (!isNumber || value < least || value > most)
	}
	answer := members{"modelId": id, "response": "Good day.", "timestamp": time.Now(), "rawResponse": members{}, "parameters": members{}}
	switch {
	case input["stream"] == true:
		return 200, rawBody{"text/event-stream", `data: {"error":{"code":"no_stream","message":"the stream broke"}}` + "\n\n"}
	case standInCapabilities[id] == "":
		return problem(500, "no such model")
	case input["prompt"] == nil || input["prompt"] == "":
		return problem(400, "give a prompt")
	case r.Header.Get("Authorization") != "" || r.Header.Get("X-Api-Key") != "":
		return problem(500, "the provider refuses the caller's key")
	case id == "listener":
		return problem(500, "no audio")
	case id == "painter":
		samples, _ := input["samples"].(float64)
		answer["response"] = slices.Repeat([]members{{"base64": onePixel(), "seed": 7, "finishReason": "done"}}, max(int(samples), 1))
	case outside("temperature", 0, 2) || outside("max_tokens", 1, 1e9) || outside("top_p", 0, 1):
		return problem(500, "a parameter is out of range")
	}
	return 200, answer
}

func onePixel() string {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 1, 1)))
	return base64.StdEncoding.EncodeToString(file.Bytes())
}

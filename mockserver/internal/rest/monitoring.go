package rest

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/core"
)

// Metrics counts a session's answers. The zero value is ready.
type Metrics struct {
	requests, errors, nanoseconds atomic.Int64
}

// Count notes an answer's status, and how long it took to begin.
func (m *Metrics) Count(status int, took time.Duration) {
	m.requests.Add(1)
	m.nanoseconds.Add(int64(took))
	if status >= http.StatusBadRequest {
		m.errors.Add(1)
	}
}

const running = "running"

func timestamp(t time.Time) string {
	return t.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano)
}

// idOf returns a model's id, or nil for no model.
func idOf(model *core.Model) *string {
	if model == nil {
		return nil
	}
	return &model.ID
}

func (c call) serverInfo() error {
	return c.answer(struct {
		Name    string `json:"name"`
		Version string `json:"version"`
		Status  string `json:"status"`
	}{c.view.Name, c.view.Version, running})
}

func (c call) serverStatus() error {
	model, _ := c.Session.Active()
	now, uptime := c.Session.Clock()
	return c.answer(struct {
		Status      string  `json:"status"`
		ActiveModel *string `json:"activeModel"`
		Uptime      int64   `json:"uptime"`
		Timestamp   string  `json:"timestamp"`
	}{running, idOf(model), int64(uptime / time.Second), timestamp(now)})
}

func (c call) checkHealth() error {
	var health struct {
		Status string `json:"status"`
		Checks struct {
			Models      string `json:"models"`
			ActiveModel string `json:"activeModel"`
			Modules     string `json:"modules"`
		} `json:"checks"`
	}
	checks, enabled := &health.Checks, 0
	health.Status, checks.Models, checks.ActiveModel = "healthy", "available", "none"
	if len(c.view.Models) == 0 {
		checks.Models = "none"
	}
	if model, _ := c.Session.Active(); model != nil {
		checks.ActiveModel = model.ID
	}
	for _, module := range c.view.Modules {
		if c.view.Enabled(module.Name) {
			enabled++
		}
	}
	checks.Modules = fmt.Sprintf("%d of %d enabled", enabled, len(c.view.Modules))
	return c.answer(health)
}

func (c call) readMetrics() error {
	var metrics struct {
		Requests            int64   `json:"requests"`
		AverageResponseTime float64 `json:"averageResponseTime"`
		ErrorRate           float64 `json:"errorRate"`
	}
	// Errors are read first and counted last, so the rate never passes 1.
	errors, nanoseconds := c.Metrics.errors.Load(), c.Metrics.nanoseconds.Load()
	if metrics.Requests = c.Metrics.requests.Load(); metrics.Requests > 0 {
		metrics.ErrorRate = float64(errors) / float64(metrics.Requests)
		// By a frozen clock, nothing takes any time.
		if c.Session.Settings().Clock == nil {
			metrics.AverageResponseTime = float64(nanoseconds/metrics.Requests) / float64(time.Millisecond)
		}
	}
	return c.answer(metrics)
}

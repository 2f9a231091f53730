package rest

import (
	"cmp"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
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

func timestamp(t time.Time) string {
	return t.UTC().Truncate(time.Millisecond).Format(time.RFC3339Nano)
}

// idOf returns a model's id, or nil for no model.
func idOf(model *config.Model) *string {
	if model == nil {
		return nil
	}
	return &model.ID
}

func (c call) serverInfo() error {
	return c.answer(wire.Object{"name": c.Name, "version": c.Version, "status": "running"})
}

func (c call) serverStatus() error {
	now := c.Now()
	return c.answer(wire.Object{"status": "running", "activeModel": idOf(c.Active), "uptime": now.Sub(c.Started) / time.Second, "timestamp": timestamp(now)})
}

func (c call) checkHealth() error {
	checks := wire.Object{
		"models": "available", "activeModel": cmp.Or(idOf(c.Active), new("none")),
		"modules": fmt.Sprintf("%d of %d enabled", len(c.Modules)-len(c.Disabled), len(c.Modules)),
	}
	if len(c.Models) == 0 {
		checks["models"] = "none"
	}
	return c.answer(wire.Object{"status": "healthy", "checks": checks})
}

func (c call) readMetrics() error {
	// Errors are read first and counted last, so the rate never passes 1.
	errors, nanoseconds, requests := c.Metrics.errors.Load(), c.Metrics.nanoseconds.Load(), c.Metrics.requests.Load()
	if c.Clock != nil {
		nanoseconds = 0 // By a frozen clock, nothing takes any time.
	}
	average, errorRate := float64(nanoseconds/max(requests, 1))/float64(time.Millisecond), float64(errors)/float64(max(requests, 1))
	return c.answer(wire.Object{"requests": requests, "averageResponseTime": average, "errorRate": errorRate})
}

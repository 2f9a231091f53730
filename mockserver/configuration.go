package mockserver

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/files"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/mockserver/internal/core"
	"github.com/mcpconform/mcpconform/schemas"
)

// ConfigSchema returns the JSON Schema of a configuration file.
func ConfigSchema() *schemas.Schema { return config.Schema() }

// StarterConfig returns a commented configuration file to begin from.
func StarterConfig() string { return config.Starter }

// stamp tells one saved state of a file from the next. It is zero for a file that is not
// there, and for a pipe, which a second reading would find empty.
type stamp struct{ size, modified int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{}
	}
	return stamp{info.Size(), info.ModTime().UnixNano()}
}

// configSource is the configuration file, and the files that it names.
type configSource struct {
	path string

	mu sync.Mutex
	// read has the stamp that each file had when it was last read.
	read map[string]stamp
}

func (c *configSource) catalog() (*core.Catalog, error) {
	if c.path == "" {
		return core.NewCatalog(&config.File{}, nil)
	}
	c.read = map[string]stamp{}
	contents := map[string][]byte{}
	read := func(path string) (_ []byte, err error) {
		if contents[path] == nil {
			c.read[path] = stampOf(path)
			contents[path], err = files.Read(path, files.MaxSize)
		}
		return contents[path], err
	}
	data, err := read(c.path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	file, source, err := config.Parse(c.path, data)
	if err != nil {
		return nil, err
	}
	catalog, err := core.NewCatalog(file, func(name string) ([]byte, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(c.path), name)
		}
		return read(name)
	})
	return catalog, config.Locate(source, err)
}

// stamps returns the files' stamps now, and the paths of those that differ from when they were read.
func (c *configSource) stamps() (now map[string]stamp, changed []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now = map[string]stamp{}
	for path := range c.read {
		if now[path] = stampOf(path); now[path] != c.read[path] {
			changed = append(changed, path)
		}
	}
	return now, changed
}

func (s *Server) load() error {
	s.source.mu.Lock()
	defer s.source.mu.Unlock()
	catalog, err := s.source.catalog()
	if err == nil {
		s.service.SetCatalog(catalog)
	}
	return err
}

// Reload reads the configuration file again. After an error, the last good one keeps serving.
// Sessions keep their active model and module switches, as far as those still exist.
func (s *Server) Reload() error {
	if err := s.load(); err != nil {
		return err
	}
	// Asking moves a session to the new catalog, which tells its clients and frees the old one.
	for _, session := range s.sessions.list() {
		session.current().core.View()
	}
	return nil
}

// Watch reloads the configuration whenever it or an image that it names is saved,
// and reports each outcome (nil for success), until ctx ends.
func (s *Server) Watch(ctx context.Context, report func(error)) {
	// Polling sees every way of saving, on every file system. A file is read only once it has
	// stood still for a turn, or for much longer if it is empty or missing, as it is during a save.
	const turn, blankTurns = 100 * time.Millisecond, 30
	var before map[string]stamp
	for still := 0; s.source.path != "" && core.Sleep(ctx, turn) == nil; still++ {
		now, changed := s.source.stamps()
		if !maps.Equal(now, before) {
			still = 0
		}
		blank := slices.ContainsFunc(changed, func(path string) bool { return now[path].size == 0 })
		if len(changed) > 0 && still > 0 && (!blank || still >= blankTurns) {
			report(s.Reload())
		}
		before = now
	}
}

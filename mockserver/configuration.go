package mockserver

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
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

// catalog reads the configuration and the files that it names. The caller holds s.loading.
func (s *Server) catalog() (*core.Catalog, error) {
	path := s.options.ConfigFile
	if path == "" {
		return core.NewCatalog(config.File{}, nil, nil)
	}
	s.stamps = map[string]stamp{}
	contents := map[string][]byte{}
	read := func(path string) (_ []byte, err error) {
		if contents[path] == nil {
			s.stamps[path] = stampOf(path)
			contents[path], err = files.Read(path, files.MaxSize)
		}
		return contents[path], err
	}
	data, err := read(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	file, source, err := config.Parse(path, data)
	if err != nil {
		return nil, err
	}
	return core.NewCatalog(file, source, func(name string) ([]byte, error) {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(path), name)
		}
		return read(name)
	})
}

// changed returns the stamps of the files that differ from when they were read.
func (s *Server) changed() map[string]stamp {
	s.loading.Lock()
	defer s.loading.Unlock()
	changed := map[string]stamp{}
	for path, read := range s.stamps {
		if now := stampOf(path); now != read {
			changed[path] = now
		}
	}
	return changed
}

// Reload reads the configuration file again. After an error, the last good one keeps serving.
// Sessions keep their active model and module switches, as far as those still exist.
func (s *Server) Reload() error {
	s.loading.Lock()
	defer s.loading.Unlock()
	catalog, err := s.catalog()
	if err != nil {
		return err
	}
	s.service.SetCatalog(catalog)
	// Asking moves a session to the new catalog, which tells its clients and frees the old one.
	for _, session := range s.sessions.list() {
		session.State()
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
	for still := 0; s.options.ConfigFile != "" && core.Sleep(ctx, turn) == nil; still++ {
		changed := s.changed()
		if !maps.Equal(changed, before) {
			still = 0
		}
		blank := slices.ContainsFunc(slices.Collect(maps.Values(changed)), func(now stamp) bool { return now.size == 0 })
		if len(changed) > 0 && still > 0 && (!blank || still >= blankTurns) {
			report(s.Reload())
		}
		before = changed
	}
}

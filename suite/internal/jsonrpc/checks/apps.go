package checks

import "github.com/mcpconform/mcpconform/suite/internal/engine"

func appChecks() []engine.Check { return nil }

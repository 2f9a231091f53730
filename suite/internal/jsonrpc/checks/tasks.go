package checks

import "github.com/mcpconform/mcpconform/suite/internal/engine"

func taskChecks() []engine.Check { return nil }

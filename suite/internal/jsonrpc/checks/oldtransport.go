package checks

import "github.com/mcpconform/mcpconform/suite/internal/engine"

func oldTransportChecks() []engine.Check { return nil }

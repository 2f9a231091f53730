package jsonrpc

import . "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"

func appFaults() []Fault { return nil }

package jsonrpc

import . "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"

func taskFaults() []Fault { return nil }

package jsonrpc

import . "github.com/mcpconform/mcpconform/mockserver/internal/faults/kit"

func oldTransportFaults() []Fault { return nil }

package faults

func contextFaults() []Fault { return nil }

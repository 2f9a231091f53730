package faults

import "net/http"

func controlFaults() []Fault {
	return []Fault{{
		Name: "error-500", Theme: "outages", Legality: BreaksMust, Description: "Every request gets 500 with an error envelope.",
		Do: func(w http.ResponseWriter, _ *Call) {
			answer := Answer{Status: http.StatusInternalServerError, Header: http.Header{"Content-Type": {"application/json"}},
				Body: []byte(`{"error":{"code":"internal_error","message":"Something went wrong."}}`)}
			answer.Send(w)
		},
	}}
}

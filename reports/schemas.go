package reports

import (
	_ "embed"
	"maps"

	"github.com/mcpconform/mcpconform/schemas"
)

var (
	//go:embed schema/report.json
	reportSchema []byte
	//go:embed schema/baseline.json
	baselineSchema []byte
	//go:embed schema/certificate.json
	certificateSchema []byte
)

// Schemas returns the JSON Schemas of the stored formats: "report", "baseline" and "certificate".
func Schemas() map[string]*schemas.Schema { return maps.Clone(formats) }

var formats = map[string]*schemas.Schema{
	"report":      schemas.Compile(reportSchema),
	"baseline":    schemas.Compile(baselineSchema),
	"certificate": schemas.Compile(certificateSchema),
}

package core

import (
	"cmp"
	"hash/crc32"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/calc"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/schemas"
)

// The built-in items are those that the standard's examples name.

var builtinModels = []*config.Model{
	{ID: "gpt-4", Kind: schemas.Text, Name: "GPT-4", Version: "1.0", Description: "A fake text model"},
	{ID: "claude-3-opus", Kind: schemas.Text, Name: "Claude 3 Opus", Version: "1.0", Description: "A second fake text model"},
	{ID: "stable-diffusion", Kind: schemas.Image, Name: "Stable Diffusion", Version: "1.0", Description: "A fake image model"},
	{ID: "whisper-1", Kind: schemas.Speech, Name: "Whisper", Version: "1.0", Description: "A fake speech-to-text model"},
}

var builtinModules = []*config.Module{{
	Name: "weather", Version: "1.0.0", Description: "Weather forecasting module",
	Endpoints: []config.Endpoint{{Path: "/weather/forecast", Tool: "forecast"}},
}}

var builtinResources = []*Resource{{
	URI: "weather://san-francisco", Name: "san-francisco", Description: "Weather data for San Francisco",
	Module: "weather", MimeType: jsonType, Text: `{"temperature":72,"conditions":"sunny"}`,
}}

var builtinPrompts = []*config.Prompt{{
	Name: "weather-report", Description: "Asks for a short weather report", Module: "weather",
	Arguments: []config.Argument{{Name: "city", Description: "The city to report on", Required: true, Values: []string{defaultCity, "London", "Tokyo"}}},
	Messages:  []config.Message{{Role: "user", Text: "Write a short weather report for {{city}}."}},
}}

type schema = map[string]any

func object(properties schema, required ...any) schema {
	return schema{"type": "object", "properties": properties, "required": required}
}

var (
	text, number = schema{"type": "string"}, schema{"type": "number"}
	city         = schema{"type": "string", "minLength": 1, "maxLength": 200, "default": defaultCity}
	day          = object(schema{"day": number, "temperature": number, "conditions": text}, "day", "temperature", "conditions")
)

var builtinTools = []*Tool{{
	Name: "calculator", Title: "Calculator", Description: "Performs calculations", compute: calculate,
	InputSchema:  object(schema{"expression": schema{"type": "string", "description": "Arithmetic to evaluate", "examples": []any{"2 + 2"}}}, "expression"),
	OutputSchema: object(schema{"result": number}, "result"),
}, {
	Name: "forecast", Title: "Weather forecast", Description: "Makes up a five-day forecast for a city", Module: "weather", compute: forecast,
	InputSchema:  schema{"type": "object", "properties": schema{"city": city}},
	OutputSchema: object(schema{"city": text, "forecast": schema{"type": "array", "items": day}}, "city", "forecast"),
}}

func calculate(input Input) (any, error) {
	result, err := calc.Evaluate(input.Text("expression"))
	if err != nil {
		return nil, Invalid("expression: %v", err)
	}
	return map[string]any{"result": result}, nil
}

const defaultCity = "San Francisco"

func forecast(input Input) (any, error) {
	city := cmp.Or(input.Text("city"), defaultCity)
	conditions := []string{"sunny", "partly cloudy", "cloudy", "foggy", "rainy", "windy"}
	days := make([]any, 5)
	weather := crc32.ChecksumIEEE([]byte(strings.ToLower(city)))
	for i := range days {
		weather = crc32.Update(weather, crc32.IEEETable, []byte{byte(i)})
		days[i] = map[string]any{"day": i + 1, "temperature": 55 + int(weather>>8%25), "conditions": conditions[weather%uint32(len(conditions))]}
	}
	return map[string]any{"city": city, "forecast": days}, nil
}

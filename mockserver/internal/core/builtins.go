package core

import (
	"hash/crc32"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/calc"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/schemas"
)

// The built-in items are those that the standard's examples name.

func builtinModels() []*Model {
	return []*Model{
		{ID: "gpt-4", Kind: schemas.Text, Name: "GPT-4", Version: "1.0", Description: "A fake text model"},
		{ID: "claude-3-opus", Kind: schemas.Text, Name: "Claude 3 Opus", Version: "1.0", Description: "A second fake text model"},
		{ID: "stable-diffusion", Kind: schemas.Image, Name: "Stable Diffusion", Version: "1.0", Description: "A fake image model"},
		{ID: "whisper-1", Kind: schemas.Speech, Name: "Whisper", Version: "1.0", Description: "A fake speech-to-text model"},
	}
}

func builtinModules() []*Module {
	return []*Module{{
		Name: "weather", Version: "1.0.0", Description: "Weather forecasting module",
		Endpoints: []config.Endpoint{{Path: "/weather/forecast", Tool: "forecast"}},
	}}
}

func builtinResources() []*Resource {
	return []*Resource{{
		Resource: config.Resource{
			URI: "weather://san-francisco", Name: "san-francisco", Description: "Weather data for San Francisco",
			Module: "weather", MimeType: jsonType,
		},
		content: Content{MimeType: jsonType, Text: `{"temperature":72,"conditions":"sunny"}`},
	}}
}

func builtinPrompts() []*Prompt {
	return []*Prompt{{
		Name: "weather-report", Description: "Asks for a short weather report", Module: "weather",
		Arguments: []config.Argument{{Name: "city", Description: "The city to report on", Required: true, Values: []string{defaultCity, "London", "Tokyo"}}},
		Messages:  []config.Message{{Role: "user", Text: "Write a short weather report for {{city}}."}},
	}}
}

func builtinTools() []*Tool {
	type schema = map[string]any
	object := func(properties schema, required ...any) schema {
		if required == nil {
			return schema{"type": "object", "properties": properties}
		}
		return schema{"type": "object", "properties": properties, "required": required}
	}
	text, number := schema{"type": "string"}, schema{"type": "number"}
	day := object(schema{"day": number, "temperature": number, "conditions": text}, "day", "temperature", "conditions")
	return []*Tool{
		newTool(config.Tool{
			Name: "calculator", Title: "Calculator", Description: "Performs calculations",
			InputSchema:  object(schema{"expression": schema{"type": "string", "description": "Arithmetic to evaluate", "examples": []any{"2 + 2"}}}, "expression"),
			OutputSchema: object(schema{"result": number}, "result"),
		}, calculate),
		newTool(config.Tool{
			Name: "forecast", Title: "Weather forecast", Description: "Makes up a five-day forecast for a city", Module: "weather",
			InputSchema:  object(schema{"city": schema{"type": "string", "minLength": 1, "maxLength": 200, "default": defaultCity}}),
			OutputSchema: object(schema{"city": text, "forecast": schema{"type": "array", "items": day}}, "city", "forecast"),
		}, forecast),
	}
}

func calculate(input map[string]any) (any, error) {
	expression, _ := input["expression"].(string)
	result, err := calc.Evaluate(expression)
	if err != nil {
		return nil, Invalid("expression: %v", err)
	}
	return map[string]any{"result": result}, nil
}

const defaultCity = "San Francisco"

func forecast(input map[string]any) (any, error) {
	city, given := input["city"].(string)
	if !given {
		city = defaultCity
	}
	conditions := []string{"sunny", "partly cloudy", "cloudy", "foggy", "rainy", "windy"}
	days := make([]any, 5)
	weather := crc32.ChecksumIEEE([]byte(strings.ToLower(city)))
	for i := range days {
		weather = crc32.Update(weather, crc32.IEEETable, []byte{byte(i)})
		days[i] = map[string]any{"day": i + 1, "temperature": 55 + int(weather>>8%25), "conditions": conditions[weather%uint32(len(conditions))]}
	}
	return map[string]any{"city": city, "forecast": days}, nil
}

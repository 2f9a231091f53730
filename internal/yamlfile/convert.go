package yamlfile

import (
	"encoding/json"
	"encoding/json/jsontext"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/mcpconform/mcpconform/internal/jsonvalue"
	"github.com/mcpconform/mcpconform/internal/schemadoc"
	"github.com/mcpconform/mcpconform/internal/words"
)

// converter turns a syntax tree into the values of decoded JSON, reading each scalar as its schema asks.
type converter struct {
	source *Source
	size   int // of the file with its aliases written out, roughly in bytes
}

func (c *converter) convert(tree *yaml.Node, shape schemadoc.Place, depth int) (value any, at *place, err error) {
	at = &place{line: tree.Line}
	if depth > jsonvalue.MaxDepth {
		return nil, nil, c.source.errorAt(at.line, "values are nested more than %d deep, or an alias contains itself", jsonvalue.MaxDepth)
	}
	const sizeOfValue = 64
	if c.size += sizeOfValue + len(tree.Value); c.size > maxFileValues*sizeOfValue {
		return nil, nil, c.source.errorAt(at.line, "the file holds too many values once its aliases are written out; make it smaller")
	}
	switch tree.Kind {
	case yaml.AliasNode:
		return c.convert(tree.Alias, shape, depth+1)
	case yaml.MappingNode:
		members, err := c.mapping(tree, shape, at, depth)
		return members, at, err
	case yaml.SequenceNode:
		items, itemShape := make([]any, len(tree.Content)), shape.Item()
		at.inside = map[string]*place{}
		for i := 0; i < len(items) && err == nil; i++ {
			items[i], at.inside[strconv.Itoa(i)], err = c.convert(tree.Content[i], itemShape, depth+1)
		}
		return items, at, err
	default:
		value, err = c.scalar(tree, shape)
		return value, at, err
	}
}

func (c *converter) mapping(tree *yaml.Node, shape schemadoc.Place, at *place, depth int) (map[string]any, error) {
	members := map[string]any{}
	at.inside = map[string]*place{}
	var merged []*yaml.Node
	for pair := range slices.Chunk(tree.Content, 2) {
		key, name := pair[0], pair[0].Value
		c.size += len(name)
		switch earlier := at.inside[name]; {
		case key.Kind != yaml.ScalarNode:
			return nil, c.source.errorAt(key.Line, "a key must be plain text; quote text that starts with {, [ or *")
		case earlier != nil:
			return nil, c.source.errorAt(key.Line, "the key %s is already on line %d; keep one of them", words.Quote(name), earlier.line)
		case key.Tag == "!!merge" && pair[1].Kind == yaml.SequenceNode:
			merged = append(merged, pair[1].Content...)
			continue
		case key.Tag == "!!merge":
			merged = append(merged, pair[1])
			continue
		}
		memberShape := shape.Member(name)
		value, memberAt, err := c.convert(pair[1], memberShape, depth+1)
		if err != nil {
			return nil, err
		}
		memberAt.line, at.inside[name] = key.Line, memberAt
		if value != nil || memberShape.Admits("null") {
			members[name] = value
		}
	}
	for _, base := range merged {
		value, baseAt, err := c.convert(base, shape, depth+1)
		if err != nil {
			return nil, err
		}
		if jsonvalue.TypeOf(value) != "object" {
			return nil, c.source.errorAt(base.Line, "<< merges keys, so it needs an object, not %s", jsonvalue.Describe(value))
		}
		for name, member := range jsonvalue.Object(value) {
			if at.inside[name] == nil {
				members[name], at.inside[name] = member, baseAt.inside[name]
			}
		}
	}
	return members, nil
}

func (c *converter) scalar(tree *yaml.Node, shape schemadoc.Place) (any, error) {
	var value any = tree.Value
	switch tag := tree.ShortTag(); tag {
	case "!!null":
		return nil, nil
	case "!!bool":
		value = strings.EqualFold(tree.Value, "true")
	case "!!int", "!!float":
		value = number(tree)
	case "!!str", "!!timestamp", "!!merge":
		var truth bool
		if tree.Style == 0 && !shape.Admits("string") && shape.Admits("boolean") && tree.Decode(&truth) == nil {
			return truth, nil
		}
	default:
		return nil, c.source.errorAt(tree.Line, "the tag %s is not supported; quote text that starts with !", words.Quote(tag))
	}
	if !shape.Admits(jsonvalue.TypeOf(value)) && shape.Admits("string") {
		return tree.Value, nil
	}
	return value, nil
}

// number writes a YAML number as JSON does, and a whole number without a fraction or exponent so that it fits an
// int. What JSON has no number for (.inf) and what only looks like one (007) stays text.
func number(tree *yaml.Node) any {
	text := tree.Value
	if jsontext.Value(text).IsValid() {
		if value, err := strconv.ParseFloat(text, 64); err == nil && value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return json.Number(strconv.FormatFloat(value, 'f', -1, 64))
		}
		return json.Number(text)
	}
	digits := strings.TrimLeft(text, "+-")
	padded := len(digits) > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9'
	var value float64
	if padded || tree.Decode(&value) != nil || math.IsInf(value, 0) || math.IsNaN(value) {
		return text
	}
	return json.Number(strconv.FormatFloat(value, 'f', -1, 64))
}

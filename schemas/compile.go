package schemas

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/xeipuuv/gojsonschema"
)

// node is one compiled subschema.
//
// gojsonschema decides what a node asserts about its own value, and the fields below lead to the nodes of the
// values inside. Given a whole document, gojsonschema would build a message for each of 100,000 bad items, could
// not say which subschema failed, and would stall on an absurd number anywhere in it.
type node struct {
	keywords   map[string]any
	assertions *gojsonschema.Schema // nil when the node asserts nothing
	looksDeep  bool                 // the assertions read the values inside this one
	shortcut   *shortcut            // nil when the assertions are not all simple
	format     *format

	properties map[string]*node
	names      []string // of properties, sorted
	patterns   []patternProperty
	additional *node
	closed     bool // additionalProperties is false
	items      *node

	allOf, anyOf, oneOf        []*node
	condition, then, otherwise *node
	should                     *node

	// host is the node that applies this one to its own value, and so knows more about that value.
	host *node
}

type patternProperty struct {
	pattern *regexp.Regexp
	schema  *node
}

var (
	shallowAssertions = []string{
		"type", "required", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
		"minLength", "maxLength", "pattern", "minItems", "maxItems", "minProperties", "maxProperties", "propertyNames",
	}
	deepAssertions = []string{"enum", "const", "uniqueItems", "not", "contains", "dependencies"}
)

type compiler struct {
	document   map[string]any
	references map[string]*node
}

func compile(document map[string]any) *node {
	c := compiler{document: document, references: map[string]*node{}}
	return c.reference("#")
}

func (c compiler) reference(ref string) *node {
	if n, ok := c.references[ref]; ok {
		return n
	}
	n := &node{}
	c.references[ref] = n
	keywords := resolve(c.document, ref)
	if alias, ok := keywords["$ref"].(string); ok {
		n.allOf = []*node{c.reference(alias)}
		return n
	}
	return c.fill(n, keywords)
}

// resolve follows a reference inside document. Nothing is ever fetched.
func resolve(document map[string]any, ref string) map[string]any {
	pointer, found := strings.CutPrefix(ref, "#")
	for token := range jsontext.Pointer(pointer).Tokens() {
		if found {
			document, found = document[token].(map[string]any)
		}
	}
	if !found {
		panic(fmt.Sprintf("schemas: $ref %q names nothing in its own file", ref))
	}
	return document
}

func (c compiler) subschema(schema any, host *node) *node {
	switch schema := schema.(type) {
	case nil:
		return nil
	case bool:
		if schema {
			return &node{}
		}
		return c.fill(&node{}, map[string]any{"not": true, "x-expected": "nothing"})
	case map[string]any:
		if ref, ok := schema["$ref"].(string); ok {
			return c.reference(ref)
		}
		return c.fill(&node{host: host}, schema)
	default:
		panic(fmt.Sprintf("schemas: %v is not a schema", schema))
	}
}

func (c compiler) subschemas(list any, host *node) []*node {
	var nodes []*node
	for _, schema := range asArray(list) {
		nodes = append(nodes, c.subschema(schema, host))
	}
	return nodes
}

func (c compiler) fill(n *node, keywords map[string]any) *node {
	n.keywords = keywords
	c.compileAssertions(n)
	if name, ok := keywords["x-format"].(string); ok {
		n.format = formatNamed(name)
	}

	n.properties = map[string]*node{}
	for name, schema := range asObject(keywords["properties"]) {
		n.properties[name] = c.subschema(schema, nil)
	}
	n.names = slices.Sorted(maps.Keys(n.properties))
	for pattern, schema := range asObject(keywords["patternProperties"]) {
		n.patterns = append(n.patterns, patternProperty{regexp.MustCompile(pattern), c.subschema(schema, nil)})
	}
	if n.closed = keywords["additionalProperties"] == false; !n.closed {
		n.additional = c.subschema(keywords["additionalProperties"], nil)
	}
	n.items = c.subschema(keywords["items"], nil)

	n.allOf = c.subschemas(keywords["allOf"], n)
	n.anyOf = c.subschemas(keywords["anyOf"], n)
	n.oneOf = c.subschemas(keywords["oneOf"], n)
	n.condition = c.subschema(keywords["if"], n)
	n.then = c.subschema(keywords["then"], n)
	n.otherwise = c.subschema(keywords["else"], n)
	n.should = c.subschema(keywords["x-should"], n)
	return n
}

func (c compiler) compileAssertions(n *node) {
	own := map[string]any{}
	for keyword, value := range n.keywords {
		deep := slices.Contains(deepAssertions, keyword)
		if deep || slices.Contains(shallowAssertions, keyword) {
			own[keyword] = c.inline(value, 0)
			n.looksDeep = n.looksDeep || deep
		}
	}
	if len(own) == 0 {
		return
	}
	n.shortcut = newShortcut(own)
	loader := gojsonschema.NewSchemaLoader()
	loader.Draft, loader.AutoDetect = gojsonschema.Draft7, false
	n.assertions = must(loader.Compile(gojsonschema.NewRawLoader(own)))
}

// inline replaces each reference with its target, because gojsonschema fetches any that it cannot resolve.
func (c compiler) inline(value any, depth int) any {
	if depth > maxDepth {
		panic("schemas: a $ref under not, contains, dependencies or propertyNames is recursive")
	}
	if ref, ok := asObject(value)["$ref"].(string); ok {
		return c.inline(resolve(c.document, ref), depth+1)
	}
	return mapChildren(value, func(child any) any { return c.inline(child, depth+1) })
}

// mapChildren copies an object or array with change applied to each value in it. Other values come back as they are.
func mapChildren(value any, change func(any) any) any {
	switch value := value.(type) {
	case map[string]any:
		members := make(map[string]any, len(value))
		for name, member := range value {
			members[name] = change(member)
		}
		return members
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = change(item)
		}
		return items
	default:
		return value
	}
}

func asObject(value any) map[string]any {
	object, _ := value.(map[string]any)
	return object
}

func asArray(value any) []any {
	array, _ := value.([]any)
	return array
}

// asStrings reads a keyword that is a string or a list of strings.
func asStrings(value any) []string {
	if one, ok := value.(string); ok {
		return []string{one}
	}
	var all []string
	for _, item := range asArray(value) {
		all = append(all, item.(string))
	}
	return all
}

// member returns the nodes that describe an object's member of that name.
func (n *node) member(name string) []*node {
	var nodes []*node
	if property, ok := n.properties[name]; ok {
		nodes = append(nodes, property)
	}
	for _, p := range n.patterns {
		if p.pattern.MatchString(name) {
			nodes = append(nodes, p.schema)
		}
	}
	if nodes == nil && n.additional != nil {
		nodes = append(nodes, n.additional)
	}
	return nodes
}

// admits reports whether a value of that JSON type can satisfy the node.
func (n *node) admits(jsonType string) bool {
	admits := func(branch *node) bool { return branch.admits(jsonType) }
	for _, branches := range [][]*node{n.anyOf, n.oneOf} {
		if branches != nil && !slices.ContainsFunc(branches, admits) {
			return false
		}
	}
	if slices.ContainsFunc(n.allOf, func(part *node) bool { return !admits(part) }) {
		return false
	}
	if choices := n.choices(); choices != nil {
		return slices.ContainsFunc(choices, func(choice any) bool { return typeOf(choice) == jsonType })
	}
	types := asStrings(n.keywords["type"])
	return types == nil || slices.Contains(types, jsonType) || jsonType == "number" && slices.Contains(types, "integer")
}

// choices lists the only values that the node allows, if it is limited to some.
func (n *node) choices() []any {
	if only, ok := n.keywords["const"]; ok {
		return []any{only}
	}
	return asArray(n.keywords["enum"])
}

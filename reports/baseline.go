package reports

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/mcpconform/mcpconform/internal/lists"
	"github.com/mcpconform/mcpconform/internal/render"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/reports/internal/stored"
)

const baselineVersion = 1

// Baseline lists the checks that a server is known to fail. The zero value lists none.
type Baseline struct {
	// Reasons maps a check's id to why its failure is tolerated, which may be empty.
	Reasons map[string]string

	// source is the file as it was read, so that Write can keep its comments and order.
	source []byte
}

type baselineFile struct {
	FormatVersion float64           `json:"formatVersion"`
	KnownFailures map[string]string `json:"knownFailures"`
}

// ReadBaseline opens a YAML or JSON baseline. An error names the line that is wrong.
func ReadBaseline(path string) (*Baseline, error) {
	data, err := stored.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return &Baseline{}, nil
	}
	var file baselineFile
	format := yamlfile.Format{Kind: "baseline", Newest: baselineVersion, Schema: Schemas()["baseline"]}
	if _, err := format.Load(path, data, &file); err != nil {
		return nil, err
	}
	b := &Baseline{Reasons: map[string]string{}, source: data}
	for id, reason := range file.KnownFailures {
		b.Reasons[baselineID(id)] = strings.TrimSpace(reason)
	}
	return b, nil
}

func baselineID(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// Apply marks the known failures, lists the entries that are out of date, and concludes the report again.
func (b *Baseline) Apply(r *Report) {
	for _, c := range lists.Where(r.Checks, nil) {
		c.Baselined, c.BaselineReason = false, ""
		if c.Broken() {
			c.BaselineReason, c.Baselined = b.Reasons[c.ID]
		}
	}
	r.StaleBaseline = b.stale(r)
	r.Conclude()
}

// stale spares an entry whose check was not judged: the run says nothing about it.
// Nor does a pass in a run that was cut short, which may not have reached the request that fails.
func (b *Baseline) stale(r *Report) []StaleEntry {
	checks := r.checksByID()
	var stale []StaleEntry
	for _, id := range slices.Sorted(maps.Keys(b.Reasons)) {
		switch c := checks[id]; {
		case c == nil:
			stale = append(stale, StaleEntry{ID: id, Cause: "names no check"})
		case c.Status == Passed && r.Stopped == "" && r.Advice == "":
			stale = append(stale, StaleEntry{ID: id, Cause: "now passes"})
		}
	}
	return stale
}

// Update adds the run's failures and removes the entries that are out of date.
func (b *Baseline) Update(r *Report) (added, removed int) {
	if b.Reasons == nil {
		b.Reasons = map[string]string{}
	}
	for _, entry := range b.stale(r) {
		delete(b.Reasons, entry.ID)
		removed++
	}
	for _, c := range r.Checks {
		if _, listed := b.Reasons[c.ID]; c.Status == Failed && !listed {
			b.Reasons[c.ID] = ""
			added++
		}
	}
	return added, removed
}

const emptyBaseline = `# Checks that this server is known to fail. Give the reason after the colon.
formatVersion: 1
knownFailures:
`

// Write writes JSON if the file's name ends in .json, else YAML with the comments that were read.
func (b *Baseline) Write(w io.Writer, name string) error {
	if strings.EqualFold(filepath.Ext(name), ".json") {
		return render.JSON(w, baselineFile{baselineVersion, b.Reasons})
	}
	document, entries := baselineTree(b.source)
	if entries == nil {
		document, entries = baselineTree([]byte(emptyBaseline))
	}
	b.fill(entries)
	const unfolded = -1
	dumper, err := yaml.NewDumper(w, yaml.WithLineWidth(unfolded))
	if err != nil {
		return err
	}
	return cmp.Or(dumper.Dump(document), dumper.Close())
}

// baselineTree parses a baseline and finds its entries, which are nil if it has no place for them.
func baselineTree(text []byte) (document, entries *yaml.Node) {
	document = &yaml.Node{}
	if yaml.Unmarshal(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), document) != nil || len(document.Content) == 0 {
		return nil, nil
	}
	for pair := range slices.Chunk(document.Content[0].Content, 2) {
		if pair[0].Value == "knownFailures" {
			return document, pair[1]
		}
	}
	return nil, nil
}

func (b *Baseline) fill(entries *yaml.Node) {
	pending := maps.Clone(b.Reasons)
	var content []*yaml.Node
	for pair := range slices.Chunk(entries.Content, 2) {
		id := baselineID(pair[0].Value)
		if reason, kept := pending[id]; kept {
			delete(pending, id)
			value := pair[1]
			// An alias is written out, since its anchor's entry may be gone.
			if value.Kind == yaml.AliasNode || strings.TrimSpace(value.Value) != reason {
				value = textNode(reason)
			}
			content = append(content, pair[0], value)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(pending)) {
		content = append(content, textNode(id), textNode(pending[id]))
	}
	entries.Kind, entries.Tag, entries.Style, entries.Value, entries.Content = yaml.MappingNode, "", 0, "", content
}

func textNode(text string) *yaml.Node {
	if text == "" {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

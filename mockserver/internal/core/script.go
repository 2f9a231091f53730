package core

import (
	"bytes"
	"fmt"
	"image/png"
	"regexp"
	"strings"

	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/schemas"
)

// Script is a list of scripted answers, of which the first to match is given.
type Script struct {
	rules []rule
	index ruleIndex
}

type rule struct {
	script        *Script
	model, prompt string
	// contains is in lower case.
	contains string
	regex    *regexp.Regexp
	// kind is the kind of model that can give the replies; errors fit any.
	kind    schemas.Kind
	replies []reply
}

type reply struct {
	text string
	png  []byte
	err  error
}

// NewScript compiles a session's own scripted answers.
func (c *Catalog) NewScript(answers []config.Answer, source *yamlfile.Source, read FileReader) (*Script, error) {
	b := &builder{Catalog: c, source: source, read: read}
	script := b.buildScript(answers)
	return script, b.err
}

func (b *builder) buildScript(answers []config.Answer) *Script {
	if len(answers) == 0 {
		return nil
	}
	script := &Script{}
	for i, answer := range answers {
		script.rules = append(script.rules, b.buildRule(script, answer, fmt.Sprint("/answers/", i)))
	}
	script.index = indexRules(script.rules)
	return script
}

func (b *builder) buildRule(script *Script, answer config.Answer, at string) rule {
	match := answer.Match
	r := rule{script: script, model: match.Model, prompt: match.Prompt, contains: strings.ToLower(match.Contains)}
	if match.Regex != "" {
		regex, err := regexp.Compile(match.Regex)
		b.check(at+"/match/regex", err)
		r.regex = regex
	}
	if answer.Sequence == nil {
		b.addReply(&r, answer.Reply, at)
	}
	for i, step := range answer.Sequence {
		b.addReply(&r, step, fmt.Sprint(at, "/sequence/", i))
	}
	if model := b.refer(b.models, match.Model, at+"/match/model"); model != nil && r.kind != "" && r.kind != model.Kind {
		b.mistake(at+"/match/model", "%q is a model for %s, but this answer is for %s", model.ID, model.Kind, r.kind)
	}
	return r
}

func (b *builder) addReply(r *rule, entry config.Reply, at string) {
	next, kind := reply{}, r.kind
	switch {
	case entry.Error != nil:
		next.err = scriptedError(entry.Error)
	case entry.Text != nil:
		next.text, kind = *entry.Text, schemas.Text
	case entry.Transcript != nil:
		next.text, kind = *entry.Transcript, schemas.Speech
	default:
		file, err := loadPNG(entry.Image, b.read)
		b.check(at+"/image", err)
		next.png, kind = file, schemas.Image
	}
	if r.kind != "" && r.kind != kind {
		b.mistake(at, "a sequence cannot mix answers for %s and for %s", r.kind, kind)
	}
	r.kind, r.replies = kind, append(r.replies, next)
}

func loadPNG(source string, read FileReader) (data []byte, err error) {
	if _, encoded, found := strings.Cut(source, ";base64,"); found && strings.HasPrefix(source, "data:") {
		data, err = decodeBase64(encoded)
	} else {
		data, err = read(source)
	}
	if err != nil {
		return nil, err
	}
	if _, err := png.DecodeConfig(bytes.NewReader(data)); err != nil {
		return nil, fmt.Errorf("the image must be a PNG: %w", err)
	}
	return data, nil
}

// match returns the first rule for a request, or nil.
func (s *Script) match(model *config.Model, prompt string) *rule {
	if s == nil {
		return nil
	}
	folded := strings.ToLower(prompt)
	for _, i := range s.index.candidates(prompt, folded) {
		if s.rules[i].matches(model, prompt, folded) {
			return &s.rules[i]
		}
	}
	return nil
}

func (r *rule) matches(model *config.Model, prompt, folded string) bool {
	return (r.kind == "" || r.kind == model.Kind) &&
		(r.model == "" || r.model == model.ID) &&
		(r.prompt == "" || r.prompt == prompt) &&
		strings.Contains(folded, r.contains) &&
		(r.regex == nil || r.regex.MatchString(prompt))
}

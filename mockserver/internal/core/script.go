package core

import (
	"bytes"
	"fmt"
	"image/png"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/mockserver/internal/config"
	"github.com/mcpconform/mcpconform/schemas"
)

// Script is a list of scripted answers, of which the first to match is given.
type Script struct {
	rules []rule
	index ruleIndex
}

type rule struct {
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

// NewScript compiles scripted answers. Its error is a *config.Mistake.
func (c *Catalog) NewScript(answers []config.Answer, read FileReader) (*Script, error) {
	if len(answers) == 0 {
		return nil, nil
	}
	script := &Script{rules: make([]rule, len(answers))}
	for i, answer := range answers {
		if err := c.compileRule(&script.rules[i], answer, fmt.Sprintf("/answers/%d", i), read); err != nil {
			return nil, err
		}
	}
	script.index = indexRules(script.rules)
	return script, nil
}

func (c *Catalog) compileRule(r *rule, answer config.Answer, at string, read FileReader) (err error) {
	match := answer.Match
	*r = rule{model: match.Model, prompt: match.Prompt, contains: strings.ToLower(match.Contains)}
	if match.Regex != "" {
		if r.regex, err = regexp.Compile(match.Regex); err != nil {
			return config.Mistakef(at+"/match/regex", "%v", err)
		}
	}
	if answer.Sequence == nil {
		if err := r.addReply(answer.Reply, at, read); err != nil {
			return err
		}
	}
	for i, step := range answer.Sequence {
		if err := r.addReply(step, fmt.Sprintf("%s/sequence/%d", at, i), read); err != nil {
			return err
		}
	}
	if match.Model == "" {
		return nil
	}
	model, err := c.Model(match.Model)
	if err != nil {
		return config.Mistakef(at+"/match/model", "%v", err)
	}
	if r.kind != "" && r.kind != model.Kind {
		return config.Mistakef(at+"/match/model", "%q is a model for %s, but this answer is for %s", model.ID, model.Kind, r.kind)
	}
	return nil
}

func (r *rule) addReply(entry config.Reply, at string, read FileReader) (err error) {
	var next reply
	kind := r.kind
	switch {
	case entry.Error != nil:
		next.err = scriptedError(entry.Error)
	case entry.Text != nil:
		next.text, kind = *entry.Text, schemas.Text
	case entry.Transcript != nil:
		next.text, kind = *entry.Transcript, schemas.Speech
	default:
		kind = schemas.Image
		if next.png, err = loadPNG(entry.Image, read); err != nil {
			return config.Mistakef(at+"/image", "%v", err)
		}
	}
	if r.kind != "" && r.kind != kind {
		return config.Mistakef(at, "a sequence cannot mix answers for %s and for %s", r.kind, kind)
	}
	r.kind, r.replies = kind, append(r.replies, next)
	return nil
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
func (s *Script) match(model *Model, prompt string) *rule {
	if s == nil {
		return nil
	}
	folded := strings.ToLower(prompt)
	candidates := s.index.candidates(prompt, folded)
	i := slices.IndexFunc(candidates, func(i int) bool { return s.rules[i].matches(model, prompt, folded) })
	if i < 0 {
		return nil
	}
	return &s.rules[candidates[i]]
}

func (r *rule) matches(model *Model, prompt, folded string) bool {
	return (r.kind == "" || r.kind == model.Kind) &&
		(r.model == "" || r.model == model.ID) &&
		(r.prompt == "" || r.prompt == prompt) &&
		strings.Contains(folded, r.contains) &&
		(r.regex == nil || r.regex.MatchString(prompt))
}

package dialect

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
)

const maxPatternLength = 2000

// pattern is an ECMA-262 regular expression. Go's engine, which never backtracks,
// decides it where the two agree. Elsewhere the meter's guess stands in.
type pattern struct {
	source string
	meter  *meter

	tried        bool
	compiled     *regexp.Regexp
	instructions int
}

func (p *pattern) String() string { return p.source }

func (p *pattern) MatchString(text string) bool {
	if !p.tried {
		p.tried = true
		p.compile()
	}
	if p.compiled == nil || p.differsOn(text) {
		p.meter.guessed = true
		return p.meter.guess
	}
	p.meter.charge(1 + p.instructions*len(text)/patternWorkPerStep)
	return p.compiled.MatchString(text)
}

func (p *pattern) compile() {
	// Go reads each of these too, with another meaning.
	if len(p.source) > maxPatternLength || containsAny(p.source, "[:", "[]", "[^]", `\A`, `\z`, `\Q`, `\a`, `\x{`) {
		return
	}
	parsed, err := syntax.Parse(p.source, syntax.Perl)
	if err != nil {
		return
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return
	}
	p.instructions = len(program.Inst)
	p.meter.charge(p.instructions)
	p.compiled, _ = regexp.Compile(p.source)
}

// differsOn reports whether text may hold a space or line end that only ECMA-262 counts as one.
func (p *pattern) differsOn(text string) bool {
	return containsAny(p.source, `\s`, `\S`, ".") &&
		strings.ContainsFunc(text, func(r rune) bool { return r == '\r' || r == '\v' || r > '~' })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

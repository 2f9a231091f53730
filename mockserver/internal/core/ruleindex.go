package core

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// gramSize is the length of the pieces of text by which rules are filed.
const gramSize = 4

// ruleIndex spares a request from trying thousands of rules. Each rule is filed
// under its whole prompt, or under a piece of text that a match must hold.
type ruleIndex struct {
	byPrompt map[string][]int
	byGram   map[string][]int
	unfiled  []int
}

func indexRules(rules []rule) ruleIndex {
	index := ruleIndex{byPrompt: map[string][]int{}, byGram: map[string][]int{}}
	for i, rule := range rules {
		needed := rule.contains
		if len(needed) < gramSize && rule.regex != nil {
			needed = neededText(rule.regex.String())
		}
		switch {
		case rule.prompt != "":
			index.byPrompt[rule.prompt] = append(index.byPrompt[rule.prompt], i)
		case len(needed) >= gramSize:
			gram := index.rarestGram(needed)
			index.byGram[gram] = append(index.byGram[gram], i)
		default:
			index.unfiled = append(index.unfiled, i)
		}
	}
	return index
}

// neededText returns, in lower case, a run of text that every match of a pattern holds.
func neededText(pattern string) (longest string) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return ""
	}
	parts := []*syntax.Regexp{tree}
	if tree.Op == syntax.OpConcat {
		parts = tree.Sub
	}
	for _, part := range parts {
		// Case folding joins letters that lower case keeps apart, such as s and ſ.
		if part.Op == syntax.OpLiteral && part.Flags&syntax.FoldCase == 0 && len(string(part.Rune)) > len(longest) {
			longest = string(part.Rune)
		}
	}
	return strings.ToLower(longest)
}

func (x ruleIndex) rarestGram(text string) string {
	rarest := text[len(text)-gramSize:]
	for i := len(text) - gramSize - 1; i >= 0 && len(x.byGram[rarest]) > 0; i-- {
		if gram := text[i : i+gramSize]; len(x.byGram[gram]) < len(x.byGram[rarest]) {
			rarest = gram
		}
	}
	return rarest
}

// candidates lists, in order, the rules that may match a prompt.
func (x ruleIndex) candidates(prompt, folded string) []int {
	found := slices.Concat(x.byPrompt[prompt], x.unfiled)
	seen := map[int]bool{}
	for i := 0; len(x.byGram) > 0 && i+gramSize <= len(folded); i++ {
		if rules := x.byGram[folded[i:i+gramSize]]; rules != nil && !seen[rules[0]] {
			seen[rules[0]] = true
			found = append(found, rules...)
		}
	}
	slices.Sort(found)
	return found
}

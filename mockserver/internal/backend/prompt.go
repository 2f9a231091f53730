package backend

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// skimmedBytes is how much of a prompt is read for its meaning. All of it is hashed.
	skimmedBytes = 400
	topicWords   = 4
	topicBytes   = 60
)

// brief is what a prompt asks for.
type brief struct {
	genre     *genre
	topic     string
	sentences int
}

// readPrompt takes the longest run of words that carry meaning as the topic.
func readPrompt(prompt string) brief {
	asked := brief{genre: &advice, sentences: 1}
	var runStart, runEnd, runWords int
	var long bool
	for word := range words(prompt) {
		switch word.role() {
		case wantsStory:
			asked.genre, asked.sentences, runWords = &story, 6, 0
		case wantsLength:
			long, runWords = true, 0
		case filler:
			runWords = 0
		case link:
			if runWords > 0 && prompt[runEnd:word.start] == " " {
				runEnd = word.start + len(word.text)
			}
		case meaning:
			if runWords == 0 || runWords == topicWords || prompt[runEnd:word.start] != " " {
				runStart, runWords = word.start, 0
			}
			runEnd, runWords = word.start+len(word.text), runWords+1
			if size := runEnd - runStart; size >= len(asked.topic) && size <= topicBytes {
				asked.topic = prompt[runStart:runEnd]
			}
		}
	}
	switch {
	case long:
		asked.sentences = 22
	case asked.topic == "" && asked.genre == &advice:
		asked.genre = &smallTalk
	}
	if asked.topic == "" {
		asked.topic = "the long way home"
	}
	return asked
}

type word struct {
	text  string
	start int
}

// words yields the words at the start of a prompt, cutting those too long for a topic.
func words(prompt string) iter.Seq[word] {
	return func(yield func(word) bool) {
		start := -1
		for i, r := range prompt {
			inWord := isWordRune(r) || start >= 0 && strings.ContainsRune("'’-", r)
			if start >= 0 && (!inWord || i-start > topicBytes-utf8.UTFMax) {
				if !yield(word{prompt[start:i], start}) {
					return
				}
				start = -1
			}
			if start < 0 && i > skimmedBytes {
				return
			}
			if start < 0 && inWord {
				start = i
			}
		}
		if start >= 0 {
			yield(word{prompt[start:], start})
		}
	}
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.In(r, unicode.Letter, unicode.Mark, unicode.Number, unicode.So) && r != utf8.RuneError
}

type role int

const (
	meaning role = iota
	filler
	link
	wantsStory
	wantsLength
)

func (w word) role() role {
	switch strings.ToLower(w.text) {
	case "of":
		return link
	case "story", "stories", "tale", "fable", "poem":
		return wantsStory
	case "long", "lengthy", "essay", "detail", "detailed":
		return wantsLength
	case "a", "about", "am", "an", "and", "any", "are", "as", "at", "be", "but", "by", "can", "could", "describe",
		"did", "do", "does", "doing", "explain", "for", "from", "give", "has", "have", "hello", "help", "hey", "hi",
		"how", "i", "i'm", "if", "in", "is", "it", "it's", "me", "my", "on", "or", "please", "say", "short",
		"should", "show", "so", "some", "tell", "thank", "thanks", "that", "the", "there", "this", "to", "today", "us",
		"was", "we", "were", "what", "what's", "when", "where", "which", "who", "why", "will", "with", "would",
		"write", "you", "your":
		return filler
	}
	return meaning
}

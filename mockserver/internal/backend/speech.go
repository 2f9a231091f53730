package backend

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

const (
	sentenceTime Milliseconds = 3000
	// mostSentences bounds the transcript of a file that claims to last for days.
	mostSentences = 5000
	wordsPerCue   = 12
)

// SpeechRequest asks for the transcript of a recording that Listen has read.
type SpeechRequest struct {
	Seed            uint64
	Model, Language string
	// Temperature runs from 0 to 1. At 0, Seed has no effect.
	Temperature float64
	Audio       Audio
}

// Transcript is a speech model's answer.
type Transcript struct {
	Text, Language string
	Duration       Milliseconds
	// Cues follow each other without a gap, from the start of the recording to its end.
	Cues []Cue
}

// Cue is a stretch of a transcript, on one line.
type Cue struct {
	ID    int          `json:"id"`
	Start Milliseconds `json:"start"`
	End   Milliseconds `json:"end"`
	Text  string       `json:"text"`
}

// Milliseconds is a time in a recording.
type Milliseconds int64

// MarshalJSON gives seconds, as verbose_json does.
func (ms Milliseconds) MarshalJSON() ([]byte, error) { return json.Marshal(float64(ms) / 1000) }

func (ms Milliseconds) clock(decimalMark rune) string {
	return fmt.Sprintf("%02d:%02d:%02d%c%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, decimalMark, ms%1000)
}

// Transcribe makes up dictation as long as the recording.
func Transcribe(request SpeechRequest) Transcript {
	input := random(0).withText(request.Model).with(uint64(request.Audio.checksum))
	choices := newSampler(input, request.Seed, request.Temperature, DefaultTopP)
	first := choices.choose(len(dictation))
	var text []byte
	for i := range int(min((request.Audio.Duration+sentenceTime-1)/sentenceTime, mostSentences)) {
		if i > 0 {
			text = append(text, ' ')
		}
		text = choices.appendSentence(text, dictation[(first+i)%len(dictation)], "")
	}
	return ScriptedTranscript(request, string(text))
}

// ScriptedTranscript spreads a given text over the recording.
func ScriptedTranscript(request SpeechRequest, text string) Transcript {
	lines, duration := cueLines(text), request.Audio.Duration
	cues := make([]Cue, len(lines))
	// Each cue gets a millisecond, and a share of the rest by its length.
	spare, total := max(duration-Milliseconds(len(lines)), 0), Milliseconds(len(strings.Join(lines, "")))
	var start, spoken Milliseconds
	for i, line := range lines {
		spoken += Milliseconds(len(line))
		cues[i] = Cue{i, start, Milliseconds(i+1) + spare*spoken/total, line}
		start = cues[i].End
	}
	return Transcript{text, cmp.Or(request.Language, "en"), duration, cues}
}

// cueLines breaks text after each sentence, and inside a long one.
func cueLines(text string) []string {
	var lines []string
	words := strings.Fields(text)
	start := 0
	for i, word := range words {
		if i == len(words)-1 || i-start == wordsPerCue-1 || strings.ContainsAny(word[len(word)-1:], ".!?") {
			lines = append(lines, strings.Join(words[start:i+1], " "))
			start = i + 1
		}
	}
	return lines
}

// SRT is the transcript as SubRip subtitles.
func (t Transcript) SRT() string {
	var out strings.Builder
	for i, cue := range t.Cues {
		// SubRip has no escapes, and an arrow would be read as a line of times.
		fmt.Fprintf(&out, "%d\n%s --> %s\n%s\n\n", i+1, cue.Start.clock(','), cue.End.clock(','),
			strings.ReplaceAll(cue.Text, "-->", "→"))
	}
	return out.String()
}

// VTT is the transcript as WebVTT subtitles.
func (t Transcript) VTT() string {
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	var out strings.Builder
	out.WriteString("WEBVTT\n\n")
	for _, cue := range t.Cues {
		fmt.Fprintf(&out, "%s --> %s\n%s\n\n", cue.Start.clock('.'), cue.End.clock('.'), escape.Replace(cue.Text))
	}
	return out.String()
}

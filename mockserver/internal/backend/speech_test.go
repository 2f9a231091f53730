package backend

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/gomega"
)

func chunk(order binary.AppendByteOrder, id string, size uint32, data []byte) []byte {
	return append(order.AppendUint32([]byte(id), size), data...)
}

func format(order binary.AppendByteOrder, byteRate uint32, size int) []byte {
	fields := order.AppendUint32(make([]byte, 8), byteRate)
	return chunk(order, "fmt ", uint32(size), append(fields, make([]byte, size-len(fields))...))
}

func wav(magic string, chunks ...[]byte) []byte {
	return append([]byte(magic+"\xff\xff\xff\xffWAVE"), slices.Concat(chunks...)...)
}

func plainWAV(samples []byte) []byte {
	le := binary.LittleEndian
	return wav("RIFF", format(le, 16_000, 16), chunk(le, "data", uint32(len(samples)), samples))
}

func TestListenMeasuresEveryLayoutOfWAV(t *testing.T) {
	le, be := binary.LittleEndian, binary.BigEndian
	samples := make([]byte, 24_000)
	pcm, data := format(le, 16_000, 16), chunk(le, "data", 24_000, samples)
	counted := func(byteRate uint32, bits uint16, count uint32) []byte {
		fields := format(le, byteRate, 16)
		le.PutUint32(fields[12:], 8000)
		le.PutUint16(fields[22:], bits)
		return wav("RIFF", fields, chunk(le, "fact", 4, le.AppendUint32(nil, count)), data)
	}
	for name, file := range map[string][]byte{
		"plain":                plainWAV(samples),
		"extensible":           wav("RIFF", format(le, 16_000, 40), chunk(le, "fact", 4, make([]byte, 4)), data),
		"ADPCM, wrong rate":    counted(99_000, 4, 12_000),
		"MP3, no rate":         counted(0, 0, 12_000),
		"PCM, stale count":     counted(16_000, 16, 7),
		"odd chunk first":      wav("RIFF", chunk(le, "JUNK", 5001, make([]byte, 5002)), pcm, data),
		"tags after":           wav("RIFF", pcm, data, chunk(le, "LIST", 8000, make([]byte, 8000))),
		"streamed, size 0":     wav("RIFF", pcm, chunk(le, "data", 0, samples)),
		"streamed, size ones":  wav("RIFF", pcm, chunk(le, "data", 0xffffffff, samples)),
		"cut off in mid-sound": wav("RIFF", pcm, chunk(le, "data", 48_000, samples)),
		"RF64":                 wav("RF64", chunk(le, "ds64", 28, make([]byte, 28)), pcm, chunk(le, "data", 0xffffffff, samples)),
		"big-endian":           wav("RIFX", format(be, 16_000, 16), chunk(be, "data", 24_000, samples)),
	} {
		NewWithT(t).Expect(Listen(iotest.OneByteReader(bytes.NewReader(file)))).To(HaveField("Duration", Milliseconds(1500)), name)
	}
}

func TestListenAcceptsOrdinaryAudio(t *testing.T) {
	for name, head := range map[string]string{
		"WebM": "\x1a\x45\xdf\xa3", "Ogg": "OggS", "M4A": "\x00\x00\x00\x20ftypM4A ", "Safari's MP4": "\x00\x00\x00\x1cftypiso5",
		"tagged MP3": "ID3\x04", "bare MP3": "\xff\xfb\x90\x64", "padded MP3": "\x00\x00\xff\xf3\x40\xc4", "AAC": "\xff\xf1\x50\x80",
		"FLAC": "fLaC", "AIFF": "FORM\x00\x00\x00\x00AIFF", "CAF": "caff", "AMR": "#!AMR\n",
	} {
		NewWithT(t).Expect(Listen(strings.NewReader(head+strings.Repeat("x", 5000)))).To(HaveField("Duration", BeNumerically(">", 0)), name)
	}
}

func TestListenSaysWhyAFileIsNotAudio(t *testing.T) {
	le := binary.LittleEndian
	for file, cause := range map[string]string{
		"":                         "it is empty",
		"just some words":          "text/plain",
		"\xff\xfeh\x00i\x00":       "utf-16le",
		"\xff\xd8\xff\xe0":         "image/jpeg",
		"RIFF\x00\x00\x00\x00WEBP": "send WAV",
		"\x00\x00\x00\x18ftypheic": "send WAV",
		string(plainWAV(nil)[:30]): "ends before its samples",
		string(wav("RIFF", format(le, 0, 16), chunk(le, "data", 0, nil))): "no byte rate",
	} {
		NewWithT(t).Expect(Listen(strings.NewReader(file))).Error().To(And(MatchError(ErrNotAudio), MatchError(ContainSubstring(cause))))
	}
}

func TestListenPassesOnTheReadersError(t *testing.T) {
	tooLarge := errors.New("too large")
	for _, size := range []int{0, 20, 5000} {
		file := io.MultiReader(bytes.NewReader(plainWAV(make([]byte, 8000))[:size]), iotest.ErrReader(tooLarge))
		NewWithT(t).Expect(Listen(file)).Error().To(And(MatchError(tooLarge), Not(MatchError(ErrNotAudio))))
	}
}

func TestCuesFitAnyRecordingThatIsAccepted(t *testing.T) {
	g := NewWithT(t)
	source := rand.New(rand.NewPCG(7, 8))
	for range 500 {
		file := plainWAV(make([]byte, source.IntN(1<<source.IntN(19))))
		file[source.IntN(44)] = byte(source.Uint32())
		audio, err := Listen(bytes.NewReader(file))
		if err != nil {
			g.Expect(err).To(MatchError(ErrNotAudio))
			continue
		}
		transcript := Transcribe(SpeechRequest{Audio: audio})
		var end Milliseconds
		var lines []string
		for _, cue := range transcript.Cues {
			g.Expect(cue.Start == end && cue.End > cue.Start).To(BeTrue(), "%v after %v", cue, end)
			end, lines = cue.End, append(lines, cue.Text)
		}
		g.Expect(end).To(Equal(audio.Duration))
		g.Expect(strings.Join(lines, " ")).To(Equal(transcript.Text))
	}
}

func TestTheTranscriptFollowsTheBytes(t *testing.T) {
	g := NewWithT(t)
	hear := func(lastByte byte, seed uint64, temperature float64) string {
		audio, err := Listen(bytes.NewReader(plainWAV(append(make([]byte, 80_000), lastByte))))
		g.Expect(err).NotTo(HaveOccurred())
		return Transcribe(SpeechRequest{Seed: seed, Model: "whisper-1", Temperature: temperature, Audio: audio}).Text
	}
	g.Expect(hear(0, 1, 0)).To(Equal("I think the rain gets here by six. Remind me to send the notes on Tuesday."))
	g.Expect(hear(0, 2, 0)).To(Equal(hear(0, 1, 0)))
	g.Expect(hear(1, 1, 0)).NotTo(Equal(hear(0, 1, 0)))
	g.Expect(hear(0, 2, 1)).NotTo(Equal(hear(0, 1, 1)))
}

func TestAScriptedTranscriptInEachFormat(t *testing.T) {
	g := NewWithT(t)
	transcript := ScriptedTranscript(SpeechRequest{Audio: Audio{Duration: 7_200_000}}, "Hi, you all.\n\n<b> --> & so")
	g.Expect(transcript.SRT()).To(Equal("1\n00:00:00,000 --> 01:00:00,000\nHi, you all.\n\n2\n01:00:00,000 --> 02:00:00,000\n<b> → & so\n\n"))
	g.Expect(transcript.VTT()).To(Equal("WEBVTT\n\n00:00:00.000 --> 01:00:00.000\nHi, you all.\n\n01:00:00.000 --> 02:00:00.000\n&lt;b&gt; --&gt; &amp; so\n\n"))
	g.Expect(json.Marshal(transcript.Cues)).To(MatchJSON(`[{"id": 0, "start": 0, "end": 3600, "text": "Hi, you all."},
		{"id": 1, "start": 3600, "end": 7200, "text": "<b> --> & so"}]`))
}

func BenchmarkTranscribe(b *testing.B) {
	for _, size := range []int{2_500_000, 25_000_000} {
		file := plainWAV(make([]byte, size))
		b.Run(fmt.Sprintf("%d bytes", size), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				audio, err := Listen(bytes.NewReader(file))
				if err != nil {
					b.Fatal(err)
				}
				Transcribe(SpeechRequest{Audio: audio})
			}
		})
	}
}

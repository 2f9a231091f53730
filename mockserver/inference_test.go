package mockserver

import (
	"encoding/base64"
	"image"
	"image/png"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/schemas"
)

func TestTextFollowsSeedAndParameters(t *testing.T) {
	const story = `{"prompt": "Write a short story"`
	c, replica, other := start(t, Options{Seed: 7}), start(t, Options{Seed: 7}), start(t, Options{Seed: 8})
	say := func(c client, more string) string { return c.ok(c.post("/model/infer", story+more+"}")) }
	c.Expect(say(replica, "")).To(Equal(say(c, "")))
	c.Expect(say(other, "")).NotTo(Equal(say(c, "")))
	c.Expect(say(other.with("X-Mock-Seed", "7"), "")).To(Equal(say(c, "")))
	c.Expect(say(other, `, "temperature": 0`)).To(Equal(say(c, `, "temperature": 0`)))
	c.Expect(say(c, `, "top_p": 0.01`)).NotTo(Equal(say(c, "")))
	c.Expect(say(c, `, "max_tokens": 1e30`)).To(Equal(say(c, "")))
	other.configure(`{"seed": 7}`)
	c.Expect(say(other, "")).To(Equal(say(c, "")))
	c.refused(c.with("X-Mock-Seed", "x").get("/"), 400, "X-Mock-Seed")

	short := c.post("/model/infer", story+`, "max_tokens": 3.0}`)
	c.fits(short, schemas.Named("text-response"))
	c.Expect(short.at("finishReason")).To(Equal("length"))
	c.Expect(short.at("usage")).To(Equal(map[string]any{"promptTokens": 4.0, "completionTokens": 3.0, "totalTokens": 7.0}))
}

func TestAStreamJoinsToTheWholeAnswer(t *testing.T) {
	c := start(t, Options{})
	c.configure(`{"answers": [{"match": {"prompt": "long"}, "text": "` + strings.Repeat(`é\n\"x\u2028 `, 5000) + `"}, {"match": {"prompt": "mute"}, "text": ""}]}`)
	for _, prompt := range []string{"Write a short story", `你好 \"<b>\"`, "", "long", "mute"} {
		whole := c.post("/model/infer", `{"prompt": "`+prompt+`", "stream": false}`)
		stream := c.post("/model/infer", `{"prompt": "`+prompt+`", "stream": true}`)
		c.Expect(stream.Header.Get("Content-Type")).To(Equal("text/event-stream"))
		c.Expect(stream.joined()).To(Equal(whole.at("response")))
		events := stream.events()
		c.Expect(events[len(events)-1].body).To(Equal("[DONE]"))
		last := events[len(events)-2]
		c.Expect(last.at("usage")).To(Equal(whole.at("usage")))
		c.Expect(last.at("finishReason")).To(Equal("stop"))
		c.Expect(len(events) - 2).To(BeEquivalentTo(whole.at("usage", "completionTokens")))
	}
}

func TestImagesHaveTheSizeAndNumberAskedFor(t *testing.T) {
	c := start(t, Options{})
	for body, want := range map[string]struct {
		size    image.Point
		samples int
	}{
		`{"prompt": "A fox", "height": 1024, "width": 1024, "steps": 30, "cfg_scale": 7, "samples": 1}`: {image.Pt(1024, 1024), 1},
		`{"prompt": "A fox", "height": 33, "width": 65, "samples": 3}`:                                  {image.Pt(65, 33), 3},
	} {
		a := c.post("/model/stable-diffusion/infer", body)
		c.fits(a, schemas.Named("image-response"))
		distinct := map[string]bool{}
		for i := range a.at("response").([]any) {
			encoded := a.at("response", i, "base64").(string)
			picture, err := png.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)))
			c.Expect(err).NotTo(HaveOccurred())
			c.Expect(picture.Bounds().Size()).To(Equal(want.size))
			distinct[encoded] = true
		}
		c.Expect(distinct).To(HaveLen(want.samples))
	}
}

const transcribe = "/model/whisper-1/infer"

func TestTranscriptFormats(t *testing.T) {
	c := start(t, Options{})
	as := func(format string) answer {
		return c.upload(transcribe, form("a.wav", silence(9), "model", "whisper-1", "language", "en", "temperature", ".0", "response_format", format))
	}
	c.fits(as(""), schemas.Named("speech-response"))
	text := as("json").at("response")
	c.Expect(text).NotTo(BeEmpty())
	c.Expect(as("text").body).To(Equal(text))
	c.Expect(as("srt").body).To(MatchRegexp(`^1\n00:00:0\d,\d{3} --> `))
	c.Expect(as("vtt").body).To(HavePrefix("WEBVTT"))
	verbose := as("verbose_json")
	c.Expect(verbose.at("duration")).To(BeEquivalentTo(9))
	c.Expect(verbose.at("segments", 0, "end")).To(BeNumerically("<=", 9))
}

func TestBadUploadsAreNamed(t *testing.T) {
	c := start(t, Options{})
	sound := silence(1)
	whole := form("a.wav", sound)
	for body, word := range map[string]string{
		form("", nil, "model", "whisper-1"):                      "file",
		form("", nil, "file", "a.wav"):                           "file=@PATH",
		form("a.wav", nil):                                       "empty",
		form("a.wav", []byte("<html>")):                          "not an audio file",
		form("a.wav", sound, "temperature", "2"):                 "temperature",
		form("a.wav", sound, "temperature", "NaN"):               "temperature",
		form("a.wav", sound, "response_format", "doc"):           "response_format",
		form("a.wav", sound, "model", "gpt-4"):                   "model",
		form("a.wav", sound, "file", "b"):                        "one file",
		form("a.wav", sound, "note", strings.Repeat("a", 20000)): "note",
		strings.Replace(whole, `name="file"`, `name="audio"`, 1): `named "file"`,
		whole[:len(whole)/2]:                                     "cut short",
		whole[:len(whole)-4]:                                     "cut short",
		"not multipart":                                          "multipart",
	} {
		c.refused(c.upload(transcribe, body), 400, word)
	}
	c.refused(c.with("Content-Type", "multipart/form-data").post(transcribe, whole), 400, "boundary")
	c.refused(c.upload("/tools/calculator", whole), 415, "JSON")
	// The refusal arrives though the client is still sending.
	c.refused(c.upload("/model/infer", form("a.wav", silence(2000))), 415, transcribe)
}

func TestATranscriptLastsAsLongAsItsCues(t *testing.T) {
	c := start(t, Options{})
	const header, samples = 44, 8 * 3712
	transcript := c.upload(transcribe, form("a.wav", silence(4)[:header+samples], "response_format", "verbose_json"))
	c.Expect(transcript.at("duration")).To(Equal(3.712))
	c.Expect(transcript.at("segments")).To(ContainElement(HaveKeyWithValue("end", 3.712)))
}

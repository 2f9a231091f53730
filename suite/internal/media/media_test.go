package media

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestSampleWAVDeclaresWhatItHolds(t *testing.T) {
	g, wav, le := NewWithT(t), SampleWAV(), binary.LittleEndian
	g.Expect(string(wav[:4]) + string(wav[8:16]) + string(wav[36:40])).To(Equal("RIFFWAVEfmt data"))
	g.Expect(le.Uint32(wav[4:])).To(BeEquivalentTo(len(wav) - 8))
	g.Expect(le.Uint32(wav[40:])).To(BeEquivalentTo(len(wav) - 44))
	g.Expect(le.Uint32(wav[28:])).To(BeEquivalentTo(len(wav)-44), "one second at the stated byte rate")
	g.Expect(bytes.Trim(wav[44:], "\x00")).NotTo(BeEmpty())
}

func TestCheckSRTNamesTheFirstBadLine(t *testing.T) {
	const first = "1\n00:00:01,000 --> 00:00:02,000\nHello\n"
	for transcript, line := range map[string]int{
		"":    0,
		first: 0,
		"\uFEFF1\r\n00:00:01,000 --> 00:00:01,000 X1:1\r\n\r\n\r\n": 0,
		first + "\n2\n00:00:01,500 --> 00:00:03,000\na --> b\n7":    0,
		"Hello":                                        1,
		"WEBVTT\n\n" + first:                           1,
		"1":                                            2,
		"1\n00:00:01.000 --> 00:00:02.000\n":           2,
		"1\n00:00:01,0000 --> 00:00:02,000\n":          2,
		"1\n00:00:01,000 --> 00:00:02,1000\n":          2,
		"1\n-00:00:01,000 --> 00:00:02,000\n":          2,
		"1\n00:00:60,000 --> 00:01:02,000\n":           2,
		"1\n00:00:02,000 --> 00:00:01,000\n":           2,
		first + "2\n00:00:02,000 --> 00:00:03,000\n":   5,
		first + "\n2\n00:00:00,500 --> 00:00:03,000\n": 6,
	} {
		got := 0
		if wrong := CheckSRT(transcript); wrong != nil {
			got, _ = strconv.Atoi(wrong[0].Expected[strings.LastIndexByte(wrong[0].Expected, ' ')+1:])
		}
		NewWithT(t).Expect(got).To(Equal(line), "%q", transcript)
	}
}

func TestCuesAreAcceptedExactlyWhenTheyRunForward(t *testing.T) {
	g, random := NewWithT(t), rand.New(rand.NewPCG(3, 4))
	stamp := func(ms int) string {
		return fmt.Sprintf("%02d:%02d:%02d,%03d", ms/3600000, ms/60000%60, ms/1000%60, ms%1000)
	}
	for range 500 {
		transcript, forward, start := "", true, 5000000
		for n := range 1 + random.IntN(4) {
			step, length := random.IntN(4000000)-300000, random.IntN(90000)-5000
			forward = forward && (step >= 0 || n == 0) && length >= 0
			start += step
			transcript += fmt.Sprintf("%d\n%s --> %s\nwords\n\n", n+1, stamp(start), stamp(start+length))
		}
		g.Expect(CheckSRT(transcript) == nil).To(Equal(forward), transcript)
	}
}

func FuzzCheckSRT(f *testing.F) {
	f.Add("1\n00:00:01,000 --> 00:00:02,000\nHello\n\n2\n")
	f.Fuzz(func(t *testing.T, transcript string) {
		if strings.Contains(transcript, "\r") {
			return
		}
		unix, windows := CheckSRT(transcript), CheckSRT(strings.ReplaceAll(transcript, "\n", "\r\n"))
		if !slices.Equal(unix, windows) {
			t.Fatalf("line endings changed %v to %v", unix, windows)
		}
	})
}

func picture(width, height int) []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, height)))
	return encoded.Bytes()
}

func TestFindImagesTellsPicturesFromOtherStrings(t *testing.T) {
	type object = map[string]any
	encode := base64.StdEncoding.EncodeToString
	sound := encode(picture(3, 2))
	var photo bytes.Buffer
	_ = jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 5, 4)), nil)
	giant := picture(1, 1)
	binary.BigEndian.PutUint64(giant[16:], 60000<<32|60000)
	binary.BigEndian.PutUint32(giant[29:], crc32.ChecksumIEEE(giant[12:29]))

	for name, c := range map[string]struct {
		value any
		want  []string
	}{
		"bare":              {sound, []string{" 3x2"}},
		"the same twice":    {[]any{sound, sound}, []string{"/0 3x2", "/1 3x2"}},
		"two spellings":     {object{"b64": sound, "url": "data:image/png;base64," + sound}, []string{"/b64 3x2"}},
		"first and all":     {object{"image": sound, "images": []any{sound, sound}}, []string{"/images/0 3x2", "/images/1 3x2"}},
		"deep":              {object{"a/b": []any{object{"x": base64.RawURLEncoding.EncodeToString(photo.Bytes())}}}, []string{"/a~1b/0/x 5x4"}},
		"wrapped lines":     {sound[:40] + "\r\n" + sound[40:] + "\n", []string{" 3x2"}},
		"declared enormous": {encode(giant), []string{" 60000x60000"}},
		"unreadable format": {object{"base64": encode([]byte(`<svg xmlns="http://www.w3.org/2000/svg"/>`))}, []string{"/base64 0x0"}},
		"cut short":         {encode(picture(3, 2)[:45]), []string{" damaged"}},
		"not base64":        {object{"base64": "%%%"}, []string{"/base64 damaged"}},
		"not an image":      {[]any{encode(bytes.Repeat([]byte("text "), 40))}, []string{"/0 damaged"}},
		"none": {object{
			"url": "https://example.com/a.png", "data": strings.Repeat("ab12", 32), "thumbnail": sound, "content": strings.Repeat("a sunset ", 20),
		}, nil},
	} {
		var got []string
		for _, found := range FindImages(c.value, "") {
			what := fmt.Sprintf("%dx%d", found.Width, found.Height)
			if found.Damage != nil {
				what = "damaged"
			}
			got = append(got, found.Pointer+" "+what)
		}
		NewWithT(t).Expect(got).To(Equal(c.want), name)
	}
}

func FuzzFindImages(f *testing.F) {
	f.Add(picture(3, 2))
	f.Add([]byte("GIF89a\x01\x00\x01\x00\x00\x00\x00,"))
	f.Add([]byte("RIFF\x1a\x00\x00\x00WEBPVP8L\x0d\x00\x00\x00/\x00\x00\x00\x10"))
	f.Fuzz(func(t *testing.T, data []byte) {
		found := FindImages(map[string]any{"base64": base64.StdEncoding.EncodeToString(data)}, "")
		if len(found) != min(len(data), 1) || len(found) == 1 && found[0].Damage != nil && found[0].MediaType != "" {
			t.Fatalf("found %+v", found)
		}
	})
}

package backend

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"slices"
)

// ErrNotAudio is wrapped by every error that blames the file and not the reader.
var ErrNotAudio = errors.New("not an audio file")

// Audio is what is kept of a recording.
type Audio struct {
	// Duration is exact for WAV, and for other formats estimated from the size.
	Duration Milliseconds
	checksum uint32
}

// Listen reads a recording to its end without holding it.
func Listen(file io.Reader) (Audio, error) {
	checksum := crc32.NewIEEE()
	reader := bufio.NewReader(io.TeeReader(file, checksum))
	head, err := reader.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return Audio{}, err
	}
	var duration Milliseconds
	switch rate := typicalByteRate(head); {
	case len(head) == 0:
		err = fmt.Errorf("%w: it is empty", ErrNotAudio)
	case hasAt(head, 8, "WAVE") && hasAt(head, 0, "RIFF", "RIFX", "RF64", "BW64"):
		duration, err = wavDuration(reader)
	case rate > 0:
		var size int64
		size, err = io.Copy(io.Discard, reader)
		duration = playingTime(size, rate)
	default:
		err = fmt.Errorf("%w: it looks like %s; send WAV, WebM, Ogg, MP4, M4A, MP3, FLAC, AAC or AIFF",
			ErrNotAudio, http.DetectContentType(head))
	}
	if err != nil {
		return Audio{}, err
	}
	return Audio{duration, checksum.Sum32()}, nil
}

// typicalByteRate knows a format by its first bytes. It returns 0 for what is not audio.
func typicalByteRate(head []byte) int64 {
	frame := bytes.TrimLeft(head, "\x00")
	switch {
	case hasAt(head, 0, "FORM") && hasAt(head, 8, "AIFF", "AIFC"), hasAt(head, 0, "caff", ".snd"):
		return 176_400
	case hasAt(head, 0, "fLaC"):
		return 88_200
	case hasAt(head, 0, "#!AMR"):
		return 1_600
	case hasAt(head, 4, "ftyp") && hasAt(head, 8, "avif", "heic", "heix", "mif1"):
		return 0 // Photographs share MP4's container.
	case hasAt(head, 0, "\x1a\x45\xdf\xa3", "OggS", "ID3", "ADIF", "\x30\x26\xb2\x75"), hasAt(head, 4, "ftyp", "styp", "moov"),
		// The sync word of MP3 and AAC frames; FF FE would be UTF-16 text.
		len(frame) >= 4 && frame[0] == 0xff && frame[1] >= 0xe0 && frame[1] < 0xfe:
		return 16_000
	}
	return 0
}

func hasAt(data []byte, offset int, marks ...string) bool {
	return len(data) >= offset && slices.ContainsFunc(marks, func(mark string) bool {
		return bytes.HasPrefix(data[offset:], []byte(mark))
	})
}

func playingTime(count, perSecond int64) Milliseconds {
	return Milliseconds(count * 1000 / perSecond)
}

// wavDuration walks the chunks as far as the samples, and then counts those.
func wavDuration(reader *bufio.Reader) (Milliseconds, error) {
	var order binary.ByteOrder = binary.LittleEndian
	if magic, _ := reader.Peek(4); string(magic) == "RIFX" {
		order = binary.BigEndian
	}
	const chunkHead, sampleRateAt, byteRateAt, bitsAt = 8, 12, 16, 22
	var sampleRate, byteRate, samples int64
	var compressed bool
	for skip := int64(12); ; {
		if _, err := io.CopyN(io.Discard, reader, skip); err != nil {
			return 0, cutShort(err)
		}
		chunk, err := reader.Peek(bitsAt + 2)
		if len(chunk) < chunkHead || err != nil && !errors.Is(err, io.EOF) {
			return 0, cutShort(err)
		}
		size := int64(order.Uint32(chunk[4:]))
		if hasAt(chunk, 0, "fmt ") && err == nil {
			sampleRate, byteRate = int64(order.Uint32(chunk[sampleRateAt:])), int64(order.Uint32(chunk[byteRateAt:]))
			compressed = order.Uint16(chunk[bitsAt:]) < 8
		}
		if hasAt(chunk, 0, "fact") && err == nil {
			samples = int64(order.Uint32(chunk[chunkHead:]))
		}
		if !hasAt(chunk, 0, "data") {
			skip = chunkHead + size + size%2
			continue
		}
		// ffmpeg gives compressed sound a wrong byte rate, or none, but counts its samples.
		if compressed && samples > 0 && sampleRate > 0 {
			_, err := io.Copy(io.Discard, reader)
			return playingTime(samples, sampleRate), err
		}
		if byteRate == 0 {
			return 0, fmt.Errorf("%w: the WAV header gives no byte rate before the samples", ErrNotAudio)
		}
		rest, err := io.Copy(io.Discard, reader)
		// A recorder that streams cannot know the size: it writes 0, or a huge number.
		if rest -= chunkHead; size == 0 || size > rest {
			size = rest
		}
		return playingTime(size, byteRate), err
	}
}

func cutShort(err error) error {
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("%w: the WAV ends before its samples begin", ErrNotAudio)
	}
	return err
}

// Package media makes and reads the audio, subtitles and images that inference deals in.
package media

import (
	"encoding/binary"
	"math"
	"sync"
)

// SampleWAV is the suite's own audio: one second of a hummed vowel, as 16 kHz mono PCM.
// It is shared: do not write to it.
var SampleWAV = sync.OnceValue(func() []byte {
	const (
		rate       = 16000
		sampleSize = 2
		dataSize   = rate * sampleSize
		pitch      = 140
	)
	le := binary.LittleEndian
	wav := le.AppendUint32([]byte("RIFF"), 36+dataSize)
	wav = le.AppendUint32(append(wav, "WAVEfmt "...), 16)
	wav = le.AppendUint16(le.AppendUint16(wav, 1), 1) // PCM, one channel
	wav = le.AppendUint32(le.AppendUint32(wav, rate), rate*sampleSize)
	wav = le.AppendUint16(le.AppendUint16(wav, sampleSize), 8*sampleSize)
	wav = le.AppendUint32(append(wav, "data"...), dataSize)
	for i := range rate {
		t := float64(i) / rate
		voice := math.Sin(2*math.Pi*pitch*t) + 0.6*math.Sin(2*math.Pi*5*pitch*t) + 0.3*math.Sin(2*math.Pi*8*pitch*t)
		wav = le.AppendUint16(wav, uint16(int16(6000*voice*math.Sin(math.Pi*t)))) // PCM is two's complement.
	}
	return wav
})

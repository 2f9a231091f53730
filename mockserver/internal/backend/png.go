package backend

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/zlib"
)

const bytesPerPixel = 3

var compressors = sync.Pool{New: func() any {
	writer, _ := zlib.NewWriterLevel(nil, zlib.BestSpeed) // Only a bad level fails.
	return writer
}}

// encodePNG writes 8-bit RGB rows. Where image/png tries five filters on each
// row, this always takes the difference from the row above, which suits gradients.
func encodePNG(ctx context.Context, width, height int, paintRow func(y int, row []byte)) ([]byte, error) {
	const filterUp, depth, trueColour = 2, 8, 2
	var pixels bytes.Buffer
	compressor := compressors.Get().(*zlib.Writer)
	defer compressors.Put(compressor)
	compressor.Reset(&pixels)

	size := width * bytesPerPixel
	padded := (size + 7) &^ 7
	row, above, line := make([]byte, padded), make([]byte, padded), make([]byte, 1+padded)
	line[0] = filterUp
	for y := range height {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		paintRow(y, row[:size])
		subtract(line[1:], row, above)
		_, _ = compressor.Write(line[:1+size]) // Close reports any error.
		row, above = above, row
	}
	if err := compressor.Close(); err != nil {
		return nil, err
	}

	header := binary.BigEndian.AppendUint64(nil, uint64(width)<<32|uint64(height))
	file := append(make([]byte, 0, pixels.Len()+64), "\x89PNG\r\n\x1a\n"...)
	file = appendChunk(file, "IHDR", append(header, depth, trueColour, 0, 0, 0))
	file = appendChunk(file, "IDAT", pixels.Bytes())
	return appendChunk(file, "IEND", nil), nil
}

// subtract sets each byte of difference to a's less b's, eight at a time with no borrow between them.
func subtract(difference, a, b []byte) {
	const high = 0x8080808080808080
	for i := 0; i < len(a); i += 8 {
		x, y := binary.LittleEndian.Uint64(a[i:]), binary.LittleEndian.Uint64(b[i:])
		binary.LittleEndian.PutUint64(difference[i:], ((x|high)-(y&^high))^((x^^y)&high))
	}
}

func appendChunk(file []byte, kind string, data []byte) []byte {
	file = binary.BigEndian.AppendUint32(file, uint32(len(data)))
	start := len(file)
	file = append(append(file, kind...), data...)
	return binary.BigEndian.AppendUint32(file, crc32.ChecksumIEEE(file[start:]))
}

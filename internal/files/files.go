// Package files reads the files that users name, within limits.
package files

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the limit in bytes for a file that a person writes.
const MaxSize = 16 << 20

// Read returns a file's content, unless it is over limit bytes.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, limit>>20)
	}
	return data, nil
}

// ReadText is like Read, and gives the text as UTF8 does.
func ReadText(path string, limit int64) ([]byte, error) {
	data, err := Read(path, limit)
	if err != nil {
		return nil, err
	}
	return UTF8(data), nil
}

// UTF8 drops a byte order mark, and converts the UTF-16 that PowerShell's > saves.
func UTF8(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // Broken UTF-16 becomes U+FFFD.
	return text
}

// CheckVersion refuses a format that is newer than this build. Kind names the file, such as "report".
func CheckVersion(kind string, content map[string]any, newest int) error {
	number, _ := content["formatVersion"].(json.Number)
	if version, _ := number.Float64(); version > float64(newest) {
		return fmt.Errorf("the %s has format version %g, and this mcpconform reads up to %d; use a newer mcpconform", kind, version, newest)
	}
	return nil
}

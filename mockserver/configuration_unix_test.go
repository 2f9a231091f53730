//go:build unix

package mockserver

import (
	"fmt"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestAConfigurationFromAPipeIsNotReadAgain(t *testing.T) {
	g := NewWithT(t)
	reader, writer, err := os.Pipe()
	g.Expect(err).NotTo(HaveOccurred())
	defer reader.Close()
	fmt.Fprint(writer, "name: piped")
	writer.Close()
	path := fmt.Sprint("/dev/fd/", reader.Fd())
	c := start(t, Options{ConfigFile: path})
	c.Expect(c.get("/").at("name")).To(Equal("piped"))

	// Some systems do this when a slow command writes to the pipe.
	if err := os.Chtimes(path, time.Time{}, time.Unix(1, 0)); err != nil {
		t.Skip(err)
	}
	changed := c.mock.changed()
	c.Expect(changed).To(BeEmpty())
}

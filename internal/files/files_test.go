package files

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAFileIsReadUpToTheLimit(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "f")
	g.Expect(os.WriteFile(path, make([]byte, 1<<20), 0o600)).To(Succeed())
	g.Expect(Read(path, 1<<20)).To(HaveLen(1 << 20))
	g.Expect(os.WriteFile(path, make([]byte, 1<<20+1), 0o600)).To(Succeed())
	g.Expect(Read(path, 1<<20)).Error().To(MatchError(path + " is larger than the limit of 1 MiB"))
	g.Expect(Read(t.TempDir(), 1<<20)).Error().To(HaveOccurred())
}

func TestTextReadsAlikeHoweverItWasSaved(t *testing.T) {
	g := NewWithT(t)
	path := filepath.Join(t.TempDir(), "f")
	for _, saved := range []string{"é", "\uFEFFé", "\xff\xfe\xe9\x00", "\xfe\xff\x00\xe9"} {
		g.Expect(os.WriteFile(path, []byte(saved), 0o600)).To(Succeed())
		g.Expect(ReadText(path, MaxSize)).To(BeEquivalentTo("é"))
	}
}

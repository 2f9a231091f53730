package backend

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"io"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"
)

func sketch(width, height int) ImageRequest {
	return ImageRequest{Seed: 1, Model: "stable-diffusion", Prompt: "A lake at sunset", Width: width, Height: height,
		Steps: DefaultSteps, CFGScale: DefaultCFGScale}
}

func painted(tb testing.TB, request ImageRequest) *image.RGBA {
	tb.Helper()
	g := NewWithT(tb)
	picture, err := Paint(tb.Context(), request)
	g.Expect(err).NotTo(HaveOccurred())
	decoded, err := png.Decode(bytes.NewReader(picture.PNG))
	g.Expect(err).NotTo(HaveOccurred())
	pixels, _ := decoded.(*image.RGBA)
	return pixels
}

func TestPixelsAreTheSameOnEveryPlatform(t *testing.T) {
	NewWithT(t).Expect(crc32.ChecksumIEEE(painted(t, sketch(320, 200)).Pix)).To(Equal(uint32(3440719470)))
}

func TestAnySizeIsPainted(t *testing.T) {
	sizes := [][2]int{{1, 1}, {1, MaxImageSide}, {MaxImageSide, 1}, {2, 3}}
	source := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		sizes = append(sizes, [2]int{1 + source.IntN(70), 1 + source.IntN(70)})
	}
	for _, size := range sizes {
		request := ImageRequest{Seed: source.Uint64(), Width: size[0], Height: size[1], Steps: source.IntN(200), CFGScale: source.Float64() * 40}
		NewWithT(t).Expect(painted(t, request).Bounds().Max).To(Equal(image.Pt(size[0], size[1])))
	}
}

func TestThePNGHoldsTheRowsItWasGiven(t *testing.T) {
	g := NewWithT(t)
	source := rand.New(rand.NewPCG(5, 6))
	var want []byte
	file, err := encodePNG(t.Context(), 37, 50, func(_ int, row []byte) {
		for i := range row {
			row[i] = byte(source.Uint32())
			if want = append(want, row[i]); i%bytesPerPixel == 2 {
				want = append(want, 0xff)
			}
		}
	})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(png.Decode(bytes.NewReader(file))).To(HaveField("Pix", want))
}

func TestEveryParameterChangesThePicture(t *testing.T) {
	base := painted(t, sketch(64, 64)).Pix
	for name, change := range map[string]func(*ImageRequest){
		"seed":      func(r *ImageRequest) { r.Seed++ },
		"model":     func(r *ImageRequest) { r.Model = "other" },
		"prompt":    func(r *ImageRequest) { r.Prompt += "!" },
		"steps":     func(r *ImageRequest) { r.Steps++ },
		"cfg_scale": func(r *ImageRequest) { r.CFGScale += 0.5 },
		"sample":    func(r *ImageRequest) { r.Sample++ },
	} {
		request := sketch(64, 64)
		change(&request)
		NewWithT(t).Expect(bytes.Equal(painted(t, request).Pix, base)).To(BeFalse(), name)
	}
}

func TestPaintRefusesBadSizesAndStopsWhenCancelled(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Paint(t.Context(), sketch(0, 1))).Error().To(MatchError(ContainSubstring("from 1 to 4096")))
	g.Expect(Paint(t.Context(), sketch(1, MaxImageSide+1))).Error().To(HaveOccurred())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	g.Expect(Paint(ctx, sketch(64, 64))).Error().To(MatchError(context.Canceled))
}

// BenchmarkImage sets painting and encoding beside image/png only encoding the same picture.
func BenchmarkImage(b *testing.B) {
	for _, side := range []int{1024, MaxImageSide} {
		request := sketch(side, side)
		b.Run(fmt.Sprintf("%d/paint and encode", side), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Paint(b.Context(), request); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run(fmt.Sprintf("%d/image-png encode", side), func(b *testing.B) {
			pixels := painted(b, request)
			for b.Loop() {
				if err := png.Encode(io.Discard, pixels); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"slices"
	"time"
)

// The peers are asked for up to 100 tokens, but their canned answer is 10 deltas long. Ours is as long as it
// is allowed to be, so both limits are measured: the same request, and the same amount of output.
var tokenLimits = []int{100, 10}

// figures has one median for each contender, by name.
type figures map[string]float64

// race runs a workload on every contender in turn, and gives CPU microseconds per request and requests per second.
func (b *bench) race(w workload, among []contender) (cpu, rate figures, err error) {
	var loads []*load
	for _, c := range among {
		s, err := b.shared(c)
		if err != nil {
			return nil, nil, err
		}
		l, err := newLoad(s, w)
		if err != nil {
			return nil, nil, err
		}
		if _, err := l.round(cmp.Or(c.warmUp, 20_000), b.warmUpLimit); err != nil {
			return nil, nil, err
		}
		loads = append(loads, l)
	}
	cpus, rates := samples{}, samples{}
	for range b.rounds {
		for _, l := range loads {
			result, err := l.round(maxRoundRequests, b.round)
			if err != nil {
				return nil, nil, err
			}
			cpus.add(l.server.name, float64(result.cpu.Microseconds())/float64(result.requests))
			rates.add(l.server.name, float64(result.requests)/result.elapsed.Seconds())
		}
	}
	return cpus.medians(), rates.medians(), nil
}

func (b *bench) measureInference() error {
	for _, limit := range tokenLimits {
		cpu, rate, err := b.race(workload{maxTokens: limit}, among(limit, ours, bare, wireMock))
		if err != nil {
			return err
		}
		work := fmt.Sprintf("Validated text inference, `max_tokens` %d, CPU per request", limit)
		b.atMost(0.5, work, "µs", cpu[ours.name], wireMock.name, cpu[wireMock.name])
		b.atMost(1.6, work, "µs", cpu[ours.name], bare.name, cpu[bare.name])
		if limit == tokenLimits[0] {
			b.compare("Inference, CPU µs", cpu)
			b.compare("Inferences/s", rate)
		}
	}
	return nil
}

// among is every contender for the peers' own request, and otherwise only those that a target names.
func among(tokenLimit int, named ...contender) []contender {
	if tokenLimit == tokenLimits[0] {
		return contenders
	}
	return named
}

func (b *bench) measureModels() error {
	cpu, _, err := b.race(workload{}, contenders)
	if err != nil {
		return err
	}
	b.atMost(1.2, "`GET /models`, CPU per request", "µs", cpu[ours.name], bare.name, cpu[bare.name])
	b.compare("`GET /models`, CPU µs", cpu)
	return nil
}

func (b *bench) measureStreams() error {
	for _, limit := range tokenLimits {
		cpu, rate, err := b.race(workload{maxTokens: limit, stream: true}, among(limit, ours, aimock))
		if err != nil {
			return err
		}
		b.atLeast(2, fmt.Sprintf("Unpaced streams, `max_tokens` %d", limit), "/s", rate[ours.name], aimock.name, rate[aimock.name])
		if limit == tokenLimits[0] {
			b.compare("Stream, CPU µs", cpu)
			b.compare("Streams/s", rate)
		}
	}
	resident := figures{}
	for name, s := range b.running {
		var err error
		if resident[name], err = s.residentMB(); err != nil {
			return err
		}
	}
	b.compare("Resident after load, MB", resident)
	return nil
}

func (b *bench) measureStart() error {
	times := samples{}
	for range b.rounds {
		for _, c := range contenders {
			s, err := b.start(c)
			if err != nil {
				return err
			}
			s.stop()
			times.add(c.name, milliseconds(s.startUp))
		}
	}
	start := times.medians()
	b.atMost(0.1, "Start to first answer", "ms", start[ours.name], aimock.name, start[aimock.name])
	b.compare("Start, ms", start)
	return nil
}

func (b *bench) measureMemory() error {
	s, err := b.start(ours)
	if err != nil {
		return err
	}
	defer s.stop()
	var loads []*load
	for _, w := range []workload{{maxTokens: 100}, {maxTokens: 100, stream: true}, {}} {
		l, err := newLoad(s, w)
		if err != nil {
			return err
		}
		loads = append(loads, l)
	}
	var resident [40]float64
	sent := 0
	for i := range resident {
		result, err := loads[i%len(loads)].round(b.memoryRequests/len(resident), 15*time.Second)
		if err != nil {
			return err
		}
		sent += result.requests
		if resident[i], err = s.residentMB(); err != nil {
			return err
		}
	}
	second, last := slices.Max(resident[10:20]), slices.Max(resident[30:])
	work := fmt.Sprintf("Memory in the last quarter of %s requests", number(float64(sent)))
	b.atMost(1, work, "MB", last, "the limit", 40)
	b.atMost(1.1, work, "MB", last, "the second quarter", second)
	return nil
}

func (b *bench) measureImage() error {
	s, err := b.shared(ours)
	if err != nil {
		return err
	}
	times := samples{}
	for _, prompt := range prompts()[:3*b.rounds] {
		began := time.Now()
		body, err := paint(s, prompt, 1024, 1)
		if err != nil {
			return err
		}
		times.add("request", milliseconds(time.Since(began)))
		pictures, err := decodePictures(body, 1024, 1)
		if err != nil {
			return err
		}
		began = time.Now()
		if err := png.Encode(io.Discard, pictures[0]); err != nil {
			return err
		}
		times.add("encode", milliseconds(time.Since(began)))
	}
	median := times.medians()
	b.atMost(0.5, "A 1024x1024 image, painted, encoded and sent", "ms", median["request"], "`image/png`, encoding alone", median["encode"])
	return nil
}

func paint(s *server, prompt string, side, count int) ([]byte, error) {
	request := fmt.Appendf(nil, `{"prompt":%q,"width":%d,"height":%[2]d,"samples":%d}`, prompt, side, count)
	return send(http.MethodPost, s.url()+"/model/stable-diffusion/infer", request, "Content-Type", jsonType)
}

func decodePictures(body []byte, side, count int) ([]image.Image, error) {
	var answer struct{ Response []struct{ Base64 []byte } }
	if err := json.Unmarshal(body, &answer); err != nil {
		return nil, err
	}
	var pictures []image.Image
	for _, item := range answer.Response {
		picture, err := png.Decode(bytes.NewReader(item.Base64))
		if err != nil {
			return nil, err
		}
		if size := picture.Bounds().Size(); size != image.Pt(side, side) {
			return nil, fmt.Errorf("a picture measures %v, not %d square", size, side)
		}
		pictures = append(pictures, picture)
	}
	if len(pictures) != count {
		return nil, fmt.Errorf("got %d pictures, not %d", len(pictures), count)
	}
	return pictures, nil
}

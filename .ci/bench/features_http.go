package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"slices"
	"strings"
	"sync"
)

const jsonType = "application/json"

func (b *bench) measureHTTP() error {
	mock, err := b.shared(ours)
	if err != nil {
		return err
	}
	return b.timeFeatures("HTTP", []feature{
		{"Text inference, long prompt", 100, "kB", func(size int) (attempt, error) {
			return longPrompt(mock, workload{maxTokens: 100}, size), nil
		}},
		{"Stream, long prompt", 100, "kB", func(size int) (attempt, error) {
			return longPrompt(mock, workload{maxTokens: 100, stream: true}, size), nil
		}},
		{"Paced streams at once, 0.5 s each", 500, "streams", func(size int) (attempt, error) { return pacedStreams(mock, size), nil }},
		{"512x512 images", 1, "in a request", func(size int) (attempt, error) {
			return attempt{
				func() ([]byte, error) { return paint(mock, "A lake at dusk", 512, size) },
				func(body []byte) error { _, err := decodePictures(body, 512, size); return err },
			}, nil
		}},
		{"Transcription to SRT", 2500, "kB", func(size int) (attempt, error) { return transcription(mock, size) }},
		{"Calculator", 200, "terms", func(size int) (attempt, error) {
			return post(mock.url()+"/tools/calculator", object{"expression": sum(size)}, holds(fmt.Sprintf(`"result":%d`, 2*size))), nil
		}},
		{"The last scripted answer", 500, "answers", b.onMock(scriptedAnswers, func(url string, size int) attempt {
			return post(url+"/model/infer", object{"prompt": fmt.Sprintf("Now question %d. Well?", size-1)}, holds(fmt.Sprintf("Answer %d.", size-1)))
		})},
		{"`GET /tools`", 500, "tools", b.onMock(catalogue, func(url string, size int) attempt {
			return get(url+"/tools", holdsTimes(size, "A tool"))
		})},
		{"Disable a module, list tools, enable it", 500, "of each item", b.onMock(catalogue, func(url string, size int) attempt {
			return inTurn(
				post(url+"/modules/weather/disable", object{}, holds("disabled")),
				get(url+"/tools", holdsTimes(size, "A tool")),
				post(url+"/modules/weather/enable", object{}, holds("enabled")))
		})},
		{"Open, use and delete sessions", 500, "sessions", func(size int) (attempt, error) {
			var opened, deleted []attempt
			for i := range size {
				opened = append(opened, get(fmt.Sprintf("%s/_mock/s/%d/model/active", mock.url(), i), holds("gpt-4")))
				deleted = append(deleted, request(http.MethodDelete, fmt.Sprintf("%s/_mock/sessions/%d", mock.url(), i), nil, holds("")))
			}
			return inTurn(slices.Concat(opened, deleted)...), nil
		}},
		{"Query the journal", 100, "entries", func(size int) (attempt, error) {
			session := fmt.Sprintf("%s/_mock/s/journal-%d", mock.url(), size)
			_, err := inTurn(slices.Repeat([]attempt{post(session+"/model/infer", object{"prompt": "Hello"}, holds("response"))}, size)...).do()
			return get(fmt.Sprintf("%s/_mock/journal?limit=%d", session, size), holdsTimes(size, `"seq"`)), err
		}},
		{"`GET /openapi.json`", 0, "", func(int) (attempt, error) { return get(mock.url()+"/openapi.json", holds("/model/infer")), nil }},
		{"JSON-RPC `tools/call`, calculator", 200, "terms", func(size int) (attempt, error) {
			call := object{"name": "calculator", "arguments": object{"expression": sum(size)}}
			return jsonRPC(mock.url(), "tools/call", call, holds(fmt.Sprintf(`"result":%d`, 2*size)), "Mcp-Name", "calculator"), nil
		}},
		{"JSON-RPC `tools/list`, first page", 500, "of each item", b.onMock(catalogue, func(url string, _ int) attempt {
			return jsonRPC(url, "tools/list", object{}, holds("inputSchema"))
		})},
	})
}

// onMock prepares an attempt against a mock with a configuration of the feature's size.
func (b *bench) onMock(config func(size int) string, use func(url string, size int) attempt) func(int) (attempt, error) {
	return func(size int) (attempt, error) {
		mock, err := b.configured(config(size))
		if err != nil {
			return attempt{}, err
		}
		return use(mock.url(), size), nil
	}
}

func request(method, url string, body []byte, verify func([]byte) error, headers ...string) attempt {
	return attempt{func() ([]byte, error) { return send(method, url, body, headers...) }, verify}
}

func get(url string, verify func([]byte) error) attempt {
	return request(http.MethodGet, url, nil, verify)
}

func post(url string, body object, verify func([]byte) error, headers ...string) attempt {
	return request(http.MethodPost, url, encode(body), verify, append(headers, "Content-Type", jsonType)...)
}

// jsonRPC is a call in the stateless revision, which needs no handshake.
func jsonRPC(url, method string, params object, verify func([]byte) error, headers ...string) attempt {
	const revision = "2026-07-28"
	params["_meta"] = object{
		"io.modelcontextprotocol/protocolVersion":    revision,
		"io.modelcontextprotocol/clientCapabilities": object{},
		"io.modelcontextprotocol/clientInfo":         object{"name": "bench", "version": "1"},
	}
	headers = append(headers, "Accept", jsonType+", text/event-stream", "Mcp-Protocol-Version", revision, "Mcp-Method", method)
	return post(url+"/mcp", object{"jsonrpc": "2.0", "id": 1, "method": method, "params": params}, verify, headers...)
}

// inTurn is one attempt made of several.
func inTurn(steps ...attempt) attempt {
	return combine(steps, func(step func()) { step() }, func() {})
}

// atOnce is one attempt in which several run side by side.
func atOnce(steps ...attempt) attempt {
	var group sync.WaitGroup
	return combine(steps, group.Go, group.Wait)
}

func combine(steps []attempt, begin func(step func()), wait func()) attempt {
	results, errs := make([][]byte, len(steps)), make([]error, len(steps))
	return attempt{
		func() ([]byte, error) {
			for i, step := range steps {
				begin(func() { results[i], errs[i] = step.do() })
			}
			wait()
			return nil, cmp.Or(errs...)
		},
		func([]byte) error {
			for i, step := range steps {
				if err := step.verify(results[i]); err != nil {
					return fmt.Errorf("%w: %.300q", err, results[i])
				}
			}
			return nil
		},
	}
}

func inference(mock *server, w workload, prompt string, headers ...string) attempt {
	body := object{"prompt": prompt, "max_tokens": w.maxTokens, "temperature": 0.7, "stream": w.stream}
	return post(mock.url()+"/model/infer", body, func(answer []byte) error { return w.verify(ours, prompt, answer) }, headers...)
}

func longPrompt(mock *server, w workload, kilobytes int) attempt {
	return inference(mock, w, prose(rand.New(rand.NewPCG(3, 4)), 1000*kilobytes))
}

func pacedStreams(mock *server, count int) attempt {
	var streams []attempt
	for _, prompt := range prompts()[:count] {
		streams = append(streams, inference(mock, workload{maxTokens: 10, stream: true}, prompt, "X-Mock-Timing", "firstTokenMs=200, tokensPerSecond=30, jitter=0"))
	}
	return atOnce(streams...)
}

// sum is an expression worth twice its number of terms.
func sum(terms int) string { return "2" + strings.Repeat("+2", terms-1) }

// transcription uploads noise as 16 kHz, 16-bit mono WAV, and expects cues up to its end.
func transcription(mock *server, kilobytes int) (attempt, error) {
	const bytesPerSecond = 32_000
	sound := make([]byte, 1000*kilobytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sound)

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	if err := form.WriteField("response_format", "srt"); err != nil {
		return attempt{}, err
	}
	file, err := form.CreateFormFile("file", "noise.wav")
	if err != nil {
		return attempt{}, err
	}
	for _, field := range []any{
		[]byte("RIFF"), uint32(36 + len(sound)), []byte("WAVEfmt "), uint32(16), []uint16{1, 1},
		[]uint32{bytesPerSecond / 2, bytesPerSecond}, []uint16{2, 16}, []byte("data"), uint32(len(sound)), sound,
	} {
		if err := binary.Write(file, binary.LittleEndian, field); err != nil {
			return attempt{}, err
		}
	}
	err = form.Close()
	seconds := len(sound) / bytesPerSecond
	lastCue := holds(fmt.Sprintf("--> 00:%02d:%02d,", seconds/60, seconds%60))
	return request(http.MethodPost, mock.url()+"/model/whisper-1/infer", body.Bytes(), lastCue, "Content-Type", form.FormDataContentType()), err
}

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/mockserver"
)

// cannedAnswer is what every peer is configured to say.
const cannedAnswer = "I'm doing well, thank you for asking!"

// A workload is one kind of request. The zero value lists the models.
type workload struct {
	maxTokens int
	stream    bool
}

// prompts all start with the word that aimock's fixture matches.
var prompts = sync.OnceValue(func() []string {
	random := rand.New(rand.NewPCG(1, 2))
	prompts := make([]string, 10_000)
	for i := range prompts {
		prompts[i] = fmt.Sprintf("Hello, question %d: %s?", i, prose(random, 10+random.IntN(60)))
	}
	return prompts
})

// prose is about size bytes of words.
func prose(random *rand.Rand, size int) string {
	words := strings.Fields("how why does the a of explain compare summarise rivers compilers bread orbit café budget winter garden protocol music trains history sleep")
	var text strings.Builder
	for text.Len() < size {
		text.WriteString(words[random.IntN(len(words))] + " ")
	}
	return strings.TrimSpace(text.String())
}

// request is the workload's request for one prompt, in c's dialect.
func (w workload) request(c contender, baseURL, prompt string) *http.Request {
	if w.maxTokens == 0 {
		return httptest.NewRequest(http.MethodGet, baseURL+c.modelsPath(), nil)
	}
	path, body := "/model/infer", fmt.Sprintf(`{"prompt":%q`, prompt)
	if c.openAI {
		path, body = "/v1/chat/completions", fmt.Sprintf(`{"model":"gpt-4","messages":[{"role":"user","content":%q}]`, prompt)
	}
	body += fmt.Sprintf(`,"max_tokens":%d,"temperature":0.7`, w.maxTokens)
	accept := "application/json"
	if w.stream {
		body, accept = body+`,"stream":true`, "text/event-stream"
	}
	request := httptest.NewRequest(http.MethodPost, baseURL+path, strings.NewReader(body+"}"))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {accept}}
	return request
}

// verify fails unless body is the right answer to the workload's request for prompt.
func (w workload) verify(c contender, prompt string, body []byte) error {
	if w.maxTokens == 0 {
		return verifyModels(body)
	}
	read := answerText
	if w.stream {
		read = streamText
	}
	got, err := read(body)
	if err != nil {
		return err
	}
	want := cannedAnswer
	if c.generates {
		if want, err = w.replicaAnswer(prompt); err != nil {
			return err
		}
	}
	if got == "" || got != want {
		return fmt.Errorf("the answer to %q is %q, not %q", prompt, got, want)
	}
	return nil
}

var replica = sync.OnceValues(func() (*mockserver.Server, error) {
	return mockserver.New(mockserver.Options{Instant: true})
})

// replicaAnswer is the unstreamed answer of a mock that is under no load.
func (w workload) replicaAnswer(prompt string) (string, error) {
	mock, err := replica()
	if err != nil {
		return "", err
	}
	w.stream = false
	recorder := httptest.NewRecorder()
	mock.ServeHTTP(recorder, w.request(ours, "http://"+loopback, prompt))
	return answerText(recorder.Body.Bytes())
}

func verifyModels(body []byte) error {
	type model struct{ ID string }
	var list struct{ Models, Data []model }
	if err := json.Unmarshal(body, &list); err != nil {
		return err
	}
	if len(list.Data) == 0 && !slices.Contains(list.Models, model{"gpt-4"}) {
		return errors.New("the models are missing")
	}
	return nil
}

// answerText reads an answer or a stream's delta, in either dialect.
func answerText(body []byte) (string, error) {
	var answer struct {
		Response string
		Choices  []struct{ Message, Delta struct{ Content string } }
	}
	err := json.Unmarshal(body, &answer)
	for _, choice := range answer.Choices {
		answer.Response += choice.Message.Content + choice.Delta.Content
	}
	return answer.Response, err
}

// streamText joins the deltas of a whole stream.
func streamText(body []byte) (string, error) {
	events, ended := bytes.CutSuffix(body, []byte("\n\ndata: [DONE]\n\n"))
	if !ended {
		return "", errors.New("the stream does not end with [DONE]")
	}
	var text strings.Builder
	for event := range bytes.SplitSeq(events, []byte("\n\n")) {
		delta, err := answerText(bytes.TrimPrefix(event, []byte("data: ")))
		if err != nil {
			return "", err
		}
		text.WriteString(delta)
	}
	return text.String(), nil
}

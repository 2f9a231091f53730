// Command bare answers with constant bytes: the least that a net/http server can cost.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"slices"
)

func main() {
	models := []byte(`{"models":[{"id":"gpt-4","name":"GPT-4","version":"1.0"}]}`)
	const text = "I'm doing well, thank you for asking!"
	answer := []byte(`{"modelId":"gpt-4","response":"` + text + `"}`)
	var events []byte
	for delta := range slices.Chunk([]byte(text), 4) {
		events = append(events, `data: {"modelId":"gpt-4","response":"`+string(delta)+"\"}\n\n"...)
	}
	events = append(events, "data: [DONE]\n\n"...)

	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		contentType, body := "application/json", answer
		switch {
		case r.Method == http.MethodGet:
			body = models
		case r.Header.Get("Accept") == "text/event-stream":
			contentType, body = "text/event-stream", events
		}
		w.Header().Set("Content-Type", contentType)
		w.Write(body)
	})))
}

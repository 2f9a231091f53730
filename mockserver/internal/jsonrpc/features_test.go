package jsonrpc

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image/png"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver/internal/wire"
)

func names(answer *reply, member string) (names []string) {
	for _, item := range answer.at("result/" + member).([]any) {
		names = append(names, item.(map[string]any)["name"].(string))
	}
	return names
}

func TestAModuleSwitchAndAReloadShowAtOnce(t *testing.T) {
	inEachEra(t, "", func(r *rig, call caller) {
		const read, get = `{"uri":"weather://san-francisco"}`, `{"name":"weather-report","arguments":{"city":"Oslo"}}`
		r.Expect(call("resources/read", read).at("result/contents/0/text")).To(ContainSubstring("sunny"))
		r.Expect(call("prompts/get", get).at("result/messages/0/content/text")).To(ContainSubstring("Oslo"))

		r.session.SwitchModule("weather", false)
		r.Expect(names(call("tools/list", ""), "tools")).To(Equal([]string{"calculator", "gpt-4", "claude-3-opus", "stable-diffusion", "whisper-1"}))
		r.Expect(call("resources/list", "").at("result/resources")).To(BeEmpty())
		r.Expect(call("resources/read", read).at("error/message")).To(ContainSubstring("disabled"))
		r.Expect(call("prompts/get", get).code()).To(Equal(wire.InvalidParams))
		r.Expect(call("tools/call", `{"name":"forecast"}`).code()).To(Equal(wire.InvalidParams))

		r.reload("name: Shop\nbuiltins: false\ntools: [{name: order}]")
		r.Expect(names(call("tools/list", ""), "tools")).To(Equal([]string{"order"}))
		r.Expect(r.send(http.MethodPost, initializeBody(lastHandshake)).at("result/serverInfo/name")).To(Equal("Shop"))
		r.Expect(r.stateless("server/discover", "").messages[0]).To(ContainSubstring(`"name":"Shop"`))
	})
}

func TestResultsFitTheRevision(t *testing.T) {
	r := newRig(t, `tools:
  - {name: media, content: [{type: audio, mimeType: audio/wav, data: AAAA}, {type: resource_link, uri: "a://b", name: b}]}
  - {name: array, result: [1]}`)
	for revision, want := range map[string][]any{
		"2024-11-05":   {"text", "text", false, false, wire.ResourceNotFound, nil},
		"2025-03-26":   {"audio", "text", false, false, wire.ResourceNotFound, nil},
		"2025-06-18":   {"audio", "resource_link", true, false, wire.ResourceNotFound, nil},
		"2999-01-01":   {"audio", "resource_link", true, false, wire.ResourceNotFound, nil},
		firstStateless: {"audio", "resource_link", true, true, wire.InvalidParams, "private"},
	} {
		call := r.in(r.open(revision))
		if revision == firstStateless {
			call = r.stateless
		}
		media := call("tools/call", `{"name":"media"}`)
		r.Expect([]any{
			media.at("result/content/0/type"), media.at("result/content/1/type"),
			call("tools/call", `{"name":"forecast"}`).at("result/structuredContent") != nil,
			call("tools/call", `{"name":"array"}`).at("result/structuredContent") != nil,
			call("resources/read", `{"uri":"a://b"}`).code(), call("tools/list", "").at("result/cacheScope"),
		}).To(Equal(want), revision)
	}
}

func TestAToolsFailureIsAResult(t *testing.T) {
	inEachEra(t, `tools: [{name: broken, error: {message: Out of stock}}]`, func(r *rig, call caller) {
		for params, cause := range map[string]string{
			`{"name":"broken"}`:     "Out of stock",
			`{"name":"calculator"}`: "expression",
			`{"name":"calculator","arguments":{"expression":"1/0"}}`:                              "zero",
			`{"name":"gpt-4","arguments":{"prompt":"Hi","temperature":3}}`:                        "/temperature",
			`{"name":"stable-diffusion","arguments":{"prompt":"A hill","width":5000,"height":1}}`: "4096",
			`{"name":"stable-diffusion","arguments":{"prompt":"","width":1,"samples":1e12}}`:      "samples",
			`{"name":"whisper-1","arguments":{"file":"not base64"}}`:                              "/file",
		} {
			answer := call("tools/call", params)
			r.Expect(answer.at("result/isError")).To(BeTrue(), params)
			r.Expect(answer.at("result/content/0/text")).To(ContainSubstring(cause), params)
		}
	})
}

func TestModelsAreTools(t *testing.T) {
	const configuration = `
tools: [{name: acme_chat_7b}]
models: [{id: "acme/chat:7b"}]
answers:
  - {match: {model: "acme/chat:7b"}, text: One two three.}
  - {match: {contains: meeting}, transcript: Let us begin.}`
	inEachEra(t, configuration, func(r *rig, call caller) {
		typed := call("tools/call", `{"name":"acme_chat_7b-2","arguments":{"prompt":"Count"},"_meta":{"progressToken":"t"}}`)
		var deltas strings.Builder
		for _, message := range typed.messages[:len(typed.messages)-1] {
			deltas.WriteString(valueAt(message, "params/message").(string))
		}
		r.Expect([]any{deltas.String(), typed.at("result/content/0/text")}).To(HaveEach("One two three."))

		painted := call("tools/call", `{"name":"stable-diffusion","arguments":{"prompt":"A hill","width":24,"height":16,"samples":2}}`)
		data, err := base64.StdEncoding.DecodeString(painted.at("result/content/1/data").(string))
		r.Expect(err).NotTo(HaveOccurred())
		r.Expect(png.DecodeConfig(bytes.NewReader(data))).To(And(HaveField("Width", 24), HaveField("Height", 16)))

		audio := base64.StdEncoding.EncodeToString([]byte("OggS, and then some sound"))
		heard := call("tools/call", `{"name":"whisper-1","arguments":{"file":"`+audio+`","filename":"meeting.ogg"}}`)
		r.Expect(heard.at("result/content/0/text")).To(Equal("Let us begin."))
	})
}

func TestOnlyAnswersWithNotificationsAreStreamed(t *testing.T) {
	inEachEra(t, "", func(r *rig, call caller) {
		contentType := func(meta string) string {
			return call("tools/call", `{"name":"gpt-4","arguments":{"prompt":"Hi"},"_meta":{`+meta+`}}`).header.Get("Content-Type")
		}
		r.Expect([]string{contentType(``), contentType(`"progressToken":1`)}).To(Equal([]string{"application/json", wire.EventStream}))
	})
}

func TestLargeArgumentsArriveWhole(t *testing.T) {
	inEachEra(t, "answers: [{match: {contains: needle}, text: Found.}]", func(r *rig, call caller) {
		answer := call("tools/call", `{"name":"gpt-4","arguments":{"prompt":"`+strings.Repeat("hay ", 16<<10)+`needle"}}`)
		r.Expect(answer.at("result/content/0/text")).To(Equal("Found."))
	})
}

func TestStepsAreSentOnlyToThoseWhoAsk(t *testing.T) {
	r := newRig(t, `tools: [{name: build, steps: [Compiling, Linking]}]`)
	methods := func(meta string) (methods []any) {
		for _, message := range r.stateless("tools/call", `{"name":"build","_meta":{`+meta+`}}`).messages {
			methods = append(methods, valueAt(message, "method"))
		}
		return methods[:len(methods)-1]
	}
	r.Expect(methods(``)).To(BeEmpty())
	r.Expect(methods(`"progressToken":1`)).To(HaveExactElements("notifications/progress", "notifications/progress"))
	r.Expect(methods(`"io.modelcontextprotocol/logLevel":"info"`)).To(HaveExactElements("notifications/message", "notifications/message"))
	r.Expect(methods(`"io.modelcontextprotocol/logLevel":"error"`)).To(BeEmpty())
}

func TestEmptyTextAndBlobsAndCompletions(t *testing.T) {
	inEachEra(t, `resources: [{uri: "a://empty", text: ""}, {uri: "a://blob", blob: AAEC}]`, func(r *rig, call caller) {
		r.Expect(call("resources/read", `{"uri":"a://empty"}`).at("result/contents/0")).To(HaveKeyWithValue("text", ""))
		r.Expect(call("resources/read", `{"uri":"a://blob"}`).at("result/contents/0")).To(And(HaveKeyWithValue("blob", "AAEC"), Not(HaveKey("text"))))
		completed := call("completion/complete", `{"ref":{"type":"ref/prompt","name":"weather-report"},"argument":{"name":"city","value":"lo"}}`)
		r.Expect(completed.at("result/completion/values")).To(HaveExactElements("London"))
	})
}

func manyTools(n int) string {
	var configuration strings.Builder
	configuration.WriteString("builtins: false\ntools:\n")
	for i := range n {
		fmt.Fprintf(&configuration, "  - {name: tool-%d, inputSchema: {type: object, required: [id], properties: {id: {type: string}}}}\n", i)
	}
	return configuration.String()
}

func TestPagesHoldEachItemOnceAndInOrder(t *testing.T) {
	r := newRig(t, manyTools(pageSize+1))
	first := r.stateless("tools/list", "")
	last := r.stateless("tools/list", fmt.Sprintf(`{"cursor":%q}`, first.at("result/nextCursor")))
	r.Expect(last.at("result/nextCursor")).To(BeNil())
	listed := append(names(first, "tools"), names(last, "tools")...)
	r.Expect(listed).To(HaveLen(pageSize + 1))
	for i, name := range listed {
		r.Expect(name).To(Equal(fmt.Sprint("tool-", i)))
	}
	for _, cursor := range []string{"1", "page-0", "page-2", "page--1"} {
		r.Expect(r.stateless("tools/list", `{"cursor":"`+cursor+`"}`).code()).To(Equal(wire.InvalidParams), cursor)
	}
}

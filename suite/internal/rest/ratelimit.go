package rest

import (
	"net/http"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/suite/internal/engine"
	. "github.com/mcpconform/mcpconform/suite/internal/match"
)

func rateLimitChecks() []engine.Check {
	throttled := everyAnswer.Where(func(x *engine.Exchange) bool { return x.Status() == http.StatusTooManyRequests }, "the server never throttled the run")
	postponed := everyAnswer.Where(func(x *engine.Exchange) bool { return x.Header("Retry-After") != "" }, "the server sent no Retry-After")
	isDate := func(text string) bool {
		_, err := http.ParseTime(text)
		return err == nil
	}
	return engine.About{Layer: layerMistakes}.Checks(
		throttled.Must("ratelimit.envelope", "A 429 has the error envelope.",
			"It is an error like any other. The suite never provokes one, and judges those that it meets.",
			expectEnvelope),
		throttled.Should("ratelimit.retry-after", "A 429 has Retry-After.",
			"HTTP makes it optional, but without it a client can only guess.",
			expectOfAnswer(HaveHeader("Retry-After", BePresent("when to try again")))),
		postponed.Must("ratelimit.retry-after-format", "A Retry-After is whole seconds or an HTTP date.",
			"RFC 9110 allows nothing else, and clients ignore or misread a fraction.",
			expectOfAnswer(HaveHeader("Retry-After", Or(Described("whole seconds", MatchRegexp(`^\d+$`)), Described("an HTTP date", Satisfy(isDate)))))),
	)
}

package suite

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/mcpconform/mcpconform/mockserver"
	"github.com/mcpconform/mcpconform/reports"
)

func TestFormatVersion1OpensWhole(t *testing.T) {
	t.Setenv("EXAMPLE_TOKEN", "from-the-environment")
	g := NewWithT(t)
	clean, err := os.ReadFile("testdata/config-v1.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	for _, text := range []string{string(clean), "\uFEFF" + strings.ReplaceAll(string(clean), "\n", "\r\n\r\n")} {
		path := writeTemp(t, "config.yaml", []byte(text))
		beside := func(name string) string { return filepath.Join(filepath.Dir(path), name) }
		var config Config
		g.Expect(config.FillFrom(path)).To(Succeed())
		g.Expect(config).To(Equal(Config{
			URL: "https://models.example.com/api", Protocol: reports.Control, Allow: []string{"inference", "state"}, Strict: true,
			Only: []string{"models", "inference"}, Skip: []string{"inference.stream.*"},
			Token: "from-the-environment", Header: http.Header{"X-Tenant": {"acme-$1"}},
			CACert: beside("ca.pem"), Cert: beside("client.pem"), Key: beside("client.key"), Insecure: true,
			Timeout: 45 * time.Second, Wait: 2 * time.Minute, RetryBudget: 10 * time.Second, Rate: 2.5, Concurrency: 3,
			MaxItems: 7, MaxBodyMiB: 64, ModelsPerKind: 1, MaxTokens: 8,
			Models:     map[string][]string{"text": {"org/small:1b"}, "image": {}},
			ImageSizes: []string{"512x512"}, ImageSteps: 4, ImageSamples: 1,
			Tools:   map[string]map[string]any{"search": {"query": "kittens", "cursor": json.Number("9007199254740993")}},
			Prompts: map[string]map[string]any{"review": {"language": "go"}},
			Modules: map[string]bool{"weather": false},
		}))
	}
}

func TestWhatIsAlreadySetWinsOverTheFile(t *testing.T) {
	g := NewWithT(t)
	config := Config{URL: "localhost", Token: "given", Allow: []string{"none"}, MaxItems: 1, Header: http.Header{"X-Tenant": {"other"}}}
	g.Expect(config.FillFrom("testdata/config-v1.yaml")).To(Succeed())
	g.Expect(config).To(And(
		HaveField("URL", "localhost"), HaveField("Token", "given"), HaveField("Allow", []string{"none"}), HaveField("MaxItems", 1),
		HaveField("Header", http.Header{"X-Tenant": {"other"}}), HaveField("MaxTokens", 8)))
}

func TestAMistakeIsReportedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"modelz: {}":                      `:2: .*"models"`,
		"timeout: 30":                     `:2: .*30`,
		"image:\n  sizes:\n    - 512":     `:4: .*WIDTHxHEIGHT`,
		"audio: nowhere.wav":              `:2: .*nowhere.wav`,
		"token: ${MCPCONFORM_TEST_UNSET}": `:2: .*MCPCONFORM_TEST_UNSET.* not set`,
		"tools:\n  search: kittens":       `:3: `,
		"start: rm x":                     `:2: unknown key`,
		"stdio: rm x":                     `:2: unknown key`,
		"formatVersion: 2":                `:2: .*newer mcpconform`,
	} {
		err := new(Config).FillFrom(writeTemp(t, "config.yaml", []byte("strict: true\n"+text+"\n")))
		NewWithT(t).Expect(err).To(MatchError(MatchRegexp(`config.yaml` + want)))
	}
}

func TestTheConfigurationSteersTheProbes(t *testing.T) {
	g := NewWithT(t)
	audio := append(SampleAudio(), 0, 0)
	config := Config{Handler: newMock(t, mockserver.Options{}), Allow: everything, Audio: writeTemp(t, "mine.wav", audio)}
	g.Expect(config.FillFrom(writeTemp(t, "config.yaml", []byte(
		"models: {text: [claude-3-opus], image: []}\nmaxTokens: 3\nmaxItems: 1\ntools:\n  calculator: {expression: 6 * 7}\n")))).To(Succeed())
	report := mustRun(t, config)
	g.Expect(report.Verdict).To(Equal(reports.Partial))
	g.Expect(idsWith(report, reports.Excluded)).To(HaveEach(HavePrefix("inference.image.")))
	g.Expect(report.Notes).To(ContainElement(ContainSubstring("first 1 of 4 models")))

	var sent strings.Builder
	for _, x := range report.Exchanges {
		sent.WriteString(x.Curl + "\n")
	}
	g.Expect(sent.String()).To(And(
		ContainSubstring(`"max_tokens":3,`), ContainSubstring("6 * 7"), ContainSubstring("mine.wav"),
		ContainSubstring("/model/claude-3-opus/infer"), Not(ContainSubstring("/model/gpt-4/infer")), Not(ContainSubstring("cfg_scale"))))

	g.Expect(report.Notes).To(ContainElement(`The configuration leaves out the text model "gpt-4".`))

	config.Models = map[string][]string{"other": {"whisper-1"}}
	g.Expect(idsWith(mustRun(t, config), reports.Excluded)).To(HaveEach(HavePrefix("inference.speech.")))

	config.Models["text"] = []string{"not-there"}
	report = mustRun(t, config)
	g.Expect(report.Verdict).To(Equal(reports.Incomplete))
	g.Expect(report.Checks).To(ContainElement(HaveField("Message", ContainSubstring(`"not-there", which the server does not list`))))
}

func TestANewerConfigurationAsksForAnUpgrade(t *testing.T) {
	path := filepath.Join(t.TempDir(), "suite.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte("novelty: 1\nformatVersion: 2\nallow: {now: an object}\n"), 0o600)).To(Succeed())
	NewWithT(t).Expect(new(Config).FillFrom(path)).To(MatchError(And(ContainSubstring("suite.yaml:2"), ContainSubstring("newer mcpconform"))))
}

package suite

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/mcpconform/mcpconform/internal/files"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/suite/internal/plan"
	"github.com/mcpconform/mcpconform/suite/internal/transport/web"
)

// What a Config's zero fields mean.
const (
	DefaultTimeout       = 30 * time.Second
	DefaultSlowTimeout   = 2 * time.Minute
	DefaultStartWait     = time.Minute
	DefaultRetryBudget   = 90 * time.Second
	DefaultConcurrency   = 12
	DefaultMaxItems      = 100
	DefaultMaxBodyMiB    = 32
	DefaultModelsPerKind = 2
	DefaultMaxTokens     = 16

	defaultImageSteps   = 10
	defaultImageSamples = 2
	maxAudioBytes       = 25 << 20
	maxImageSide        = 8192
	maxBodyMiB          = 1024
)

// Two sizes, one not square, show a server that ignores or swaps the sides.
var defaultImageSizes = []string{"320x256", "256x256"}

// Config says what to check and how. Set one of URL, Handler and Stdio; the rest is optional.
type Config struct {
	// URL is the server's base URL. With Handler, it is a path on that handler, such as "/mcp".
	URL string
	// Handler is served on a loopback port for the length of the run.
	Handler http.Handler
	// Stdio is a shell command that speaks the Model Context Protocol on its standard streams.
	Stdio string
	// Start is a shell command that starts the server at URL. Its whole process tree is stopped afterwards.
	Start string
	// Protocol is found out by reading when it is empty.
	Protocol reports.Protocol

	// Allow is what the run may do beyond reading: "all", "none", or any of
	// "inference", "state" and "tools". Left empty, the run reads and is incomplete.
	Allow []string
	// Strict makes a broken should fail.
	Strict bool
	// Only and Skip hold check ids, their first dotted parts, or globs.
	Only, Skip []string
	// Baseline holds known failures.
	Baseline *reports.Baseline
	// KeepContent keeps the content of resources, prompts and tool results in the report.
	// Otherwise placeholders stand for it wherever no status depends on it.
	KeepContent bool

	// Token is sent as "Authorization: Bearer TOKEN".
	Token  string
	Header http.Header
	// OAuth logs in to a Model Context Protocol server when it asks for a token. Nothing else lets a run contact another origin.
	OAuth bool
	// OAuthClient is the id of a registered client, or the URL of its metadata document. Without it, a client is registered.
	OAuthClient string
	// OAuthSecret makes the login one by client credentials, unless OAuthRedirect is set. It is sent only to OAuthIssuer.
	OAuthSecret string
	// OAuthIssuer chooses among the authorization servers that the target names.
	OAuthIssuer string
	// OAuthScopes replace the scopes that the target asks for.
	OAuthScopes []string
	// OAuthRedirect is the loopback URL to which the browser comes back. The default has a free port.
	OAuthRedirect string
	// Browse shows a person the login page. It may return at once.
	Browse func(url string) error
	// Contacting is told of each other origin before the first request to it.
	Contacting func(origin string)
	// OtherAudienceToken is a valid token for another server, which the target has to refuse.
	OtherAudienceToken string
	// CACert, Cert and Key are paths of PEM files.
	CACert, Cert, Key string
	Insecure          bool
	// Transport replaces the suite's own connections, TLS and proxy settings.
	Transport http.RoundTripper

	// Timeout limits every exchange. Unset, reads get DefaultTimeout and the rest DefaultSlowTimeout.
	Timeout time.Duration
	// Wait is how long a starting server may take to answer.
	Wait time.Duration
	// RetryBudget is how long the run may wait, in all, for Retry-After.
	RetryBudget time.Duration
	// Rate is the most requests to send in a second.
	Rate        float64
	Concurrency int
	// MaxItems caps how many items of each list are probed.
	MaxItems int
	// MaxBodyMiB is the largest answer that is judged. All answers together may take half as much again.
	MaxBodyMiB int

	// Models names the models to ask by kind: "text", "image" and "speech", or "other" for none of these.
	Models        map[string][]string
	ModelsPerKind int
	MaxTokens     int
	// ImageSizes are written as "512x512".
	ImageSizes               []string
	ImageSteps, ImageSamples int
	// Audio is the path of a file to transcribe in place of the suite's own.
	Audio string
	// Tools maps each tool that may be called to its input.
	Tools map[string]map[string]any
	// Prompts maps Model Context Protocol prompts to their arguments.
	Prompts map[string]map[string]any
	// Elicitation, Sampling and Roots answer a named tool that asks its client for something: the fields
	// of a form by their names, a model's text, and file URIs. What is unset is declined.
	Elicitation map[string]any
	Sampling    string
	Roots       []string
	// Modules says whether each module is enabled, for a server that does not show it.
	Modules map[string]bool

	// Progress is told of each request as it is sent, and of what is awaited once a wait has lasted two seconds.
	Progress func(sent int, doing string)
}

func (c *Config) validate() error {
	switch {
	case c.Stdio != "" && (c.URL != "" || c.Handler != nil || c.Start != ""):
		return errors.New("--stdio is the whole target; leave out the URL, --mock and --start")
	case c.Stdio != "" && c.Protocol == reports.Control:
		return errors.New("the Model Control Protocol has no stdio transport")
	case c.Stdio == "" && c.URL == "" && c.Handler == nil:
		return errors.New("nothing to check: give a URL, --mock or --stdio COMMAND")
	case c.Handler != nil && (c.Start != "" || c.URL != "" && !strings.HasPrefix(c.URL, "/")):
		return errors.New("a handler or --mock is the whole target; leave out the URL and --start")
	case c.MaxBodyMiB > maxBodyMiB:
		return fmt.Errorf("--max-body is in MiB, and at most %d", maxBodyMiB)
	}
	for name, value := range map[string]float64{
		"timeout": float64(c.Timeout), "wait": float64(c.Wait), "retry-budget": float64(c.RetryBudget), "rate": c.Rate,
		"concurrency": float64(c.Concurrency), "max-items": float64(c.MaxItems), "max-body": float64(c.MaxBodyMiB),
		"models-per-kind": float64(c.ModelsPerKind), "max-tokens": float64(c.MaxTokens),
		"image-steps": float64(c.ImageSteps), "image-samples": float64(c.ImageSamples),
	} {
		if !(value >= 0) {
			return fmt.Errorf("--%s cannot be negative", name)
		}
	}
	for kind := range c.Models {
		if !slices.Contains([]string{"text", "image", "speech", "other"}, kind) {
			return fmt.Errorf("%q is no kind of model; use text, image, speech or other", kind)
		}
	}
	return c.validateOAuth()
}

func (c *Config) settings() reports.Settings {
	tidy := func(list []string) (words []string) {
		for _, entry := range list {
			for word := range strings.SplitSeq(entry, ",") {
				words = append(words, strings.ToLower(strings.TrimSpace(word)))
			}
		}
		return words
	}
	return reports.Settings{Allow: tidy(c.Allow), Strict: c.Strict, Only: tidy(c.Only), Skip: tidy(c.Skip)}
}

// headers never quotes a value in an error.
func (c *Config) headers() (http.Header, error) {
	header := http.Header{}
	for _, name := range slices.Sorted(maps.Keys(c.Header)) {
		for _, value := range c.Header[name] {
			header.Add(name, strings.TrimSpace(value))
		}
	}
	if token := strings.TrimSpace(c.Token); token != "" {
		if header.Get("Authorization") != "" {
			return nil, errors.New("a token and an Authorization header are both set; give only one")
		}
		header.Set("Authorization", "Bearer "+strings.TrimPrefix(token, "Bearer "))
	}
	for name, values := range header {
		if !httpguts.ValidHeaderFieldName(name) {
			return nil, errors.New("a header's name has a space or another character that HTTP forbids; write 'Name: value'")
		}
		if slices.ContainsFunc(values, func(value string) bool { return !httpguts.ValidHeaderFieldValue(value) }) {
			return nil, fmt.Errorf("the value of the %s header has a line break or a control character", name)
		}
	}
	if c.OAuth {
		if header.Get("Authorization") != "" {
			return nil, errors.New("--oauth gets its own token; leave out --token, $MCPCONFORM_TOKEN and the Authorization header")
		}
		header.Set("Authorization", web.NoTokenYet)
	}
	return header, nil
}

func (c *Config) plan() (plan.Plan, error) {
	chosen := plan.Plan{
		Stdio: c.Stdio != "", MaxItems: cmp.Or(c.MaxItems, DefaultMaxItems),
		ModelsPerKind: cmp.Or(c.ModelsPerKind, DefaultModelsPerKind), MaxTokens: cmp.Or(c.MaxTokens, DefaultMaxTokens),
		Image:  plan.Image{Steps: cmp.Or(c.ImageSteps, defaultImageSteps), Samples: cmp.Or(c.ImageSamples, defaultImageSamples)},
		Models: c.Models, Modules: c.Modules, Tools: c.Tools, Prompts: c.Prompts, AudioPath: c.Audio,
		OAuth: c.OAuth, Issuer: c.OAuthIssuer, OtherAudience: c.OtherAudienceToken != "",
		Answers: plan.Answers{Elicitation: c.Elicitation, Sampling: c.Sampling, Roots: c.Roots}, Samples: c.Sampling != "",
	}
	sizes := c.ImageSizes
	if len(sizes) == 0 {
		sizes = defaultImageSizes
	}
	for _, typed := range sizes {
		size, err := parseSize(typed)
		if err != nil {
			return chosen, err
		}
		chosen.Image.Sizes = append(chosen.Image.Sizes, size)
	}
	var err error
	if c.Audio != "" {
		chosen.Audio, err = readAudio(c.Audio)
	}
	return chosen, err
}

func parseSize(typed string) (plan.Size, error) {
	across, down, _ := strings.Cut(strings.NewReplacer("X", "x", "×", "x", " ", "").Replace(typed), "x")
	width, _ := strconv.Atoi(across)
	height, _ := strconv.Atoi(down)
	if min(width, height) < 1 || max(width, height) > maxImageSide {
		return plan.Size{}, fmt.Errorf("the image size %q is not WIDTHxHEIGHT, such as 512x512, with sides from 1 to %d", typed, maxImageSide)
	}
	return plan.Size{Width: width, Height: height}, nil
}

func readAudio(path string) ([]byte, error) {
	audio, err := files.Read(path, maxAudioBytes)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the audio file cannot be used: %w", err)
	case len(audio) == 0:
		return nil, fmt.Errorf("the audio file %s is empty", path)
	}
	return audio, nil
}

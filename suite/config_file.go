package suite

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/files"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/reports"
	"github.com/mcpconform/mcpconform/schemas"
)

const configFormatVersion = 1

//go:embed config.schema.json
var configSchemaJSON []byte

var configSchema = sync.OnceValue(func() *schemas.Schema { return schemas.Compile(configSchemaJSON) })

// ConfigSchema returns the JSON Schema of a configuration file.
func ConfigSchema() *schemas.Schema { return configSchema() }

type configFile struct {
	URL         string            `json:"url"`
	Protocol    reports.Protocol  `json:"protocol"`
	Allow       []string          `json:"allow"`
	Strict      bool              `json:"strict"`
	Only        []string          `json:"only"`
	Skip        []string          `json:"skip"`
	KeepContent bool              `json:"keepContent"`
	Token       string            `json:"token"`
	Headers     map[string]string `json:"headers"`
	TLS         struct {
		CACert   string `json:"cacert"`
		Cert     string `json:"cert"`
		Key      string `json:"key"`
		Insecure bool   `json:"insecure"`
	} `json:"tls"`
	Timeout       yamlfile.Duration   `json:"timeout"`
	Wait          yamlfile.Duration   `json:"wait"`
	RetryBudget   *yamlfile.Duration  `json:"retryBudget"`
	Rate          float64             `json:"rate"`
	Concurrency   int                 `json:"concurrency"`
	MaxItems      int                 `json:"maxItems"`
	MaxBody       int                 `json:"maxBody"`
	ModelsPerKind int                 `json:"modelsPerKind"`
	MaxTokens     int                 `json:"maxTokens"`
	Models        map[string][]string `json:"models"`
	Image         struct {
		Sizes   []string `json:"sizes"`
		Steps   int      `json:"steps"`
		Samples int      `json:"samples"`
	} `json:"image"`
	Audio   string                     `json:"audio"`
	Tools   map[string]json.RawMessage `json:"tools"`
	Prompts map[string]json.RawMessage `json:"prompts"`
	Modules map[string]string          `json:"modules"`
}

// FillFrom reads a YAML or JSON configuration file into the fields that are not set yet.
// Each line of an error is one mistake, as "file:line: what is wrong".
func (c *Config) FillFrom(path string) error {
	data, err := files.Read(path, files.MaxSize)
	if err != nil {
		return fmt.Errorf("the configuration cannot be read: %w", err)
	}
	var file configFile
	source, err := yamlfile.Format{Kind: "configuration", Newest: configFormatVersion, Schema: ConfigSchema()}.Load(path, data, &file)
	if err != nil {
		return err
	}
	r := resolver{source: source, dir: filepath.Dir(path)}
	c.fillTarget(&file, &r)
	c.fillProbing(&file, &r)
	return errors.Join(r.mistakes...)
}

func (c *Config) fillTarget(file *configFile, r *resolver) {
	if c.URL == "" && c.Stdio == "" && c.Handler == nil {
		c.URL = r.expand("/url", file.URL)
	}
	if c.Token == "" && c.Header.Get("Authorization") == "" {
		c.Token = r.expand("/token", file.Token)
	}
	header := http.Header{}
	for name, value := range file.Headers {
		overridden := c.Header.Get(name) != "" || c.Token != "" && file.Token == "" && http.CanonicalHeaderKey(name) == "Authorization"
		if !overridden {
			header.Set(name, r.expand("/headers/"+name, value))
		}
	}
	maps.Copy(header, c.Header)
	c.Header = header
	c.Protocol = cmp.Or(c.Protocol, file.Protocol)
	c.CACert, c.Cert, c.Key = cmp.Or(c.CACert, r.path(file.TLS.CACert)), cmp.Or(c.Cert, r.path(file.TLS.Cert)), cmp.Or(c.Key, r.path(file.TLS.Key))
	c.Insecure = c.Insecure || file.TLS.Insecure
	c.Timeout, c.Wait = cmp.Or(c.Timeout, time.Duration(file.Timeout)), cmp.Or(c.Wait, time.Duration(file.Wait))
	if file.RetryBudget != nil {
		// Zero would mean the default.
		c.RetryBudget = cmp.Or(c.RetryBudget, time.Duration(*file.RetryBudget), time.Nanosecond)
	}
	c.Rate, c.Concurrency, c.MaxBodyMiB = cmp.Or(c.Rate, file.Rate), cmp.Or(c.Concurrency, file.Concurrency), cmp.Or(c.MaxBodyMiB, file.MaxBody)
}

func (c *Config) fillProbing(file *configFile, r *resolver) {
	c.Strict, c.KeepContent = c.Strict || file.Strict, c.KeepContent || file.KeepContent
	c.Allow, c.Only, c.Skip = orList(c.Allow, file.Allow), orList(c.Only, file.Only), orList(c.Skip, file.Skip)
	c.MaxItems, c.MaxTokens = cmp.Or(c.MaxItems, file.MaxItems), cmp.Or(c.MaxTokens, file.MaxTokens)
	c.ModelsPerKind = cmp.Or(c.ModelsPerKind, file.ModelsPerKind)
	c.ImageSizes = orList(c.ImageSizes, file.Image.Sizes)
	c.ImageSteps, c.ImageSamples = cmp.Or(c.ImageSteps, file.Image.Steps), cmp.Or(c.ImageSamples, file.Image.Samples)
	for i, size := range file.Image.Sizes {
		_, err := parseSize(size)
		r.note("/image/sizes/"+strconv.Itoa(i), err)
	}
	if c.Audio == "" && file.Audio != "" {
		c.Audio = r.path(file.Audio)
		_, err := readAudio(c.Audio)
		r.note("/audio", err)
	}
	c.Models = merged(c.Models, file.Models, func(ids []string) []string { return ids })
	c.Modules = merged(c.Modules, file.Modules, func(state string) bool { return state == "enabled" })
	c.Tools, c.Prompts = merged(c.Tools, file.Tools, input), merged(c.Prompts, file.Prompts, input)
}

// input keeps numbers as they were written, since a float would round a large id.
func input(raw json.RawMessage) (object map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	_ = decoder.Decode(&object) // The schema has made sure that it is an object.
	return object
}

func orList(given, fromFile []string) []string {
	if len(given) > 0 {
		return given
	}
	return fromFile
}

func merged[F, V any](given map[string]V, fromFile map[string]F, convert func(F) V) map[string]V {
	all := map[string]V{}
	for name, value := range fromFile {
		all[name] = convert(value)
	}
	maps.Copy(all, given)
	return all
}

// resolver turns what a file says into values, and collects its mistakes with their lines.
type resolver struct {
	source   *yamlfile.Source
	dir      string
	mistakes []error
}

func (r *resolver) note(pointer string, err error) {
	if err != nil {
		r.mistakes = append(r.mistakes, r.source.Errorf(pointer, "%v", err))
	}
}

func (r *resolver) path(path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(r.dir, path)
}

// expand takes only ${NAME}, so that a secret with a dollar sign in it stays whole.
func (r *resolver) expand(pointer, text string) string {
	return regexp.MustCompile(`\$\{\w+\}`).ReplaceAllStringFunc(text, func(reference string) string {
		value := os.Getenv(reference[2 : len(reference)-1])
		if value == "" {
			r.note(pointer, fmt.Errorf("the environment variable in %s is not set", reference))
		}
		return value
	})
}

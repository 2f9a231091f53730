package suite

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/files"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/schemas"
)

const configFormatVersion = 1

//go:embed config.schema.json
var configSchemaJSON []byte

var configSchema = sync.OnceValue(func() *schemas.Schema { return schemas.Compile(configSchemaJSON) })

// ConfigSchema returns the JSON Schema of a configuration file.
func ConfigSchema() *schemas.Schema { return configSchema() }

// configFile has the keys whose name or type is not that of a field of Config.
// Others and TLS hold the rest of those that the schema allows.
type configFile struct {
	Others      jsontext.Value     `json:",embed"`
	TLS         jsontext.Value     `json:"tls"`
	Headers     map[string]string  `json:"headers"`
	Timeout     yamlfile.Duration  `json:"timeout"`
	Wait        yamlfile.Duration  `json:"wait"`
	RetryBudget *yamlfile.Duration `json:"retryBudget"`
	MaxBody     int                `json:"maxBody"`
	Image       struct {
		Sizes   []string `json:"sizes"`
		Steps   int      `json:"steps"`
		Samples int      `json:"samples"`
	} `json:"image"`
	Modules map[string]string `json:"modules"`
}

// FillFrom reads a YAML or JSON configuration file into the fields that are not set yet.
// Each line of an error is one mistake, as "file:line: what is wrong".
func (c *Config) FillFrom(path string) error {
	data, err := files.Read(path, files.MaxSize)
	if err != nil {
		return fmt.Errorf("the configuration cannot be read: %w", err)
	}
	file := configFile{Others: []byte("{}"), TLS: []byte("{}")}
	source, err := yamlfile.Format{Kind: "configuration", Newest: configFormatVersion, Schema: ConfigSchema()}.Load(path, data, &file)
	if err != nil {
		return err
	}
	r := resolver{source: source}
	written := r.read(&file, filepath.Dir(path))
	r.resolve(written, file.Headers, c)
	for field, value := range reflect.ValueOf(c).Elem().Fields() {
		switch other := reflect.ValueOf(*written).FieldByIndex(field.Index); {
		case value.Kind() == reflect.Map && !other.IsNil():
			for key, member := range value.Seq2() {
				other.SetMapIndex(key, member)
			}
			value.Set(other)
		case value.IsZero(), value.Kind() == reflect.Slice && value.Len() == 0:
			value.Set(other)
		}
	}
	return errors.Join(r.mistakes...)
}

// resolver turns what a file says into values, and collects its mistakes with their lines.
type resolver struct {
	source   *yamlfile.Source
	mistakes []error
}

func (r *resolver) read(file *configFile, dir string) *Config {
	c := &Config{
		Timeout: time.Duration(file.Timeout), Wait: time.Duration(file.Wait), MaxBodyMiB: file.MaxBody,
		ImageSizes: file.Image.Sizes, ImageSteps: file.Image.Steps, ImageSamples: file.Image.Samples,
		Header: http.Header{}, Modules: map[string]bool{},
	}
	decoder := json.NewDecoder(bytes.NewReader(append(file.Others, file.TLS...)))
	decoder.UseNumber() // A float would round a large id in a tool's input.
	r.note("", decoder.Decode(c))
	r.note("/tls", decoder.Decode(c))
	if file.RetryBudget != nil {
		// Zero would mean the default.
		c.RetryBudget = max(time.Duration(*file.RetryBudget), time.Nanosecond)
	}
	for name, state := range file.Modules {
		c.Modules[name] = state == "enabled"
	}
	for i, size := range c.ImageSizes {
		_, err := parseSize(size)
		r.note("/image/sizes/"+strconv.Itoa(i), err)
	}
	for _, path := range []*string{&c.CACert, &c.Cert, &c.Key, &c.Audio} {
		if *path != "" && !filepath.IsAbs(*path) {
			*path = filepath.Join(dir, *path)
		}
	}
	return c
}

// resolve looks up the variables and files that are written, but not those that something given takes the place of.
func (r *resolver) resolve(written *Config, headers map[string]string, given *Config) {
	if given.URL != "" || given.Stdio != "" || given.Handler != nil {
		written.URL = ""
	}
	for name, value := range headers {
		overridden := given.Header.Get(name) != "" || given.Token != "" && written.Token == "" && http.CanonicalHeaderKey(name) == "Authorization"
		if !overridden {
			written.Header.Set(name, r.expand("/headers/"+name, value))
		}
	}
	if given.Token != "" || given.Header.Get("Authorization") != "" {
		written.Token = ""
	}
	written.URL, written.Token = r.expand("/url", written.URL), r.expand("/token", written.Token)
	if given.OAuthClient == "" {
		written.OAuthClient = r.expand("/oauthClient", written.OAuthClient)
	}
	if given.Audio == "" && written.Audio != "" {
		_, err := readAudio(written.Audio)
		r.note("/audio", err)
	}
}

func (r *resolver) note(pointer string, err error) {
	if err != nil {
		r.mistakes = append(r.mistakes, r.source.Errorf(pointer, "%v", err))
	}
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

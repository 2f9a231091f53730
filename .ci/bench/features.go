package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"
)

// A feature is timed at its usual size and at ten times that. One whose usual size is 0 has no size.
type feature struct {
	name    string
	usual   int
	unit    string
	prepare func(size int) (attempt, error)
}

// An attempt is one use of a feature. Only do is timed.
type attempt struct {
	do     func() ([]byte, error)
	verify func(result []byte) error
}

func (b *bench) timeFeatures(through string, features []feature) error {
	for _, f := range features {
		if err := b.timeFeature(through, f); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	return nil
}

func (b *bench) timeFeature(through string, f feature) error {
	labels := []string{""}
	sizes := []int{0}
	if f.usual > 0 {
		sizes = []int{f.usual, 10 * f.usual}
		labels = []string{number(float64(f.usual)) + " " + f.unit, number(float64(10*f.usual)) + " " + f.unit}
	}
	attempts := make([]attempt, len(sizes))
	for i, size := range sizes {
		var err error
		if attempts[i], err = f.prepare(size); err != nil {
			return err
		}
	}
	times := samples{}
	for range b.rounds {
		for i, t := range attempts {
			took, err := t.mean()
			if err != nil {
				return fmt.Errorf("%s: %w", labels[i], err)
			}
			times.add(labels[i], milliseconds(took))
		}
	}
	b.feature(through, f.name, labels, times.medians())
	return nil
}

// mean repeats an attempt that is too quick to time once.
func (t attempt) mean() (time.Duration, error) {
	var total, count time.Duration
	for ; total < 20*time.Millisecond && count < 200; count++ {
		began := time.Now()
		result, err := t.do()
		total += time.Since(began)
		if err != nil {
			return 0, err
		}
		if err := t.verify(result); err != nil {
			return 0, fmt.Errorf("%w: %.300q", err, result)
		}
	}
	return total / count, nil
}

// holds verifies that a result has the text in it.
func holds(text string) func([]byte) error { return holdsTimes(1, text) }

// holdsTimes verifies that a result has the text in it at least so many times.
func holdsTimes(times int, text string) func([]byte) error {
	return func(result []byte) error {
		if found := bytes.Count(result, []byte(text)); found < times {
			return fmt.Errorf("found %q %d times, not %d", text, found, times)
		}
		return nil
	}
}

// encode is the JSON of a value that is known to have one.
func encode(value any) []byte {
	document, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return document
}

type object = map[string]any

// scriptedAnswers is a configuration in YAML, in which "question N." is answered with "Answer N.".
func scriptedAnswers(count int) string {
	var config strings.Builder
	config.WriteString("formatVersion: 1\nanswers:\n")
	for i := range count {
		fmt.Fprintf(&config, "  - match: { contains: question %d. }\n    text: Answer %[1]d.\n", i)
	}
	return config.String()
}

// catalogue is a configuration in YAML with so many models, tools, resources and modules, each named item-N.
func catalogue(count int) string {
	var config strings.Builder
	config.WriteString("formatVersion: 1\n")
	for _, section := range [][2]string{
		{"models", "{ id: item-%d, kind: text }"},
		{"tools", "{ name: item-%d, description: A tool, result: { done: true } }"},
		{"resources", "{ uri: 'bench://item-%d', description: A resource, data: { size: 1 } }"},
		{"modules", "{ name: item-%d, description: A module }"},
	} {
		config.WriteString(section[0] + ":\n")
		for i := range count {
			fmt.Fprintf(&config, "  - "+section[1]+"\n", i)
		}
	}
	return config.String()
}

// write stores content in a file named after it.
func (b *bench) write(content string) (string, error) {
	file := b.path(fmt.Sprintf("%x", sha256.Sum256([]byte(content))))
	return file, os.WriteFile(file, []byte(content), 0o644)
}

// configured is a mock that serves the configuration until the run ends.
func (b *bench) configured(config string) (*server, error) {
	file, err := b.write(config)
	if err != nil {
		return nil, err
	}
	c := mockWith("--config", file)
	c.name = file
	return b.shared(c)
}

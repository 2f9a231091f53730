module github.com/mcpconform/mcpconform

go 1.26.7

require (
	github.com/klauspost/compress v1.21.0
	github.com/onsi/gomega v1.47.6
	github.com/spf13/cobra v1.10.2
	golang.org/x/sys v0.51.0
)

require (
	github.com/google/go-cmp v0.7.0 // indirect
	github.com/inconshreveable/mousetrap v1.1.0 // indirect
	github.com/spf13/pflag v1.0.9 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/net v0.65.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

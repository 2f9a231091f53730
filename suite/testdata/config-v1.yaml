# Every setting of format version 1. Later releases must read this file as it is.
formatVersion: 1
url: https://models.example.com/api
protocol: control
allow: [inference, state]
strict: true
only: [models, inference]
skip: [inference.stream.*]
token: ${EXAMPLE_TOKEN}
headers:
  X-Tenant: acme-$1
tls:
  cacert: ca.pem
  cert: client.pem
  key: client.key
  insecure: true
timeout: 45s
wait: 2m
retryBudget: 10s
rate: 2.5
concurrency: 3
maxItems: 7
maxBody: 64
modelsPerKind: 1
maxTokens: 8
models:
  text: ["org/small:1b"]
  image: []
image:
  sizes: [512x512]
  steps: 4
  samples: 1
tools:
  search: {query: kittens, cursor: 9007199254740993}
prompts:
  review: {language: go}
modules:
  weather: disabled

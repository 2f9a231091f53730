version: "2"

run:
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - asasalint
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - exptostd
    - fatcontext
    - ginkgolinter
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - mirror
    - modernize
    - nilerr
    - nilnesserr
    - nolintlint
    - nosprintfhostport
    - reassign
    - recvcheck
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        suite:
          files: ["**/suite/**", "!$test"]
          deny:
            - pkg: github.com/mcpconform/mcpconform/mockserver
              desc: the suite must not know the mock
        mockserver:
          files: ["**/mockserver/**", "!$test"]
          deny:
            - pkg: github.com/mcpconform/mcpconform/suite
              desc: the mock must not know the suite
    errcheck:
      exclude-functions:
        # These fail only once the client has left.
        - (net/http.ResponseWriter).Write
        - (*net/http.ResponseController).Flush
    gocritic:
      disabled-checks: [ifElseChain, singleCaseSwitch]
    govet:
      enable: [deepequalerrors, nilness, sortslice, unusedwrite]
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      checks: [all, -QF1001, -QF1008, -ST1000, -ST1003]
      dot-import-whitelist:
        - github.com/mcpconform/mcpconform/mockserver/internal/faults/kit
        - github.com/onsi/ginkgo/v2
        - github.com/onsi/gomega
        - github.com/onsi/gomega/gstruct
        - github.com/mcpconform/mcpconform/suite/internal/match
    usetesting:
      context-background: true
      context-todo: true
  exclusions:
    presets: [std-error-handling]
    rules:
      - path: _test\.go$
        linters: [bodyclose]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

name: mcpconform
description: Check an MCP server for conformance, with annotations, a step summary and reports.

branding:
  icon: check-circle
  color: blue

inputs:
  url:
    description: The server's base URL.
  start:
    description: A shell command that starts the server at that URL. It is stopped afterwards.
  stdio:
    description: Instead of a URL, a shell command that runs a Model Context Protocol server over stdio.
  allow:
    description: What the run may do beyond reading (all, none, or some of inference,state,tools). Unset, the run is incomplete and fails.
  strict:
    description: Whether a broken should fails too. Unset, the configuration file decides, and else it does not.
  baseline:
    description: A file of known failures.
  config:
    description: A configuration file for the suite.
  args:
    description: More arguments for mcpconform check, one on each line, with no shell quoting.
  reports:
    description: The folder for report.json, report.html, report.md and junit.xml.
    default: mcpconform-reports
  working-directory:
    description: Where the commands run, and where relative paths start.
    default: .
  binary:
    description: An mcpconform to use. Unset, the action builds the version that it belongs to.

outputs:
  verdict:
    description: pass, partial, fail or incomplete; empty when the run could not start.
    value: ${{ steps.check.outputs.verdict }}
  reports:
    description: The absolute path of the folder of reports.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    # A Go that the job has set up is left as it is, since the server may be built with it.
    - id: go
      if: inputs.binary == ''
      shell: bash
      run: command -v go || echo "missing=true" >>"$GITHUB_OUTPUT"
    - if: steps.go.outputs.missing == 'true'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: exec bash "$GITHUB_ACTION_PATH/check.sh"
      # Inputs reach the script as data, never as part of its text.
      env:
        INPUT_URL: ${{ inputs.url }}
        INPUT_START: ${{ inputs.start }}
        INPUT_STDIO: ${{ inputs.stdio }}
        INPUT_ALLOW: ${{ inputs.allow }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_BINARY: ${{ inputs.binary }}

#!/usr/bin/env bash
# Runs mcpconform check with the action's inputs, and exits as it does.
set -euo pipefail

args=(check)
option() { if [[ -n $2 ]]; then args+=("--$1=$2"); fi; }
option start "${INPUT_START:-}"
option stdio "${INPUT_STDIO:-}"
option allow "${INPUT_ALLOW:-}"
option strict "${INPUT_STRICT:-}"
option baseline "${INPUT_BASELINE:-}"
option config "${INPUT_CONFIG:-}"

while IFS=$' \t\r' read -r line; do
  if [[ $line =~ ^(--[a-z-]+)[[:space:]]+(.*)$ ]]; then
    args+=("${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}")
  elif [[ -n $line ]]; then
    args+=("$line")
  fi
done <<<"${INPUT_ARGS:-}"

mkdir -p -- "${INPUT_REPORTS:=mcpconform-reports}"
# Git Bash has -W for a path that Windows programs understand.
reports=$(cd -- "$INPUT_REPORTS" && { pwd -W 2>/dev/null || pwd; })
for report in json=report.json html=report.html markdown=report.md junit=junit.xml; do
  # An earlier run's file must not pass for this one's.
  rm -f -- "$reports/${report#*=}"
  option report "${report%=*}=$reports/${report#*=}"
done
if [[ -n ${INPUT_URL:-} ]]; then args+=(-- "$INPUT_URL"); fi

binary=${INPUT_BINARY:-}
if [[ -z $binary ]]; then
  binary=$RUNNER_TEMP/mcpconform$(go env GOHOSTOS | sed -n 's/^windows$/.exe/p')
  # The job's settings are for its own code.
  GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' GOOS='' GOARCH='' \
    go build -C "$GITHUB_ACTION_PATH/../../.." -buildvcs=false -o "$binary" ./cmd/mcpconform
fi

# The server inherits this environment, and its log is shown with the values masked.
unset "${!INPUT_@}"

# A cancelled job signals only this script, and mcpconform needs the signal to put the server's state back.
"$binary" "${args[@]}" &
check=$!
trap 'kill "$check" 2>/dev/null; wait "$check" || true' INT TERM
status=0
wait "$check" || status=$?

verdict=$(sed -n 's/^  "verdict": "\([a-z]*\)",$/\1/p' "$reports/report.json" 2>/dev/null || true)
printf 'verdict=%s\nreports=%s\n' "$verdict" "$reports" >>"$GITHUB_OUTPUT"
exit "$status"

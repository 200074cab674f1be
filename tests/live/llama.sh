#!/usr/bin/env bash
# Records a small run from a real llama.cpp server through both HTTP agents, and replays it without one.
#
#   tests/live/llama.sh RELO MODEL.gguf
#
# It needs llama-server on PATH, python3 and curl. A tiny model such as SmolLM2-135M-Instruct will do:
# this tests the wire and the handling of bad answers, so a run may end with failures, in exit 4.
set -euo pipefail

fail() { echo "FAILED: $*" >&2; exit 1; }
[ $# -eq 2 ] || { echo "usage: $0 RELO MODEL.gguf" >&2; exit 2; }
relo=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
unset ANTHROPIC_API_KEY OPENAI_API_KEY

server=
stop() { [ -z "$server" ] || { kill "$server" && wait "$server"; } || true; server=; }
finish() {
  local status=$?
  stop
  if [ "$status" -eq 0 ]; then rm -rf "$scratch"; else echo "The logs are in $scratch" >&2; fi
}
trap finish EXIT

port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
url=http://127.0.0.1:$port
llama-server --model "$2" --host 127.0.0.1 --port "$port" --ctx-size 8192 --parallel 1 >"$scratch/server.log" 2>&1 &
server=$!
until curl --silent --fail --noproxy '*' --max-time 5 "$url/health" >/dev/null; do
  { kill -0 "$server" && ((SECONDS < 120)); } || fail "llama-server did not start"
  sleep 0.5
done

# record TYPE BASE_URL makes the workspace $scratch/TYPE, with one PR to learn from and one to review.
declare -A exits
record() {
  local dir=$scratch/$1
  mkdir "$dir"
  (cd "$root" && cp -R --parents prompts subject-repos/shelfmark data/shelfmark/1_collected/pr_{18,44}.json "$dir")
  cp "$root/tests/live/scripted.py" "$dir"
  # A tiny model gets no PR past the filter, so the script answers until the split.
  cat >"$dir/reviewlore.yaml" <<CONFIG
agent: llama
agents:
  llama: {type: $1, base_url: "$2", model: tiny, parameters: {temperature: 0, max_tokens: 40}}
  scripted: {type: command, argv: [python3, scripted.py], inputs: [scripted.py]}
roles: {filter: scripted, label: scripted}
attempts: 2
split: {tuning_ratio: 0.5}
conditions: [generic, tuned_all]
projects:
  shelfmark: {platform: github, repo: example/shelfmark, subject_repo: subject-repos/shelfmark}
CONFIG
  exits[$1]=0
  "$relo" -C "$dir" run --backend live -y --jobs 1 >"$dir.live" 2>"$dir.log" || exits[$1]=$?
  [[ ${exits[$1]} == [04] ]] || fail "$1: the live run ended in exit ${exits[$1]}"
  grep -rq "\"form\": *\"$1\"" "$dir/data/envelopes" || fail "$1: no answer of the server was recorded"
}

# replay TYPE derives everything again, in a copy that has only the inputs.
replay() {
  local dir=$scratch/$1 copy=$scratch/$1-replay status=0
  cp -R "$dir" "$copy"
  rm -r "$copy"/data/shelfmark/[2-9]_*
  "$relo" -C "$copy" run --backend replay >"$copy.out" 2>"$copy.log" || status=$?
  [ "$status" -eq "${exits[$1]}" ] || fail "$1: the replay ended in exit $status"
  diff -r "$dir" "$copy" || fail "$1: the replay wrote other files"
  "$relo" -C "$dir" verify >"$dir.verify" 2>&1 || fail "$1: verify"
  echo "$1: exit $status, $(grep -rl "\"form\": *\"$1\"" "$dir/data/envelopes" | wc -l) answers from the server"
  grep -E '^(- |Run digest)' "$copy.out"
}

record openai "$url/v1"
record anthropic "$url"
stop
replay openai
replay anthropic
echo "Passed: both recordings replay to the same bytes."

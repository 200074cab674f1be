#!/usr/bin/env bash
# A live run on a disk that fills up must stop, damage nothing, and lose no answer.
# Usage: full_disk.sh RELO. It mounts a small tmpfs in a mount namespace of its own.
set -euo pipefail
if [ "${1:-}" != --inside ]; then
  exec unshare --map-root-user --mount "$0" --inside "$(realpath "${1:?usage: full_disk.sh RELO}")"
fi
relo=$2
repository=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'umount "$scratch/small"; rm -rf "$scratch"' EXIT
export TMPDIR=$scratch
mkdir "$scratch/small" "$scratch/roomy"
mount -t tmpfs -o size=8m tmpfs "$scratch/small"
python=$(python3 -c 'import sys; print(sys.executable)')

for workspace in "$scratch/small" "$scratch/roomy"; do
  mkdir -p "$workspace/data/shelfmark"
  cp -R "$repository/data/shelfmark/1_collected" "$workspace/data/shelfmark"
  cp "$repository/tests/live/scripted.py" "$workspace"
  cat >"$workspace/reviewlore.yaml" <<YAML
agent: scripted
agents:
  scripted:
    type: command
    argv: [sh, -c, 'echo >>"$workspace.calls"; exec "\$0" "\$1"', "$python", scripted.py]
    inputs: [scripted.py]
    tools: false
projects: {shelfmark: {platform: github, repo: example/shelfmark}}
YAML
done
"$relo" -C "$scratch/roomy" run --backend live -yq >/dev/null

# The disk grows by 60 KB whenever it is full, so it fills among the envelopes and then among the results.
room=$(df --output=used -k "$scratch/small" | tail -1)
stops=0
while true; do
  room=$((room + 60))
  mount -o "remount,size=${room}k" "$scratch/small"
  for rescued in "$scratch"/relo-rescued-*; do
    [ ! -d "$rescued" ] || "$relo" -C "$scratch/small" envelopes merge "$rescued" >/dev/null
  done
  "$relo" -C "$scratch/small" run --backend live -yq >/dev/null 2>"$scratch/error" && break
  grep -q 'No space left' "$scratch/error" || { cat "$scratch/error"; exit 1; }
  "$relo" -C "$scratch/small" envelopes check >/dev/null
  stops=$((stops + 1))
done

[ "$stops" -gt 5 ]
diff -r "$scratch/small/data/shelfmark" "$scratch/roomy/data/shelfmark"
cmp "$scratch/small.calls" "$scratch/roomy.calls"
echo "The disk was full $stops times. The results are whole, and each of $(wc -l <"$scratch/small.calls") calls was made once."

#!/usr/bin/env bash
# Runs examples/slurm.sh on a real one-node Slurm, and compares the result with an unsharded run's.
#
#   tests/live/slurm.sh RELO
#
# It needs root, python3, and Debian's slurm-wlm, munge and iproute2. The daemons are its own, and
# live in a temporary folder and in a network namespace that has only loopback.
set -euo pipefail

fail() { echo "FAILED: $*" >&2; exit 1; }
[ $# -eq 1 ] || { echo "usage: $0 RELO" >&2; exit 2; }
[ -n "${RELO_TEST_NAMESPACE:-}" ] || RELO_TEST_NAMESPACE=1 exec unshare --net "$BASH" "$0" "$@"
ip link set lo up
# Slurm resolves addresses with AI_ADDRCONFIG, which finds none while 127.0.0.1 is the only one.
ip address add 127.0.0.2/8 dev lo

RELO=$(realpath "$1")
root=$(realpath "$(dirname "$0")/../..")
shards=3
scratch=$(mktemp -d)
chmod 755 "$scratch" # as munged requires
export RELO SLURM_CONF=$scratch/slurm.conf

# await SECONDS COMMAND... waits until the command succeeds.
await() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || return 1
    sleep 0.5
  done
}
node_is_idle() { [ "$(sinfo --noheader --format %T 2>/dev/null)" = idle ]; }
queue_is_empty() { local jobs; jobs=$(squeue --noheader) && [ -z "$jobs" ]; }

daemons=() # newest first
submitted=
start() { "$@" >"$scratch/$1.log" 2>&1 & daemons=("$!" "${daemons[@]}"); }
finish() {
  local status=$? pid
  set +e
  [ -z "$submitted" ] || { scancel --partition test; await 30 queue_is_empty; }
  for pid in "${daemons[@]}"; do kill "$pid"; wait "$pid"; done
  if [ "$status" -eq 0 ]; then rm -rf "$scratch"; else echo "The logs are in $scratch" >&2; fi
}
trap finish EXIT

cat >"$SLURM_CONF" <<CONF
ClusterName=relo
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$scratch/munge.socket
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool
SlurmctldPidFile=$scratch/slurmctld.pid
SlurmdPidFile=$scratch/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
# A CPU for each shard, whatever the machine has, so that the shards run side by side.
SlurmdParameters=config_overrides
NodeName=node NodeAddr=127.0.0.1 CPUs=$shards
PartitionName=test Nodes=node Default=YES
CONF
mkdir "$scratch/state" "$scratch/spool"
mungekey --create --keyfile "$scratch/munge.key"
start munged --foreground --socket "$scratch/munge.socket" --key-file "$scratch/munge.key" \
  --pid-file "$scratch/munged.pid" --seed-file "$scratch/munged.seed"
await 10 test -S "$scratch/munge.socket" || fail "munged did not start"
start slurmctld -D
start slurmd -D -N node
await 60 node_is_idle || fail "Slurm did not start"

# workspace DIR makes a copy of the sample's inputs, whose agent notes which job made each call.
workspace() {
  mkdir "$1"
  (cd "$root" && cp -R --parents prompts subject-repos data/*/1_collected "$1")
  cp "$root/tests/live/scripted.py" "$1"
  cat >"$1/agent.sh" <<'AGENT'
echo "${SLURM_JOB_NAME:-none} ${SLURM_ARRAY_TASK_ID:-unsharded}" >>"$CALLS"
exec python3 "$1"
AGENT
  sed 's/^agent: .*/agent: scripted/' "$root/reviewlore.yaml" - >"$1/reviewlore.yaml" <<'CONFIG'
agents:
  scripted:
    type: command
    argv: [sh, agent.sh, scripted.py]
    inputs: [agent.sh, scripted.py]
    env: [CALLS, SLURM_JOB_NAME, SLURM_ARRAY_TASK_ID]
CONFIG
}
digest() { grep -o 'Run digest: [0-9a-f]*' "$@"; }

workspace "$scratch/plain"
CALLS=$scratch/plain.calls "$RELO" -C "$scratch/plain" run --backend live -y >"$scratch/plain.log" 2>&1 ||
  fail "the unsharded run"
expected=$(digest "$scratch/plain.log")

workspace "$scratch/a user's folder"
cd "$scratch/a user's folder"
mv reviewlore.yaml "my \$config.yaml"
submitted=1
CALLS=$scratch/sharded.calls "$root/examples/slurm.sh" "$shards" --config "my \$config.yaml"
await 600 queue_is_empty || fail "the jobs did not end"
states=$(squeue --noheader --states all --format %T | sort -u)
[ "$states" = COMPLETED ] || fail "the jobs ended as ${states//$'\n'/, }"

echo "Calls by job and shard:"
sort "$scratch/sharded.calls" | uniq -c
actual=$(digest slurm-logs/relo-results-*.log) || fail "the last job printed no digest"
printf '%s\n' "Unsharded: $expected" "Sharded:   $actual"
[ "$actual" = "$expected" ] || fail "the digests differ"
diff -r "$scratch/plain/data" data --exclude envelopes || fail "the results differ"
for shard in $(seq "$shards"); do
  grep -q " $shard\$" "$scratch/sharded.calls" || fail "shard $shard made no call"
done
! grep -q '^relo-results ' "$scratch/sharded.calls" || fail "the shards left calls to the last job"
calls=$(wc -l <"$scratch/sharded.calls")
envelopes=$(find data/envelopes -name '*.json' | wc -l)
[ "$calls" -eq "$envelopes" ] || fail "$calls calls left $envelopes envelopes"
[ "$calls" -eq "$(wc -l <"$scratch/plain.calls")" ] || fail "the unsharded run made another number of calls"
echo "Passed: $calls calls, each recorded once, on $(sinfo --version)."

#!/usr/bin/env bash
# Submits a whole live experiment to Slurm, as a chain of six jobs, and prints their ids.
#
#   slurm.sh SHARDS [RELO ARGUMENT...]        for example: slurm.sh 8 --jobs 4
#
# Run it in the workspace, on a disk that all nodes share. The jobs inherit your environment, keys
# included. RELO names the program if it is not on PATH, and sbatch's own variables, such as
# SBATCH_PARTITION and SBATCH_TIMELIMIT, choose the resources. Logs go to slurm-logs/, and the last
# job's log has the run digest. If the PRs were collected on another machine, first run
# `relo collect --commits-only`, since the nodes may have no way to the forge.
#
# The jobs spend without asking, and the arguments go to every `relo run`, so a limit such as
# --jobs or --max-cost holds for each shard of each round by itself. If a job fails, those after it
# are cancelled. To go on, submit again: no recorded call is repeated.
set -euo pipefail

die() { echo "$*" >&2; exit 2; }
[[ ${1:-} =~ ^[1-9][0-9]*$ ]] || die "usage: $0 SHARDS [RELO ARGUMENT...]"
shards=$1
shift
[[ " $* " != *" --force "* ]] || die "--force would start a new take in every job."
relo=$(command -v "${RELO:-relo}") || die "relo was not found: put it on PATH, or set RELO."
printf -v run '%q ' "$relo" run --backend live -y "$@"

# submit NAME RELO_OPTIONS [SBATCH OPTION...] queues a job that waits for all of the one before it.
previous=
submit() {
  previous=$(printf '#!/usr/bin/env bash\nexec %s\n' "$run$2" |
    sbatch --parsable --job-name "relo-$1" --output "slurm-logs/%x-%j.log" \
      ${previous:+--dependency "afterok:$previous" --kill-on-invalid-dep=yes} "${@:3}")
  previous=${previous%%;*}
  echo "$previous relo-$1"
}
sharded() { submit "$1" '--shard auto' --array "1-$shards" --output "slurm-logs/%x-%A-%a.log"; }

mkdir -p slurm-logs
# A stage needs every answer of the one before, so each round of shards gets one stage further.
sharded filter
sharded label
sharded extract                  # and the generic reviews
submit tune '--shard sequential' # consolidate and categorize
sharded review
submit results ''

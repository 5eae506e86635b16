#!/bin/bash
# One worker for the length of a Slurm job, on the GPUs that the job was given or else on its cores. Submit it from the
# root of a built checkout. Arguments after its name go to `radioprint worker`.
#   sbatch --array=1-20 infra/slurm-worker.sh
#   sbatch --gpus=2 infra/slurm-worker.sh --slots 3
#SBATCH --job-name=radioprint
#SBATCH --nodes=1
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=8
#SBATCH --mem-per-cpu=2G
#SBATCH --time=12:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
# Slurm may send this up to a minute early, and the worker needs 40 s to take checkpoints and hand its tasks back.
#SBATCH --signal=B:TERM@60
set -euo pipefail

refuse() {
  echo "error: $1" >&2
  exit 2
}

radioprint=${RADIOPRINT_CHECKOUT:-${SLURM_SUBMIT_DIR:-.}}/bundle/dist/radioprint.js
[ -f "$radioprint" ] || refuse "There is no $radioprint. Run npm ci in the checkout, and name it in RADIOPRINT_CHECKOUT."

# A file, because Slurm may store a job's script, arguments and environment where others can read them.
settings=${RADIOPRINT_SETTINGS:-$HOME/.config/radioprint/cluster.env}
[ -f "$settings" ] || refuse "There is no $settings. Set DATABASE_URL, and REDIS_URL if the cluster has one, in it."
[[ $(stat -L -c %a "$settings") == ?00 ]] || refuse "Others can open $settings, which holds passwords. Run chmod 600 on it."
set -a
# shellcheck source=/dev/null
. "$settings"
set +a
[ -n "${DATABASE_URL:-}" ] || refuse "$settings does not set DATABASE_URL."

# Datasets are cached on the node's own disk, but the tensorflow engine stays where it was installed.
export RADIOPRINT_TENSORFLOW=${RADIOPRINT_TENSORFLOW:-${RADIOPRINT_HOME:-$HOME/.radioprint}/tensorflow}
export RADIOPRINT_HOME=${SLURM_TMPDIR:-${TMPDIR:-/tmp}}/radioprint-$UID
(umask 077 && mkdir -p "$RADIOPRINT_HOME")
[ -O "$RADIOPRINT_HOME" ] || refuse "$RADIOPRINT_HOME belongs to another user. Set TMPDIR."

# The worker numbers GPUs from 0 among those that it can see.
IFS=, read -ra gpus <<<"${CUDA_VISIBLE_DEVICES:-}"
if [[ ${gpus[0]:-} =~ ^([0-9]|GPU-|MIG-) ]]; then
  placement=(--device "$(seq -s , -f cuda:%g 0 $((${#gpus[@]} - 1)))")
else
  placement=(--device cpu --slots "${SLURM_CPUS_PER_TASK:-1}")
fi

# Several workers may share a node, so each takes any free port. With exec, Slurm's signal reaches the worker itself.
exec node "$radioprint" worker "${placement[@]}" --port 0 "$@"

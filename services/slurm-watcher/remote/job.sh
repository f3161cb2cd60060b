#!/bin/bash -l
# FOLDER TRY SCRATCH COMMAND...: what Slurm runs for every job. It notes each run in the job's folder,
# for a cluster that keeps no accounts.
folder=$1 try=$2
export REPLAB_SCRATCH=$3
shift 3
# The lab gave this try up for lost, and has made another.
[ ! -d "$folder/try-$((try + 1))" ] || exit 0

run=${SLURM_ARRAY_TASK_ID:-job}.${SLURM_RESTART_COUNT:-0}
started=$(date +%s)
note() {
  echo "${SLURM_ARRAY_JOB_ID:-${SLURM_JOB_ID:-0}} $started $(date +%s) $*" >"$folder/runs/.$run" &&
    mv "$folder/runs/.$run" "$folder/runs/$run"
}
note running
cat "$folder/notes"
[ -z "$SLURM_RESTART_COUNT" ] || echo "[replab] The job was requeued, and starts again."
[ ! -d "$folder/image" ] || . "$folder/contain.sh"

(
  trap - INT QUIT
  cd "$folder/work" || exit 1
  [ ! -f "$folder/data-paths" ] || bash "$folder/digest-data.sh" "$folder" || exit 1
  . "$folder/preamble"
  for secret in "$folder"/secrets/*; do
    [ ! -f "$secret" ] || export "${secret##*/}=$(cat "$secret")"
  done
  [ ! -d "$folder/image" ] || contain "$@"
  exec "$@"
) &
child=$!

# On the login node, where there is no scancel, a file asks for the end.
(
  for ((tick = 1; ; tick++)); do
    sleep 2 || exit
    [ ! -e "$folder/cancelled" ] || kill -TERM 0
    ((tick % 10)) || note running
  done
) >/dev/null 2>&1 &
heartbeat=$!

# Slurm stops every process, but sends the signal of --signal=B:NAME to this one alone.
how=exited
trap 'how=stopped' TERM
for signal in USR1 USR2 $(cat "$folder/signal"); do
  trap "kill -$signal $child" "$signal"
done
while :; do
  wait $child
  status=$?
  kill -0 $child 2>/dev/null || break
done
# The script may have been told to stop a moment before this shell is.
sleep 0.3
kill $heartbeat 2>/dev/null
wait $heartbeat 2>/dev/null
note $how $status
exit $status

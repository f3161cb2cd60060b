# ID: what Slurm knows of a job of this user's that the lab did not submit.
section queue
queue || exit 1
section job
slurm scontrol show job "$1" 2>/dev/null | head -n 60
section accounts
slurm sacct --parsable2 --allocations --noheader --user="$(id -un)" --jobs="$1" \
  --delimiter=$'\t' --format=JobID,Partition,ReqTRES,Timelimit,WorkDir,JobName 2>/dev/null | tail -n 1
exit 0

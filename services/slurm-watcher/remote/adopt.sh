# ID: what Slurm knows of a job of this user's that the lab did not submit. A name may hold a tab, so it goes last.
section user
id -un
section queue
# With --jobs, one that the controller has forgotten would be an error like any other.
columns=$(printf '%s:\t,' JobArrayID Partition tres-alloc TimeLimit WorkDir StdOut \
  tres-per-job tres-per-node NumNodes tres-per-task NumTasks)
rows=$(slurm squeue --all --noheader --states=all --user="$(id -un)" --Format="${columns}Name:") || exit 1
grep -m 1 "^$1[_"$'\t]' <<<"$rows" && exit 0

section accounts
if rows=$(slurm sacct --parsable2 --allocations --noheader --user="$(id -un)" --jobs="$1" \
  --delimiter=$'\t' --format=JobID,Partition,ReqTRES,Timelimit,WorkDir,JobName 2>&1); then
  grep "^$1[_"$'\t]' <<<"$rows" | tail -n 1
else
  # Accounts that are down for now say nothing of whether there is such a job.
  [[ $rows == *'storage is disabled'* ]] || fail "$rows"
fi
exit 0

# (WHICH ID FOLDER)...: stops jobs. WHICH is "all", or "pending" to spare the tasks that are running.
all=() pending=()
while (($# > 0)); do
  if [ -z "$2" ]; then
    : >"$3/cancelled"
  elif [ "$1" = all ]; then
    all+=("$2")
  else
    pending+=("$2")
  fi
  shift 3
done
# A job may have ended meanwhile, and the next poll says whether any is left.
((${#all[@]} == 0)) || slurm scancel --quiet "${all[@]}" || exit 1
((${#pending[@]} == 0)) || slurm scancel --quiet --state=PENDING "${pending[@]}"
exit 0

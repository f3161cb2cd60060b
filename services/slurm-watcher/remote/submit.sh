# FOLDER NAME TRY HOW WORD...: makes try number TRY at submitting a job, unless someone has, and
# reports on the latest try. Making its folder is the lock, and the reply is kept in it.
folder=$1 name=$2 try=$3 how=$4
shift 4
mkdir -p "$folder" && cd "$folder" || exit 1

submit() {
  # These would have the job hold more than was counted, or go where no poll would find it.
  unset "${!SBATCH_GPUS@}" SBATCH_GRES SBATCH_ARRAY_INX SBATCH_EXCLUSIVE SBATCH_CLUSTERS SBATCH_WAIT
  cd work && timeout --kill-after=5 115 sbatch --parsable "$@" && return
  local status=$?
  ! grep -q Submit "$folder/try-$try/stderr" ||
    queue 2>/dev/null | grep -cE '^[^|]*\|(PENDING|RUNNING|COMPLETING)' >"$folder/try-$try/queued"
  return $status
}

if mkdir "try-$try" 2>/dev/null; then
  section fresh
  # It goes on to its end even if the connection breaks.
  (
    trap '' HUP PIPE
    case $how in
      sbatch) submit "$@" ;;
      login-node) setsid nohup "$@" >>logs/job.log 2>&1 & ;;
    esac
    echo "$how $?" >"$folder/try-$try/new" && mv "$folder/try-$try"/{new,status}
  ) </dev/null >"try-$try/stdout" 2>"try-$try/stderr"
else
  [ -d "try-$try" ] || fail "cannot make a folder in $folder: no space, or no permission"
fi

while [ -d "try-$((try + 1))" ]; do ((++try)); done
now=$(date +%s)
section try
echo "$try $((now - $(date -r "try-$try" +%s)))"
for part in status stdout stderr queued; do
  section "$part"
  tail -c 4000 "try-$try/$part" 2>/dev/null
done
[ "$(cat "try-$try/status" 2>/dev/null)" != 'sbatch 0' ] || ! grep -qE '^[0-9]+(;.*)?$' "try-$try/stdout" || exit 0

# squeue forgets jobs that have ended, and sacct does not find those that are held.
if rows=$(queue --name="$name" 2>/dev/null); then
  section queue
  printf '%s\n' "$rows"
fi
section accounts
accounts --name="$name" --starttime="now-$((now - $(date -r try-1 +%s) + 3600))" 2>/dev/null
section runs
runs .

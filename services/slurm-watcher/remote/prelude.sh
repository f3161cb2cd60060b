# Goes before each of the other scripts, on the login node. They need bash 4 and GNU's tools.
#
# Their words come as lines of standard input, so that no shell ever parses a name or a path.
IFS= read -r marker && read -r count || exit 1
words=()
while ((count-- > 0)); do
  IFS= read -r word || exit 1
  words+=("$word")
done

# Without a terminal, many sites put neither Slurm nor `module` on the path.
if [ "$has_preamble" ] || ! command -v sbatch >/dev/null; then
  own_path=$PATH
  . /etc/profile </dev/null >/dev/null 2>&1
  PATH=$own_path:$PATH
fi
login_preamble </dev/null >&2
set +eu -o pipefail -- "${words[@]}"
shopt -s nullglob

# Whatever came before the first marker is a login's banner.
section() { printf '\n%s %s\n' "$marker" "$1"; }
section start
section start >&2

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Slurm's answers must not depend on the user's own defaults, nor be cut short.
slurm() {
  env -u SQUEUE_PARTITION -u SQUEUE_ACCOUNT -u SQUEUE_QOS -u SQUEUE_NAMES -u SQUEUE_ARRAY \
    -u SQUEUE_FORMAT2 -u SINFO_PARTITION -u SCANCEL_INTERACTIVE -u SCANCEL_PARTITION \
    -u SCANCEL_ACCOUNT -u SCANCEL_STATE LC_ALL=C SLURM_BITSTR_LEN=0 timeout 60 "$@" </dev/null
}

# A name may hold a "|", so it goes last.
queue() {
  slurm squeue --all --noheader --states=all --user="$(id -un)" --format='%i|%T|%P|%M|%r|%j' "$@"
}
accounts() {
  slurm sacct --parsable2 --allocations --duplicates \
    --format=JobID,State,ExitCode,ElapsedRaw,AllocTRES,Partition,JobName "$@"
}

# What job.sh has noted of each run of the job in that folder.
runs() {
  local file line
  for file in "$1"/runs/*; do
    read -r line <"$file" && echo "${file##*/} $line"
  done
  return 0
}

# FOLDER ABOVE: whether a folder is gone from under another. If that cannot be read, the disk may be down.
is_gone() {
  ! ls "$1" >/dev/null 2>&1 || return 1
  ls "$2" >/dev/null 2>&1 && ! ls -d "$1" >/dev/null 2>&1 || fail "cannot read $2"
}

# Each file under here, with what changes when it is written to.
stamps() { find . ! -type d -printf '%y %m %s %T@ %P\n' | LC_ALL=C sort; }

# Whether a path under here exists, and is reached through no link: one could lead to the user's own files.
is_inside() {
  [ -e "$1" ] || [ -L "$1" ] || return 1
  local parent=$1
  while [[ $parent == */* ]]; do
    parent=${parent%/*}
    [ ! -L "$parent" ] || return 1
  done
}

# FORMAT LARGEST OUTPUT...: prints each file and link among the outputs that can be read, and is small enough.
fetchable() {
  local output
  for output in "${@:3}"; do
    ! is_inside "$output" || find "./$output" ! -type l ! -readable -prune -o \
      \( -type l -o -type f ! -size "+${2}c" \) -printf "$1" || return 1
  done
}

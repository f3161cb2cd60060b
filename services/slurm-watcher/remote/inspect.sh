# OWN WORK KEEP LARGEST COUNT LOG... OUTPUT...: the size and both ends of each of COUNT logs, and how
# much of the outputs can be fetched. OWN is the lab's folder for the job, if it has one.
own=$1 work=$2 keep=$3 largest=$4 count=$5
shift 5
above=${own:-$work}
! is_gone "$work" "${above%/*}" || work=
if [ "$own" ]; then
  rm -rf "$own/secrets"
  section data
  cat "$own/data" 2>/dev/null
  section runs
  runs "$own"
fi

for ((index = 0; index < count; index++)); do
  if [ -f "$1" ] && size=$(wc -c <"$1"); then
    section "log-$index"
    echo "$size"
    if ((size <= 2 * keep)); then
      head -c "$size" "$1" | base64 -w 0
    else
      head -c "$keep" "$1" | base64 -w 0 && echo && tail -c "$keep" "$1" | base64 -w 0
    fi
  fi
  shift
done

[ "$work" ] || exit 0
cd "$work" || exit 1
section sizes
fetchable '%s\n' "$largest" "$@" | awk '{ bytes += $1 } END { printf "%d %.0f", NR, bytes }' || exit 1
section left
for output; do
  ! is_inside "$output" ||
    find "./$output" \( ! -type l ! -readable -prune -o -type f -size "+${largest}c" \) -printf '%s %p\n'
done
exit 0

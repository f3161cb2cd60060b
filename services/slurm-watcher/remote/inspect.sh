# OWN WORK KEEP COUNT LOG... OUTPUT...: the size and both ends of each of COUNT logs, and the size of
# the outputs. OWN is the lab's folder for the job, if it has one.
own=$1 work=$2 keep=$3 count=$4
shift 4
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

cd "$work" 2>/dev/null || exit 0
section outputs
for output; do
  is_inside "$output" || continue
  find "./$output" ! -type d -printf '%s\n' 2>/dev/null |
    awk '{ bytes += $1; if ($1 > most) most = $1 } END { printf "%d %.0f %.0f ", NR, bytes, most }'
  printf '%s\n' "$output"
done

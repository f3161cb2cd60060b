# FOLDER...: gives each folder's full path, and what the cluster offers.
section folders
unwritable=()
for path; do
  [[ $path != '~' && $path != '~/'* ]] || path='$HOME'${path:1}
  full=
  while [[ $path =~ ^([^$]*)\$(\{([A-Za-z_][A-Za-z0-9_]*)\}|([A-Za-z_][A-Za-z0-9_]*))(.*)$ ]]; do
    name=${BASH_REMATCH[3]}${BASH_REMATCH[4]}
    [ "${!name}" ] || fail "\$$name is not set there"
    full+=${BASH_REMATCH[1]}${!name}
    path=${BASH_REMATCH[5]}
  done
  full+=$path
  [[ $full == /* ]] || full=$HOME/$full
  printf '%s\n' "$full"
  there=$full
  until [ -e "$there/" ] || [ -e "$there" ]; do there=${there%/*}; done
  [ -d "$there/" ] && [ -w "$there/" ] || unwritable+=("$full")
done
section unwritable
printf '%s\n' "${unwritable[@]}"

section version
slurm sinfo --version || exit 1
section partitions
slurm sinfo --noheader --format='%P|%l|%D|%c|%m|%G' || exit 1
section accounts
accounts --jobs=1 --starttime=now 2>/dev/null
exit 0

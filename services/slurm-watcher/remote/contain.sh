# job.sh reads this before the preamble, if the job runs in an image. The folder's `image` says which.

# A login's profile may open every container to the user's files. Only the preamble may do so here.
unset {APPTAINER,SINGULARITY}_{BIND,BINDPATH,MOUNT,FUSEMOUNT,OVERLAY,HOME,NV,ROCM} \
  "${!APPTAINERENV_@}" "${!SINGULARITYENV_@}"

declare -A at_login
for name in $(compgen -e); do at_login[$name]=${!name}; done

# Apptainer's own /dev/shm has room for 64 MiB, too little for PyTorch's data loaders.
shared_memory=$(mktemp -d /dev/shm/replab-XXXXXXXX 2>/dev/null) && trap 'rm -rf "$shared_memory"' EXIT

give_up() {
  echo "[replab] $*" >&2
  exit 127
}

# Whether the variable of that name goes into the container.
is_for_job() {
  [ ! -f "$folder/secrets/$1" ] || return 0
  case $1 in
    # These describe the node's own programs and folders, or would let a job command Slurm.
    PATH | MANPATH | LD_* | HOME | PWD | OLDPWD | TMPDIR | SHLVL | _* | BASH_ENV | SLURM_JWT) return 1 ;;
    APPTAINER* | SINGULARITY* | MODULE* | LOADEDMODULES* | LMOD_*) return 1 ;;
    SLURM_* | CUDA_VISIBLE_DEVICES | REPLAB_* | *_proxy | *_PROXY | USER) return 0 ;;
  esac
  [[ ${at_login[$1]+set} && ${at_login[$1]} == "${!1}" ]] || return 0
  # The preamble may export what the login had set already.
  grep -qE "(^|[[:space:];])($1=|export +$1([[:space:];]|\$))" "$folder/preamble"
}

# PREFIX: Apptainer takes a job's variables from its own, so that none is on a command line.
pass_variables() {
  local -A passed=([LANG]=C.UTF-8)
  local file name
  for file in "$folder"/image/variables/*; do
    [ ! -f "$file" ] || passed[${file##*/}]=$(<"$file")
  done
  for name in $(compgen -e); do
    ! is_for_job "$name" || passed[$name]=${!name}
  done
  passed[SLURM_SUBMIT_DIR]=/workspace
  for name in "${!passed[@]}"; do
    printenv "$1$name" >/dev/null || export "$1$name=${passed[$name]}"
  done
}

# SOURCE TARGET [ro]: unlike --bind, this line of CSV takes a path with a colon or a comma in it.
show() {
  options+=(--mount "type=bind,\"source=${1//\"/\"\"}\",\"destination=${2//\"/\"\"}\"${3:+,$3}")
}

# COMMAND...: becomes that command, in the image.
contain() {
  set +eu
  local program path image own=$folder/tmp/$run
  local options=(--containall --no-eval --no-mount cwd,hostfs)
  image=$(<"$folder/image/path")
  program=$(type -P apptainer || type -P singularity) ||
    give_up "The job is to run in an image, but $HOSTNAME has neither apptainer nor singularity on its path. The lab can load one with preamble = \"module load apptainer\" under [slurm] in replab.toml."
  [ -r "$image" ] || give_up "The job's image, $image, cannot be read on $HOSTNAME."
  mkdir -p "$own/home" && cd "$own" || exit 1

  if ! "$program" --silent exec "${options[@]}" "$image" /bin/sh -c : >/dev/null 2>&1; then
    echo "[replab] $HOSTNAME cannot mount the image, so it is unpacked for this job."
    options+=(--unsquash)
  fi
  options+=(--workdir "$own" --home home:/home/agent --pwd /workspace)
  [ ! -e "$folder/image/gpus" ] || options+=(--nv)
  [ -z "$shared_memory" ] || show "$shared_memory" /dev/shm
  while IFS= read -r path; do show "$path" "$path" ro; done <"$folder/image/data"
  show "$REPLAB_SCRATCH" "$REPLAB_SCRATCH"
  show "$folder/work" /workspace

  case $program in
    */apptainer) pass_variables APPTAINERENV_ ;;
    *) pass_variables SINGULARITYENV_ ;;
  esac
  exec "$program" --silent exec "${options[@]}" "$image" "$@"
}

# Runs shell blocks in one shell, each as under `set -e`. See driver.sh for the protocol.
# A block is read at the top level, since in a function its `declare` would be local.
__replab_paper=/opt/replab/paper

# Notes how the block ended, and has bash return from whatever the block is in the middle of.
__replab_stop() {
  __replab_status=$1 __replab_line=0 __replab_command=$2
  local frame
  for ((frame = ${#BASH_SOURCE[@]} - 1; frame > 0; frame--)); do
    [[ ${BASH_SOURCE[frame]} != "$__replab_paper"/* ]] || __replab_line=${BASH_LINENO[frame - 1]}
  done
  set +e -T
  trap '{ [[ ${BASH_SOURCE[0]} == /opt/replab/kernels/* ]] || return 0; } 2> /dev/null' DEBUG
}

# A subshell just ends, by `set -e` itself.
__replab_failed() {
  [[ $- == *e* && $BASHPID == "$$" ]] || return 0
  if [[ ${BASH_SOURCE[1]} == /opt/replab/kernels/* ]]; then set +e; else __replab_stop "$@"; fi
}

exit() {
  { local status=${1-$?}; } 2> /dev/null
  [[ $BASHPID == "$$" ]] || builtin exit "$status"
  { __replab_stop "$status" exit; } 2> /dev/null
}

__replab_reply() {
  local status=${__replab_status:-$1} command=${__replab_command%%$'\n'*}
  if [[ $status == 0 ]]; then
    builtin echo ok
  else
    command=${command:+\`${command:0:200}\`}
    builtin echo "failed $__replab_line ${command:-The last command} ended with status $status."
  fi >| "$__replab_paper/shell.out"
}

__replab_trace=+x
while IFS=' ' builtin read -r __replab_index __replab_line < "$__replab_paper/shell.in"; do
  [[ $__replab_index != end ]] || break
  __replab_status='' __replab_line=0 __replab_command=''
  # Under `set -e` a syntax error would end the shell.
  if ! "$BASH" -O extglob -n "$__replab_paper/$__replab_index.shell"; then
    __replab_reply 2
    continue
  fi
  trap '{ __replab_failed $? "$BASH_COMMAND"; } 2> /dev/null' ERR
  set -eE "$__replab_trace"
  builtin source "$__replab_paper/$__replab_index.shell"
  {
    __replab_last=$? __replab_trace=+x
    [[ $- != *x* ]] || __replab_trace=-x
    trap - DEBUG ERR
    set +exT
  } 2> /dev/null
  __replab_reply "$__replab_last"
done

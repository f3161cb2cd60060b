# IDS: what the controller and the accounts know. In this order, a job that has left the queue is
# not then seen as it was before its end.
section queue
queue || exit 1
if [ "$1" ] && rows=$(accounts --jobs="$1" 2>/dev/null); then
  section accounts
  printf '%s\n' "$rows"
fi

# Read by each script in /opt/replab/paper/bin, with $program set to the one that it stands before.
# The environment was built beforehand, so a command that would install something does nothing.
installs() {
  for word; do
    case ${0##*/}:$word in
      python*) return 1 ;;
      *:-* | uv:pip | *conda:env | *mamba:env) ;;
      *:install | npm:i | npm:ci | npm:add | yarn:add | pnpm:add | pnpm:i) return 0 ;;
      uv:add | uv:sync | *conda:update | *mamba:update) return 0 ;;
      *conda:create | *mamba:create | *conda:*activate | *mamba:*activate) return 0 ;;
      *) return 1 ;;
    esac
  done
  return 1
}
installs "$@" && exit 0

real=$(PATH=${PATH##*/opt/replab/paper/bin:} && command -v "$program") && exec "$real" "$@"
echo "${0##*/}: command not found" >&2
exit 127

# The sandbox's command: `driver.sh FOLDERS_FOR_PATH LANGUAGE...`. It keeps a kernel for each language.
#
# The lab and a kernel talk in lines, through the pipes LANGUAGE.in and LANGUAGE.out in $paper:
#   to the driver   start | end
#   to a kernel     INDEX FIRST_LINE (run the file INDEX.LANGUAGE) | where (to Python, out of time) | end
#   to the lab      ready | at LINE | ok | failed LINE MESSAGE | exit STATUS
# A LINE of 0 is unknown. The pipes stdout and stderr carry what blocks print, and nothing else.
paper=/opt/replab/paper
PATH=$1:$PATH
shift

keep() {
  echo ready > "$paper/$1.out"
  while read -r word < "$paper/$1.in" && [ "$word" != end ]; do
    # Anything else was meant for a kernel that has died.
    [ "$word" = start ] || continue
    (. "$paper/$1.start") < /dev/null > "$paper/stdout" 2> "$paper/stderr"
    echo "exit $?" > "$paper/$1.out"
  done
}

# A pipeline runs them side by side. `&` would too, but would leave them deaf to SIGINT.
keep_all() {
  if [ $# -eq 1 ]; then keep "$1"; else keep "$1" | (shift && keep_all "$@"); fi
}

keep_all "$@" 2> /dev/null

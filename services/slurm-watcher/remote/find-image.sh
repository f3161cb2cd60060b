# PATH: the full path, size, date and first bytes of that file.
path=$1
[[ $path != '~/'* ]] || path=$HOME${path:1}
[ -f "$path" ] && [ -r "$path" ] && [ -s "$path" ] || exit 0
section file
printf '%s\n' "$path"
stat --dereference --format='%s %y' "$path" && head -c 64 "$path" | base64 -w 0

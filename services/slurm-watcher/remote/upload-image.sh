# PATH SHA-256 < FILE: moves the file into place once all of it has arrived. A hang-up looks like the
# end of the input, so only the sum can tell.
path=$1 wanted=$2
images=${path%/*}
mkdir -p "${images%/*}" && mkdir -p -m 700 "$images" || exit 1
find "$images" -maxdepth 1 -name 'new-*' -mmin +60 -delete

new=$images/new-$marker
trap 'rm -f "$new"' EXIT
cat >"$new" && sum=$(sha256sum <"$new") || exit 1
[ "${sum:0:64}" = "$wanted" ] || fail 'the file that arrived has another SHA-256'
chmod a-w "$new" || exit 1
# Jobs may be running on one that another watcher has just put there.
[ -s "$path" ] || mv -fT "$new" "$path"

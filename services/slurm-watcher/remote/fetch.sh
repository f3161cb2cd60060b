# WORK LARGEST OUTPUT...: an archive of the outputs.
cd "$1" || exit 1
fetchable '%p\0' "${@:2}" | sort -zu | tar --create --null --files-from=- --hard-dereference --file=-
# From tar, 1 only means that a file changed while it was read.
status=("${PIPESTATUS[@]}")
((status[0] == 0 && status[2] <= 1))

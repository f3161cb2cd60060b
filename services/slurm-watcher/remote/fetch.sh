# WORK OUTPUT...: an archive of the outputs.
cd "$1" || exit 1
shift
for output; do
  ! is_inside "$output" || printf './%s\0' "$output"
done | tar --create --null --files-from=- --hard-dereference --ignore-failed-read --file=-
# 1 only means that a file changed while it was read.
(($? <= 1))

# FOLDER: writes "SHA-256 FILES BYTES PATH" to the job's `data` for each line of its `data-paths`.
# Data is read again only if the name, size or date of one of its files has changed.
set -o pipefail
export LC_ALL=C
folder=$1
known=${folder%/*/*/*}/digests
mkdir -p "$known" || exit 1

digest() {
  if [ -d "$1" ]; then
    (cd "$1" && find -L . -type f -print0 | sort -z | xargs -0 -r sha256sum) | sha256sum
  else
    sha256sum <"$1"
  fi
}

while IFS= read -r path; do
  if ! stamp=$(find -L "$path" -type f -printf '%s %T@ %p\0' | sort -z | sha256sum); then
    echo "[replab] The project's data at $path cannot be read on the cluster." >&2
    exit 1
  fi
  file=$known/${stamp:0:64}
  if [ ! -s "$file" ]; then
    sum=$(digest "$path") || exit 1
    size=$(find -L "$path" -type f -printf '%s\n' | awk '{ bytes += $1 } END { printf "%d %.0f", NR, bytes }')
    echo "${sum:0:64} $size" >"$file.$$" && mv "$file.$$" "$file" || exit 1
  fi
  printf '%s %s\n' "$(cat "$file")" "$path"
done <"$folder/data-paths" >"$folder/data"
